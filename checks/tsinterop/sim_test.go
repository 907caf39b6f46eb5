package tsinterop_test

import (
	"testing"

	"github.com/repgraph/repgraph/checks/sim"
)

func TestSimulatedRunsWithLossDecodeToTheSameStatesAndEvents(t *testing.T) {
	needNode(t)
	// A recording lacks what the client's own game did. The zoo's runs cover that.
	const unrecorded = sim.Placed | sim.Levels | sim.Deferred | sim.SlowClients
	simulator := sim.New()
	paths := []string{save(t, simulator.Schema())}
	for seed := range 5 * *seeds {
		var recording sim.Recording
		result := simulator.Run(sim.Config{Seed: seed, With: sim.Loss | sim.Riders, Without: unrecorded | sim.Workers | sim.Marathon, Record: &recording})
		if result.Violation != nil {
			t.Fatalf("seed %d: %v", seed, result.Violation)
		}
		paths = append(paths, save(t, map[string]any{"seed": seed, "frames": recording.Frames}))
	}
	node(t, "simulator", paths...)
}
