package nodes_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/spatial"
)

func TestOnlyTheConnectionsNearNewGroundGatherAgain(t *testing.T) {
	for name, build := range map[string]func(*graph.Graph) graph.Node{
		"grid": func(g *graph.Graph) graph.Node { return must(nodes.NewGrid(g, nodes.GridConfig{CellSize: 100})) },
		"tree": func(g *graph.Graph) graph.Node { return nodes.NewTree(g) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.use(build(w.Graph))
			w.spawn(at(-5000, 0))
			w.join(at(0, 0))
			near, split := w.join(at(5140, 0)), w.join(at(0, 0), at(4860, 0))
			elsewhere := w.join(at(5000, 0))
			for _, c := range []*client{near, split} {
				w.ok(w.SetConnScope(c.conn, 7))
			}
			w.settle()

			a := w.spawn(at(5000, 0))
			w.ok(w.SetScope(a, 7))
			gathers := w.gathersIn(w.step)

			near.wantEvents(enter(a))
			split.wantEvents(enter(a))
			elsewhere.wantEvents()
			// Those two gather twice, as their lists differ. A tree has had the actor in scope 0 as well.
			wantEqual(t, "gathers", gathers, map[string]int{"grid": 4, "tree": 5}[name])
		})
	}
}

func TestOnlyTheConnectionsNearAMovedVolumeGatherAgain(t *testing.T) {
	w := newWorld(t)
	room := func(x float64) spatial.Box { return spatial.Around(at(x, 0), spatial.Vec3{X: 50, Y: 50, Z: 50}) }
	volumes := must(nodes.NewVolume(w.Graph, nodes.VolumeConfig{Volumes: map[string]spatial.Box{"lift": room(1000)}}))
	w.use(volumes)
	rider := w.spawn(at(1000, 0))
	w.ok(volumes.Assign(rider, "lift"))
	w.join(at(0, 0))
	left, reached := w.join(at(1000, 0)), w.join(at(2000, 0))
	w.settle()

	w.ok(volumes.SetVolume("lift", room(2000)))

	wantEqual(t, "gathers, two for each of those whose lists differ", w.gathersIn(w.step), 4)
	wantEqual(t, "held where it was", left.holds[rider], false)
	wantEqual(t, "held where it is", reached.holds[rider], true)
}
