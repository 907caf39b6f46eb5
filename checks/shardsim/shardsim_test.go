package shardsim

import (
	"bytes"
	"testing"

	"github.com/repgraph/repgraph/checks/sim"
)

func TestThePromisesHold(t *testing.T) {
	summary := sim.RunSeeds(t.Context(), 1, 60, func(seed uint64) sim.Result { return Run(seed, nil) }, nil)
	for _, v := range summary.Violations {
		t.Error(v)
	}
	outcomes := []string{"handover", "handover of a player", "restore", "death", "fenced", "drained"}
	for _, m := range allMishaps {
		outcomes = append(outcomes, m.name)
	}
	for _, outcome := range outcomes {
		if summary.Reached[outcome] == 0 {
			t.Errorf("no run has come to %q", outcome)
		}
	}
}

func TestASeedAlwaysPlaysTheSame(t *testing.T) {
	for seed := range uint64(3) {
		var first, second bytes.Buffer
		Run(seed, &first)
		Run(seed, &second)
		if first.Len() == 0 || !bytes.Equal(first.Bytes(), second.Bytes()) {
			t.Errorf("seed %d has traces of %d and %d bytes that differ", seed, first.Len(), second.Len())
		}
	}
}
