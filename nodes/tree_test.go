package nodes_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/spatial"
)

func TestSlowMovesSeldomDisturbTheTree(t *testing.T) {
	w := newWorld(t)
	w.use(nodes.NewTree(w.Graph), graph.CullDistance(2000))
	c, ship := w.join(at(0, 0)), w.spawn(at(-2500, 0))
	w.step()
	gathers := w.gathersIn(func() {
		for x := -2500.0; x <= 2500; x += 5 {
			w.move(ship, at(x, 0))
			w.step()
			wantEqual(t, fmt.Sprint("held at ", x), c.holds[ship], math.Abs(x) <= 2000)
		}
	})
	if gathers > 10 {
		t.Errorf("1,000 moves made %d gathers", gathers)
	}
}

func TestFlatAndUncullableActorsAreSeenFromAfar(t *testing.T) {
	forEach(t, culling(), func(_ *testing.T, w *world, _ graph.Node) {
		high, far, blind := w.join(spatial.Vec3{Z: 1e6}), w.join(at(-1e10, -1e10)), w.join()
		actors := w.spawnMany(3, at(1, 1))
		flat, sun := actors[0], actors[1]
		w.step()
		w.ok(w.Set(flat, graph.Cull2D(true)))
		w.ok(w.Set(sun, graph.NoCull()))
		w.move(sun, at(1e10, 1e10))
		w.step()
		high.wantHolds(flat, sun)
		far.wantHolds(sun)
		blind.wantHolds()
	})
}
