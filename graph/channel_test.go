package graph_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
)

func TestCullDistanceIsInclusiveNearAndFarFromTheOrigin(t *testing.T) {
	for _, x := range []float64{0, -1e6, 1e6, 9e9} {
		w := newWorld(t)
		w.spawn("elsewhere", 1000)
		w.must(w.SetViewers(w.conn, graph.Viewer{Position: at(x)}))
		w.spawn("on the edge", x+150)
		w.spawn("past it", x+150.01)
		w.want("enter on the edge")
	}
}

func TestActorLeavesInTheLastOfItsCloseFrames(t *testing.T) {
	w := newWorld(t)
	a := w.spawn("a", 10)
	w.want("enter a")
	w.must(w.Move(a, at(200)))
	w.want("", "", "", "leave a (relevancy)")
}

func TestActorThatReturnsInTimeGetsOnlyWhatItMissed(t *testing.T) {
	w := newWorld(t)
	a := w.spawn("a", 10)
	w.want("enter a")
	w.must(w.SetViewers(w.conn, graph.Viewer{Position: at(500)}))
	w.must(w.Changed(a))
	w.want("", "")
	w.must(w.SetViewers(w.conn, graph.Viewer{}))
	w.want("update a", "", "", "")
}

func TestHysteresisSurvivesAChangeOfNode(t *testing.T) {
	w := newWorld(t, graph.Hysteresis(5), graph.CloseFrames(0))
	a := w.spawn("a", 150)
	w.want("enter a")
	w.must(w.Move(a, at(155)))
	w.route(graph.ListConfig{Cull: true, Still: true})
	w.want("update a", "")
	w.must(w.Move(a, at(155.25)))
	w.want("leave a (relevancy)")
}

func TestKeptActorStillHearsOfItsDestruction(t *testing.T) {
	w := newWorld(t, graph.Keep(true), graph.CloseFrames(1))
	a := w.spawn("a", 10)
	w.want("enter a")
	w.must(w.Move(a, at(200)))
	w.want("leave a (relevancy, kept)", "")
	w.must(w.Destroy(a))
	w.want("leave a (destroyed)")
}

func TestVetoRemovesAtOnceWhatWouldBeKept(t *testing.T) {
	w := newWorld(t, graph.Keep(true), graph.CloseFrames(graph.NeverClose))
	a := w.spawn("a", 10)
	w.want("enter a")
	w.must(w.SetHidden(a, w.conn, true))
	w.want("leave a (relevancy)")
}

func TestDependentEntersAfterItsParent(t *testing.T) {
	w := newWorld(t)
	sword, knight := w.spawn("sword", 10), w.spawn("knight", 10)
	w.must(w.SetDependent(sword, knight, true))
	w.want("enter knight, enter sword")
}

func TestTornOffActorReachesAConnectionThatNeverHadIt(t *testing.T) {
	w := newWorld(t)
	w.must(w.TearOff(w.spawn("a", 10)))
	w.want("leave a (torn off, unseen)", "")
}

func TestTornOffDependentStaysSecretOnceItsParentIsHidden(t *testing.T) {
	w := newWorld(t)
	knight := w.spawn("knight", 10)
	w.must(w.SetDependent(w.spawnAs("loose", "sword", 10), knight, true))
	w.want("enter knight, enter sword")

	arrow := w.spawnAs("loose", "arrow", 10)
	w.must(w.SetDependent(arrow, knight, true))
	w.must(w.TearOff(arrow))
	w.must(w.SetHidden(knight, w.conn, true))
	w.want("leave knight (relevancy)")
}

func TestViewerStaysWhereItsTargetDiedWhileItWaitedToJoin(t *testing.T) {
	w := newWorldWith(t, graph.Config{JoinsPerFrame: 1})
	w.conn = w.join()
	pawn := w.spawn("pawn", 0)
	w.spawn("grave", 1000)
	w.must(w.SetPawn(w.conn, pawn))
	w.must(w.SetViewers(w.conn))
	w.must(w.Move(pawn, at(1000)))
	w.must(w.Destroy(pawn))
	w.want("")
	w.spawn("heir", 5000)
	w.want("enter grave")
}

func TestSettingTheSameNodeAgainKeepsItsActors(t *testing.T) {
	w := newWorld(t, graph.CloseFrames(0))
	w.spawn("a", 10)
	w.want("enter a")
	w.must(w.SetNode("world", w.Node("world")))
	w.want("")
}
