package benchmarks

import (
	"cmp"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/benchmarks/internal/reference"
	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/graph"
)

// scaledDown returns a workload at a size that takes a second or less. It keeps
// 100 connections or more, so that the limit on allocations is at least 1 a frame.
func scaledDown(name string) Config {
	scale := cmp.Or(map[string]float64{
		"crowd": 0.3, "budget": 0.4, "inventory": 0.25, "mmo": 0.1, "storm": 0.1, "planet": 0.02, "idle": 0.01,
		"game": 0.1, "siege": 0.04, "fleet": 0.2,
	}[name], 1)
	if raceEnabled {
		scale /= 10
	}
	return Config{Workload: name, Workers: 1, Frames: 60, Scale: scale}
}

// These pins count and never time, so they hold on any machine.
func TestEveryWorkloadVerifiesWithinItsBytesAndAllocations(t *testing.T) {
	for _, name := range Workloads() {
		t.Run(name, func(t *testing.T) {
			config := scaledDown(name)
			result, err := Run(t.Context(), config)
			if err != nil || !result.Verified {
				t.Fatalf("got %+v, %v", result, err)
			}
			t.Logf("%+v", result)
			wantFewAllocations(t, result)
			if most, pinned := mostBytesAnUpdate()[name]; pinned && !raceEnabled && result.BytesPerUpdate > most {
				t.Errorf("%.2f bytes an update, want at most %.2f", result.BytesPerUpdate, most)
			}
			switch name {
			case "royale", "crowd", "mmo", "planet":
				wantTheBareLoopsBytes(t, config, result)
			case "inventory":
				if result.Bytes > 48 {
					t.Errorf("%.1f bytes a connection and frame, want at most 48", result.Bytes)
				}
			case "storm":
				if result.JoinFrames < 1 || result.JoinFrames > 150 {
					t.Errorf("the storm took %d frames, want at most 150", result.JoinFrames)
				}
			}
		})
	}
}

// mostBytesAnUpdate includes headers, enters and calls. It is for the workloads as scaled down.
func mostBytesAnUpdate() map[string]float64 {
	return map[string]float64{
		"royale": 4.7, "crowd": 4.0, "mmo": 4.7, "planet": 4.6, "mixed": 5.5, "wide": 7.3, "game": 7.7, "siege": 8.0, "fleet": 8.5,
	}
}

func wantFewAllocations(t *testing.T, result Result) {
	t.Helper()
	limit := float64(result.Conns) / 100
	switch result.Workload {
	case "crowd":
		limit = 1
	case "game", "siege", "fleet": // they spawn actors, make calls or grow collections
		limit = float64(result.Conns)
	}
	if !raceEnabled && result.Allocs >= limit { // the race detector allocates
		t.Errorf("%.2f allocations a frame, want under %.2f", result.Allocs, limit)
	}
}

func wantTheBareLoopsBytes(t *testing.T, config Config, result Result) {
	t.Helper()
	const header = 16 // the bare loop has none
	s, err := scenarioFor(config)
	if err != nil {
		t.Fatal(err)
	}
	bare, err := reference.Run(t.Context(), reference.BareLoop, s.size, config.Frames)
	if err != nil {
		t.Fatal(err)
	}
	if limit := bare.Bytes + header*float64(result.Packets)/float64(result.Conns); result.Bytes > limit {
		t.Errorf("%.1f bytes a connection and frame, want at most %.1f", result.Bytes, limit)
	}
}

func TestClientsMatchTheWorldAfterLoss(t *testing.T) {
	if _, err := Run(t.Context(), Config{Workload: "royale", Scale: 0.05, Frames: 30, Loss: 0.2}); err != nil {
		t.Error(err)
	}
}

func warmRig(tb testing.TB, config Config) *rig {
	tb.Helper()
	config, err := config.resolve()
	must(tb, err)
	r, err := newRig(config)
	must(tb, err)
	must(tb, r.warmUp(tb.Context()))
	return r
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func battleOf(r *rig) *battleGame { return r.game.(*battleGame) }

// The server's own count of waits misses this: the updates are never due.
func TestARunInWhichUnitsStarveFails(t *testing.T) {
	r := warmRig(t, Config{Workload: "siege", Workers: 1, Scale: 0.005})
	for _, u := range battleOf(r).units {
		must(t, u.Configure(graph.PeriodFrames(1_000_000)))
	}
	if _, err := r.measure(t.Context(), new(stopwatch)); err == nil || !strings.Contains(err.Error(), "starved") {
		t.Errorf("got %v", err)
	}
}

func TestTheCheckRefusesAWrongWorld(t *testing.T) {
	// body returns the last that is, or is not, in player 0's range.
	body := func(w *workload.World, near bool) (found *workload.Body) {
		for i := range w.Bodies {
			if d := w.Bodies[i].DistanceSq(&w.Bodies[0]); near && d < 100*100 || !near && d > 200*200 {
				found = &w.Bodies[i]
			}
		}
		return found
	}
	for _, c := range []struct {
		name, workload, want string
		spoil                func(*rig)
	}{
		{"health", "royale", "the client has", func(r *rig) { body(r.world, true).Health++ }},
		{"position", "royale", "the client has", func(r *rig) { body(r.world, true).X += 0.02 }},
		{"yaw", "wide", "the client has", func(r *rig) { body(r.world, true).Heading += 0.1 }},
		{"missing", "royale", "missing", func(r *rig) { *body(r.world, false) = r.world.Bodies[0] }},
		{"ghost", "royale", "should have left", func(r *rig) { body(r.world, true).X += 1000 }},
		{"weapon", "mixed", "its weapon", func(r *rig) { r.game.(*mixed).weapons[0].Edit().Shots++ }},
		{"item", "inventory", "wrong items", func(r *rig) { r.game.play(r.world) }},
		{"buff", "game", "the client has", func(r *rig) { battleOf(r).world.Units[0].Buffs[7].Stacks++ }},
		{"rotation", "game", "the client has", func(r *rig) { battleOf(r).world.Units[0].Rotation = [4]float32{1} }},
		{"stamina", "game", "the client has", func(r *rig) { battleOf(r).world.Units[0].Stamina++ }},
		{"reward", "game", "gold", func(r *rig) { battleOf(r).witnesses[0].goldDue++ }},
		{"shout", "siege", "shouts", func(r *rig) { battleOf(r).shouted++ }},
		{"cargo", "fleet", "the client has", func(r *rig) { r.game.(*fleet).ships[0].Edit().Cargo["rum"]++ }},
		{"turret", "fleet", "its turret", func(r *rig) { r.game.(*fleet).turrets[0].Edit().Aim += 5 }},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := warmRig(t, Config{Workload: c.workload, Workers: 1, Scale: 0.05, Conns: 1})
			must(t, r.verify(t.Context()))
			c.spoil(r)
			if err := r.check(); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}
