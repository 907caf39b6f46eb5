package graph_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
)

func TestRemovingAGroupRevealsNothingUntilTheVetoIsLifted(t *testing.T) {
	w := newWorld(t)
	spy := w.spawn("spy", 1)
	w.must(errors.Join(w.AddGroup("red"), w.SetMember(w.conn, "red", true), w.SetHiddenFromGroup(spy, "red", true)))
	w.must(w.RemoveGroup("red"))
	w.want("", "")
	w.must(w.SetHiddenFromGroup(spy, "red", false))
	w.want("enter spy")
}

func TestANewGroupDoesNotSeeWhatWasHiddenFromItsNamesake(t *testing.T) {
	w := newWorld(t)
	spy := w.spawn("spy", 1)
	w.must(errors.Join(w.AddGroup("red"), w.SetHiddenFromGroup(spy, "red", true), w.RemoveGroup("red")))
	w.must(errors.Join(w.AddGroup("red"), w.SetMember(w.conn, "red", true)))
	w.want("", "")
	w.must(w.SetMember(w.conn, "red", false))
	w.want("enter spy")
}

func TestAVetoOutlastsANamesakeGroupToo(t *testing.T) {
	w := newWorld(t)
	spy := w.spawn("spy", 1)
	w.must(errors.Join(w.AddGroup("red"), w.SetHiddenFromGroup(spy, "red", true), w.RemoveGroup("red")))
	w.must(errors.Join(w.AddGroup("red"), w.SetMember(w.conn, "red", true), w.RemoveGroup("red")))
	w.want("", "")
	w.must(w.SetHiddenFromGroup(spy, "red", false))
	w.want("enter spy")
}

func TestAVetoOnARemovedGroupTakesAFewBytesWhateverItsName(t *testing.T) {
	const groups = 5000
	w := newWorld(t)
	spy, before := w.spawn("spy", 1), liveHeap()
	for i := range groups {
		name := fmt.Sprintf("%0200d", i)
		w.must(errors.Join(w.AddGroup(name), w.SetMember(w.conn, name, true), w.SetHiddenFromGroup(spy, name, true), w.RemoveGroup(name)))
		w.step()
	}
	if each := (liveHeap() - before) / groups; each > 32 {
		t.Errorf("each takes %d bytes", each)
	}
	runtime.KeepAlive(w)
}

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestObserversHearThatAGroupsMembersLeftAndThenThatItIsGone(t *testing.T) {
	w := newWorld(t)
	w.must(errors.Join(w.AddGroup("red"), w.SetMember(w.conn, "red", true)))
	var got []graph.Event
	w.Observe(func(e graph.Event) { got = append(got, e) })
	w.must(w.RemoveGroup("red"))
	if want := []graph.Event{{Kind: graph.GroupChanged, Conn: w.conn, Group: "red"}, {Kind: graph.GroupRemoved, Group: "red"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMemoryStaysFlatWhileNamesComeAndGo(t *testing.T) {
	w := newWorld(t)
	grid, gridErr := nodes.NewGrid(w.Graph, nodes.GridConfig{})
	teams, teamsErr := nodes.NewGroup(w.Graph, nodes.GroupConfig{})
	w.must(errors.Join(gridErr, teamsErr, w.SetNode("world", grid), w.SetNode("teams", teams)))
	lasting, round := w.spawn("", 1), 0
	heapAfter := func(rounds int) int64 {
		for range rounds {
			round++
			name, scope, guest := fmt.Sprint("name", round), graph.Scope(round), w.join()
			a, err := w.Spawn("thing", at(1))
			w.must(errors.Join(err, w.AddGroup(name), w.SetInGroup(a, name, true), w.SetLevel(a, name), w.SetScope(a, scope), w.SetPawn(guest, a)))
			for _, on := range []graph.Conn{w.conn, guest} {
				w.must(errors.Join(w.SetMember(on, name, true), w.SetLevelLoaded(on, name, true), w.SetConnScope(on, scope)))
			}
			w.must(errors.Join(w.SetHiddenFromGroup(a, name, true), w.SetHiddenFromGroup(lasting, name, true), w.SetHidden(lasting, guest, true)))
			w.step()
			w.must(errors.Join(w.RemoveGroup(name), w.SetHiddenFromGroup(lasting, name, false), w.SetLevelLoaded(w.conn, name, false)))
			w.must(errors.Join(w.Destroy(a), w.Disconnect(guest)))
		}
		return liveHeap()
	}
	const lap = 1026 // the grid drops its empty cells once in so many rounds
	if before, after := heapAfter(2*lap), heapAfter(5*lap); after-before > 50_000 {
		t.Errorf("%d names took %d bytes", 5*lap, after-before)
	}
	runtime.KeepAlive(w)
}
