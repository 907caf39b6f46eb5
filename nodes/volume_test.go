package nodes_test

import (
	"fmt"
	"maps"
	"math"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/spatial"
)

func room(x float64) spatial.Box {
	return spatial.Around(at(x, 0), spatial.Vec3{X: 200, Y: 200, Z: 50})
}

func volumeWorld(t *testing.T) (*world, *nodes.Volume) {
	w := newWorld(t)
	node := must(nodes.NewVolume(w.Graph, nodes.VolumeConfig{Volumes: map[string]spatial.Box{"hall": room(0), "vault": room(1000)}}))
	w.use(node)
	return w, node
}

func TestVolumesActorsAreRelevantExactlyWhileAViewerIsInside(t *testing.T) {
	w, _ := volumeWorld(t)
	c, a := w.join(), w.spawn(at(-199, -199))
	for x := 210.0; x > 190; x -= 0.25 {
		c.goTo(at(x, 0))
		w.step()
		wantEqual(t, fmt.Sprint("held at ", x), c.holds[a], x <= 200)
	}
	c.goTo(spatial.Vec3{Z: 50.1})
	w.step()
	c.wantHolds()
}

func TestActorChangesVolumeAsItMovesUnlessAssigned(t *testing.T) {
	w, node := volumeWorld(t)
	hall, vault, a := w.join(at(0, 0)), w.join(at(1000, 0)), w.spawn(at(0, 0))
	wantIn := func(inHall, inVault bool) {
		t.Helper()
		w.step()
		wantEqual(t, "held in the hall and the vault", [2]bool{hall.holds[a], vault.holds[a]}, [2]bool{inHall, inVault})
	}
	wantIn(true, false)
	w.move(a, at(500, 0))
	wantIn(false, false)
	w.ok(node.Assign(a, "hall"))
	w.move(a, at(1000, 0))
	wantIn(true, false)
	w.ok(node.RemoveVolume("hall"))
	wantIn(false, false)
	w.ok(node.SetVolume("hall", room(0)))
	wantIn(true, false)
	w.ok(node.Assign(a))
	wantIn(false, true)
	w.ok(node.SetVolume("hall", spatial.Box{Min: at(-5, -5), Max: at(1005, 5)}))
	wantIn(true, true)
}

func TestBadVolumeCallsChangeNothing(t *testing.T) {
	w, node := volumeWorld(t)
	c, a := w.join(at(0, 0)), w.spawn(at(0, 0))
	wantError(t, node.SetVolume("hall", room(math.NaN())), graph.ErrInvalid, "hall")
	wantError(t, node.RemoveVolume("hal"), graph.ErrUnknown, `"hall"`)
	wantError(t, node.Assign(a, "vault", "attic"), graph.ErrUnknown, "attic")
	wantError(t, node.Assign(graph.Actor{}), graph.ErrStale, "actor")
	wantError(t, node.Assign(must(w.Spawn("Unrouted", at(0, 0))), "hall"), graph.ErrInvalid, "Unrouted")
	wantError(t, errorOf(nodes.NewVolume(w.Graph, nodes.VolumeConfig{Volumes: map[string]spatial.Box{"odd": {Min: at(1, 1)}}})), graph.ErrInvalid, "odd")
	w.step()
	c.wantHolds(a)
	wantEqual(t, "the hall", maps.Collect(node.Volumes())["hall"], room(0))
}

func TestAnActorsReachSpansTheLargestVolumeUnlessItIsAssigned(t *testing.T) {
	w := newWorld(t)
	node := must(nodes.NewVolume(w.Graph, nodes.VolumeConfig{Volumes: map[string]spatial.Box{"vault": room(1000)}}))
	w.ok(w.SetNode("rooms", node))
	w.ok(w.SetClass("Thing", graph.Class{Route: []string{"rooms"}}))
	a := w.spawn(at(0, 0))
	for _, half := range []float64{200, 9000} {
		w.ok(node.SetVolume("hall", spatial.Around(at(0, 0), at(half, half))))
		across := 2 * math.Sqrt2 * half
		for _, reach := range []float64{w.ActorReach(a), w.ClassReach("Thing")} {
			wantEqual(t, fmt.Sprintf("%v just spans %v", reach, across), across <= reach && reach < 2*across, true)
		}
	}
	w.ok(node.Assign(a, "vault"))
	wantEqual(t, "its reach", w.ActorReach(a), math.Inf(1))
}
