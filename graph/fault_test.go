package graph_test

import (
	"errors"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

var errBug = errors.New("a bug in the game")

// A buggy is a node and a probe that panics once, in the named method.
type buggy struct {
	*graph.List
	in      string
	tripped atomic.Bool
}

func (b *buggy) trip(here string) {
	if here == b.in && !b.tripped.Swap(true) {
		panic(errBug)
	}
}

func (b *buggy) Add(a graph.Actor)    { b.List.Add(a); b.trip("Add") }
func (b *buggy) Remove(a graph.Actor) { b.trip("Remove"); b.List.Remove(a) }
func (b *buggy) Culls() bool          { b.trip("Culls"); return true }
func (b *buggy) Prepare()             { b.trip("Prepare") }
func (b *buggy) Notify(graph.Event)   { b.trip("Notify") }
func (b *buggy) Close()               { b.trip("Close") }
func (b *buggy) Begin(graph.Phase)    { b.trip("Begin") }
func (b *buggy) Planned(*graph.Plan)  { b.trip("Planned") }

func (b *buggy) Gather(v *graph.View) {
	pacer := graph.Pacer(func(graph.Viewpoint, spatial.Vec3) int { b.trip("Pacer"); return 1 })
	b.trip("Gather")
	if v.Paced(&pacer, listNode{b.List}) {
		v.Steady()
	}
}

func (w *world) collectFaults() *[]error {
	var faults []error
	w.OnFault(func(err error) { faults = append(faults, err) })
	return &faults
}

func TestAPanicInTheGamesCodeIsAFaultAndTheGraphGoesOn(t *testing.T) {
	for in := range strings.FieldsSeq("Add Remove Culls Prepare Notify Close Begin Planned Gather Pacer OnMove Observe") {
		t.Run(in, func(t *testing.T) {
			w := newWorld(t)
			w.SetWorkers(4)
			for range 12 {
				w.join()
			}
			faults, b := w.collectFaults(), &buggy{in: in}
			b.List = w.NewList(graph.ListConfig{Cull: true, OnMove: func(graph.Actor) { b.trip("OnMove") }})
			w.must(w.SetNode("world", b))
			w.SetProbe(b)
			w.Observe(func(graph.Event) { b.trip("Observe") })
			a, gone := w.spawn("a", 10), w.spawn("gone", 10)
			w.must(w.Destroy(gone))
			w.step()
			w.step()
			w.must(w.Move(a, at(11)))
			w.want("update a")
			w.route(graph.ListConfig{})
			w.want("")

			if len(*faults) != 1 || !errors.Is((*faults)[0], errBug) || !strings.Contains((*faults)[0].Error(), "(*buggy).trip") {
				t.Errorf("the faults are %v, want one with its stack", *faults)
			}
		})
	}
}

func TestAPredicateThatPanicsAnswersNoForThatActorAlone(t *testing.T) {
	w := newWorld(t)
	faults := w.collectFaults()
	fog := w.NewFilter(func(_ graph.Conn, a graph.Actor) bool {
		if w.names[a] == "b" {
			panic(errBug)
		}
		return true
	}, 0)
	w.must(w.SetNode("world", &node{Node: listNode{w.NewList(graph.ListConfig{})}, g: w.Graph, filter: fog}))
	w.spawn("a", 1)
	w.spawn("b", 1)
	w.spawn("c", 1)
	w.want("enter a, enter c")
	if len(*faults) != 1 {
		t.Errorf("the faults are %v", *faults)
	}
}

type halfNode struct{ listNode }

func (n halfNode) Gather(v *graph.View) {
	n.listNode.Gather(v)
	panic(errBug)
}

func TestANodeThatPanicsWhileGatheringGivesNothing(t *testing.T) {
	w := newWorld(t)
	w.collectFaults()
	w.must(w.SetNode("world", halfNode{listNode{w.NewList(graph.ListConfig{})}}))
	w.spawn("a", 1)
	w.want("", "")
}

// panicOnMoves has OnMove panic for each of so many actors, which it returns.
func (w *world) panicOnMoves(n int) (actors []graph.Actor) {
	w.route(graph.ListConfig{OnMove: func(graph.Actor) { panic(errBug) }})
	for range n {
		actors = append(actors, w.spawn("", 0))
	}
	return actors
}

func TestAFloodOfFaultsIsCountedAndTheirHookMayChangeTheGraph(t *testing.T) {
	w := newWorld(t)
	faults := w.collectFaults()
	w.OnFault(func(error) { w.spawnAs("loose", "", 0) })
	for _, a := range w.panicOnMoves(100) {
		w.must(w.Move(a, at(1)))
	}
	w.step()
	if len(*faults) != 17 || !strings.HasPrefix((*faults)[16].Error(), "84 more") || w.Count("loose") != 17 {
		t.Errorf("there are %d faults and %d new actors", len(*faults), w.Count("loose"))
	}
}

func TestWithNoHookFaultsGoToStandardErrorAboutOnceASecond(t *testing.T) {
	w := newWorld(t)
	file, err := os.CreateTemp(t.TempDir(), "stderr")
	w.must(err)
	defer file.Close()
	defer func(stderr *os.File) { os.Stderr = stderr }(os.Stderr)
	os.Stderr = file

	a := w.panicOnMoves(1)[0]
	for frame := range 10 * w.TickRate() {
		w.must(w.Move(a, at(float64(frame+1))))
		w.step()
	}

	text, err := io.ReadAll(io.NewSectionReader(file, 0, 1<<20))
	w.must(err)
	if n := strings.Count(string(text), errBug.Error()); n < 10 || n > 15 {
		t.Errorf("%d faults were printed in 10 seconds", n)
	}
}

func TestAPanicInSendReachesTheCallerAndItsPlanIsMadeAgain(t *testing.T) {
	for _, workers := range []int{1, 4} {
		w := newWorld(t)
		w.SetWorkers(workers)
		for range 12 {
			w.join()
		}
		faults, changed, gone := w.collectFaults(), w.spawn("changed", 1), w.spawn("gone", 1)
		w.step()
		w.must(w.Call(w.spawn("called", 1), graph.Conn{}, true))
		w.spawn("new", 1)
		w.must(errors.Join(w.Changed(changed), w.Destroy(gone)))

		var served atomic.Int32
		got := func() (value any) {
			defer func() { value = recover() }()
			w.Step(func(p *graph.Plan) {
				served.Add(1)
				if p.Conn == w.conn {
					panic("out of paper")
				}
			})
			return nil
		}()

		if got != "out of paper" || served.Load() != 13 || len(*faults) != 1 {
			t.Errorf("the caller got %v after %d plans, and the faults are %v", got, served.Load(), *faults)
		}
		w.want("leave gone (destroyed), enter new, enter called, update changed", "")
	}
}
