package games

import (
	"testing"

	"github.com/repgraph/repgraph/replication"
)

// Levels can be unloaded and loaded again, and the next map may reuse a name.
func TestLevelTravel(t *testing.T) {
	type gate struct {
		Pos   vec `rep:"position"`
		Model string
		Open  bool
	}
	oak, iron := gate{Pos: vec{X: 10}, Model: "oak"}, gate{Pos: vec{X: -20}, Model: "iron"}
	type stage struct {
		*world
		s     *seat
		saw   *roll
		gates *replication.Class[gate]
		join  func()
		load  func(level string, state gate)
	}
	setUp := func(t *testing.T, p path) *stage {
		schema := replication.NewSchema("case")
		bodies := replication.NewClass[body](schema, "Body")
		g := &stage{gates: replication.NewClass[gate](schema, "Gate")}
		g.world = start(t, schema, "", p)
		g.s = g.seat()
		g.saw = follow(g.s, g.gates)
		g.join = func() { g.s.joinAs(bodies.Spawn(g.server, body{})) }
		g.load = func(level string, state gate) {
			_, err := g.gates.PlaceReplica(g.s.Client, replication.Placement{Name: "gate", Level: level}, state)
			must(t, err, g.s.LoadLevel(level))
		}
		return g
	}
	place := func(g *stage, level string, state gate) replication.Actor[gate] {
		return g.gates.Place(g.server, replication.Placement{Name: "gate", Level: level}, state)
	}
	agree := func(g *stage, a replication.Actor[gate]) {
		g.t.Helper()
		g.settle()
		if got := copyOf(g.s, a).Get(); got != a.Get() || countOf(g.s, g.gates) != 1 {
			g.t.Fatalf("the client has %+v (%d gates), and the server %+v", got, countOf(g.s, g.gates), a.Get())
		}
	}
	t.Run("the client streams a level out and in", func(t *testing.T) {
		overPaths(t, 4, func(t *testing.T, p path) {
			g := setUp(t, p)
			a := place(g, "keep", oak)
			g.load("keep", oak)
			g.join()
			for _, gap := range []int{30, 0, 1, 2, 5, 30} {
				g.s.UnloadLevel("keep")
				g.frames(gap)
				a.Edit().Open = !a.Get().Open
				g.load("keep", oak)
				agree(g, a)
			}
		})
	})
	t.Run("the same map restarts", func(t *testing.T) {
		overPaths(t, 4, func(t *testing.T, p path) {
			g := setUp(t, p)
			a := place(g, "keep", oak)
			g.load("keep", oak)
			g.join()
			for _, gap := range []int{30, 0, 1, 2, 5, 30} {
				a.Edit().Open = true
				agree(g, a)
				a.Destroy()
				g.s.UnloadLevel("keep")
				g.frames(gap)
				a = place(g, "keep", oak)
				g.load("keep", oak)
				agree(g, a)
			}
		})
	})
	for _, name := range []string{"the next map reuses a name", "the next map reuses a name, after a reconnect"} {
		t.Run(name, func(t *testing.T) {
			g := setUp(t, clean)
			a := place(g, "keep", oak)
			g.load("keep", oak)
			g.join()
			agree(g, a)
			a.Destroy()
			g.s.UnloadLevel("keep")
			g.settle()
			reconnect := name != "the next map reuses a name"
			if reconnect {
				g.s.Close()
			}
			a = place(g, "harbour", iron) // both sides give the same state, as levels.md asks
			if g.load("harbour", iron); reconnect {
				g.join()
			}
			agree(g, a)
		})
	}
}
