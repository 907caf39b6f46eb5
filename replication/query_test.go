package replication_test

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

func namesOf(found iter.Seq[replication.Actor[Gunner]]) (names string) {
	for g := range found {
		names += g.Get().Name
	}
	return names
}

func TestNearFindsActorsNearestFirstWithNoClientAndUnderAnyRoute(t *testing.T) {
	w := newArmy(t, "nodes:\n  all: {type: always_relevant}\nclasses:\n  Gunner: {route: all}\n")
	a := gunners.Spawn(w.server, Gunner{Name: "a", Pos: at(5, 0)})
	b := gunners.Spawn(w.server, Gunner{Name: "b", Pos: at(0, 2)})
	gunners.Spawn(w.server, Gunner{Name: "c", Pos: spatial.Vec3{Z: 5.5}})
	tank := tanks.Spawn(w.server, Tank{Pos: at(100, 0)})
	turrets.Spawn(w.server, Turret{})
	want(t, "within 5", namesOf(gunners.Near(w.server, here, 5)), "ba")

	gunners.SpawnOn(tank, Gunner{Name: "d", Pos: at(1, 0)})
	want(t, "at any distance", namesOf(gunners.Near(w.server, here, math.Inf(1))), "bacd")

	tank.Edit().Pos, a.Edit().Pos = here, at(50, 0)
	want(t, "before the frame ends", namesOf(gunners.Near(w.server, here, 5)), "ba")
	w.step(1)
	want(t, "after it", namesOf(gunners.Near(w.server, here, 5)), "db")

	b.Destroy()
	var classes []string
	for h := range w.server.Near(here, 5) {
		classes = append(classes, h.Class())
	}
	want(t, "of every class", classes, []string{"Tank", "Gunner"})
}

func TestALoopOverNearMaySpawnDestroyAndSearch(t *testing.T) {
	w := newArmy(t, "")
	for i, name := range []string{"a", "b", "c", "d"} {
		gunners.Spawn(w.server, Gunner{Name: name, Pos: at(float64(i), 0)})
	}
	var visited string
	for g := range gunners.Near(w.server, here, 10) {
		visited += g.Get().Name
		for next := range gunners.Around(g, 1) {
			next.Destroy()
		}
		gunners.Spawn(w.server, Gunner{Name: "e", Pos: at(9, 0)})
	}
	want(t, "those visited", visited, "ac")
	want(t, "those left", namesOf(gunners.Near(w.server, here, 10)), "acee")

	var found int
	allocations := testing.AllocsPerRun(10, func() {
		for range gunners.Near(w.server, here, 10) {
			found++
		}
	})
	want(t, "the allocations of a search", allocations, 0)
}

func TestAroundKeepsToTheActorsScope(t *testing.T) {
	w := newArmy(t, "")
	var all []replication.Actor[Gunner]
	for i, scope := range []graph.Scope{1, 1, 2, 0} {
		all = append(all, gunners.Spawn(w.server, Gunner{Name: fmt.Sprint(i), Pos: at(float64(i), 0)}))
		must(t, all[i].SetScope(scope))
	}
	want(t, "in scope 1", namesOf(gunners.Around(all[0], 9)), "13")
	want(t, "in none", namesOf(gunners.Around(all[3], 9)), "210")
	must(t, all[0].SetScope(2))
	want(t, "in scope 2", namesOf(gunners.Around(all[0], 9)), "23")
	all[0].Destroy()
	want(t, "once destroyed", namesOf(gunners.Around(all[0], 9)), "")
}

func TestAQuestionThatHasNoAnswerIsAFault(t *testing.T) {
	w := newArmy(t, "")
	gunners.Spawn(w.server, Gunner{Name: "a"})
	want(t, "with a bad radius", namesOf(gunners.Near(w.server, here, math.NaN())), "")
	_ = w.wantFault("Near", "radius")
	want(t, "with a bad centre", namesOf(gunners.Near(w.server, at(math.Inf(1), 0), 1)), "")
	_ = w.wantFault("Near", "centre")
	want(t, "with no position", len(slices.Collect(turrets.Near(w.server, here, 1))), 0)
	_ = w.wantFault("Turret", "position")

	w = newWorld(t, "")
	lamps.OnSeen(w.server, func(replication.Actor[Lamp]) {})
	_ = w.wantFault("Lamp", "subobjects")
}

