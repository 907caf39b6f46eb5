// Package property runs property tests from a fixed seed, so that a commit that
// passes once passes always. To try other cases, set RAPID_SEED to another
// number, or to 0 for a random one, and RAPID_CHECKS to how many.
package property

import (
	"flag"
	"os"
	"testing"

	"pgregory.net/rapid"
)

// Rapid takes its seed only from a flag. The command line is parsed later, and wins.
func init() {
	if _, chosen := os.LookupEnv("RAPID_SEED"); chosen {
		return
	}
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

// Check fails the test if some case makes holds fail, and prints the smallest.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, holds) //nolint:forbidigo // this is the one place
}
