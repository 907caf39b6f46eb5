package property

import (
	"flag"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestEveryRunDrawsTheSameCases(t *testing.T) {
	if _, chosen := os.LookupEnv("RAPID_SEED"); chosen && flag.Lookup("rapid.seed").Value.String() == "0" {
		t.Skip("a random seed was asked for")
	}
	run := func() (drawn []uint64) {
		Check(t, func(t *rapid.T) { drawn = append(drawn, rapid.Uint64().Draw(t, "n")) })
		return drawn
	}
	if first, second := run(), run(); len(first) == 0 || !slices.Equal(first, second) {
		t.Errorf("one run drew %v, and the next %v", first, second)
	}
}
