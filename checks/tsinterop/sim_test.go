package tsinterop_test

import (
	"testing"

	"github.com/repgraph/repgraph/checks/sim"
)

func TestSimulatedRunsWithLossDecodeToTheSameStatesAndEvents(t *testing.T) {
	needNode(t)
	node(t, "simulator", simulate(t, 5**seeds)...)
}

// simulate returns the files of some recorded runs. In every other one, the client is of another build.
func simulate(t *testing.T, runs uint64) (paths []string) {
	t.Helper()
	// A recording lacks what the client's own game did. The zoo's runs cover that.
	const unrecorded = sim.Placed | sim.Levels | sim.Deferred | sim.SlowClients
	simulator := sim.New()
	for seed := range runs {
		var recording sim.Recording
		with := sim.Loss | sim.Riders | sim.Builds*sim.Features(seed%2)
		result := simulator.Run(sim.Config{Seed: seed, With: with, Without: unrecorded | sim.Workers | sim.Marathon | sim.Gateways, Record: &recording})
		if result.Violation != nil {
			t.Fatalf("seed %d: %v", seed, result.Violation)
		}
		paths = append(paths, save(t, map[string]any{"seed": seed, "schema": recording.Schema, "frames": recording.Frames}))
	}
	return paths
}