// watchGunners returns a function that checks which have been seen, as +, and unseen, as -, since its last call.
func watchGunners(w *world) (wantTold func(string)) {
	var told string
	gunners.OnSeen(w.server, func(g replication.Actor[Gunner]) { told += "+" + g.Get().Name })
	gunners.OnUnseen(w.server, func(g replication.Actor[Gunner]) { told += "-" + g.Get().Name })
	return func(events string) {
		w.t.Helper()
		want(w.t, "the events", told, events)
		told = ""
	}
}

func TestTheGameHearsOfAnActorsFirstViewerAndItsLast(t *testing.T) {
	w := newArmy(t, "")
	a := gunners.Spawn(w.server, Gunner{Name: "a"})
	b := gunners.Spawn(w.server, Gunner{Name: "b", Pos: at(5000, 0)})
	first := w.join(here)
	_, err := w.graph().Connect(graph.ConnConfig{SeesAll: true}) // as a replay does
	must(t, err)
	w.settle()
	wantTold := watchGunners(w)
	wantTold("+a")
	want(t, "b is seen", b.IsSeen(), false)

	other := w.join(here)
	w.settle()
	wantTold("")
	want(t, "a's viewers", slices.Collect(a.SeenBy()), []*replication.Conn{first.conn, other.conn})

	first.moveTo(at(5000, 0))
	w.step(1)
	wantTold("+b")
	want(t, "those seen", namesOf(gunners.Seen(w.server)), "ab")
	first.moveTo(here)
	other.moveTo(at(5000, 0))
	w.step(1)
	wantTold("") // each has changed viewers within a frame

	must(t, a.SetHidden(first.conn, true))
	other.conn.Kick("")
	w.step(1)
	wantTold("-a-b")
	want(t, "those seen", namesOf(gunners.Seen(w.server)), "")

	must(t, a.SetHidden(first.conn, false))
	w.step(1)
	a.Destroy()
	w.step(1)
	wantTold("+a")
}

func TestAHookThatPanicsOrDestroysStopsNoOtherActorsHook(t *testing.T) {
	w := newArmy(t, "")
	w.join(here)
	gunners.OnSeen(w.server, func(g replication.Actor[Gunner]) {
		if g.Get().Name == "a" {
			g.Destroy()
			panic("a mishap")
		}
	})
	wantTold := watchGunners(w)
	gunners.Spawn(w.server, Gunner{Name: "a"})
	gunners.Spawn(w.server, Gunner{Name: "b"})
	w.settle()
	_ = w.wantFault("OnSeen", "a mishap")
	wantTold("+b")
}

// BenchmarkNear searches worlds that have one actor to each 100 square metres.
func BenchmarkNear(b *testing.B) {
	for _, actors := range []int{10_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint("world=", actors), func(b *testing.B) {
			w := newWorldWith(b, army, replication.ServerConfig{Workers: 1})
			r, side := rand.New(rand.NewPCG(1, 1)), math.Sqrt(float64(actors)*100)
			for range actors {
				tanks.Spawn(w.server, Tank{Pos: at(r.Float64()*side, r.Float64()*side)})
			}
			for _, answer := range []float64{1, 10, 100, 1000} {
				b.Run(fmt.Sprint("answer=", answer), func(b *testing.B) {
					radius, found := math.Sqrt(answer*100/math.Pi), 0
					inland := func() float64 { return radius + r.Float64()*(side-2*radius) }
					for range tanks.Near(w.server, here, 0) { // the first search builds the index
						break
					}
					for b.Loop() {
						for range tanks.Near(w.server, at(inland(), inland()), radius) {
							found++
						}
					}
					b.ReportMetric(float64(found)/float64(b.N), "found/op")
				})
			}
		})
	}
}

// BenchmarkFrameOfASearchedClass moves 10,000 actors in each frame, with no client.
func BenchmarkFrameOfASearchedClass(b *testing.B) {
	for _, searched := range []bool{false, true} {
		b.Run(fmt.Sprint("searched=", searched), func(b *testing.B) {
			w, r := newWorldWith(b, army, replication.ServerConfig{Workers: 1}), rand.New(rand.NewPCG(1, 1))
			for range 10_000 {
				tanks.Spawn(w.server, Tank{Pos: at(r.Float64()*1000, r.Float64()*1000)})
			}
			if searched {
				want(b, "those found", len(slices.Collect(tanks.Near(w.server, here, math.Inf(1)))), 10_000)
			}
			for b.Loop() {
				for tank := range tanks.All(w.server) {
					tank.Edit().Pos.X += 0.2
				}
				w.step(1)
			}
		})
	}
}
