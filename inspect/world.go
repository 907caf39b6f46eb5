package inspect

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
)

const (
	// maxRequests is how many may be under way for one world.
	maxRequests = 32
	// visitingTime is how long a world is held up before other visits must wait
	// for its next turn.
	visitingTime = time.Millisecond
)

// A world is a server or a bare graph, and the queue of requests that wait to
// read it. Its server, graph and directory may be used only in a visit, or by its probe.
type world struct {
	name string
	// run tells it from any other that has had its name, in this process or an earlier one.
	run       string
	directory directory
	refusal   error               // given to [Handler.ReportPolicy]; the handler's lock guards it
	server    *replication.Server // nil for a bare graph
	graph     *graph.Graph        // nil for a server whose driver has no graph
	do        func(func())
	recorder  *recorder
	removed   chan struct{} // closed when it is
	requests  atomic.Int32

	mu        sync.Mutex
	visits    []*visit
	turnAsked bool // do has been given runVisits, which has yet to finish
}

// A visit is a request's reading of a world, on the world's goroutine.
type visit struct {
	look func()
	done chan struct{}
}

func (w *world) attach(now func() time.Time) {
	w.run = rand.Text()[:8]
	w.removed, w.recorder = make(chan struct{}), newRecorder(w, now)
	w.setProbe(w.recorder)
}

func (w *world) setProbe(p graph.Probe) {
	if w.server != nil {
		w.server.SetProbe(p)
	} else {
		w.graph.SetProbe(p)
	}
}

func (w *world) isRemoved() bool {
	select {
	case <-w.removed:
		return true
	default:
		return false
	}
}

// admit counts a request in, and notes that someone is watching.
func (w *world) admit() (leave func(), err error) {
	leave = func() { w.requests.Add(-1) }
	if w.requests.Add(1) > maxRequests {
		leave()
		return nil, refuse(http.StatusTooManyRequests, "over %d requests are waiting for this world; close some inspectors", maxRequests)
	}
	w.recorder.watch()
	return leave, nil
}

// visit has look run between the world's steps. If it fails, look may yet be
// running, so what that writes to must be left alone.
func (w *world) visit(ctx context.Context, look func()) error {
	v := &visit{look, make(chan struct{})}
	w.mu.Lock()
	w.visits = append(w.visits, v)
	w.askForTurn()
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.visits = slices.DeleteFunc(w.visits, func(other *visit) bool { return other == v })
	}()

	select {
	case <-v.done:
		return nil
	case <-w.removed:
		return refuse(http.StatusNotFound, "the world has ended")
	case <-ctx.Done():
		return refuse(http.StatusServiceUnavailable, "the world is not stepping")
	}
}

// visitGraph is visit for a look that needs the graph, and that can fail.
func (w *world) visitGraph(ctx context.Context, look func(*graph.Graph) error) error {
	if w.graph == nil {
		return refuse(http.StatusNotFound, "this server has a custom driver, so there is no graph to show")
	}
	var failure error
	if err := w.visit(ctx, func() { failure = look(w.graph) }); err != nil {
		return err
	}
	return failure
}

// askForTurn asks for a turn, with the lock held. As only one is asked for at a time,
// nothing piles up before a world that has stopped. The goroutine ends when do
// returns.
func (w *world) askForTurn() {
	if !w.turnAsked && len(w.visits) > 0 {
		w.turnAsked = true
		go w.do(w.runVisits)
	}
}

// runVisits runs, on the world's goroutine, the visits that there is time for.
func (w *world) runVisits() {
	if !w.isRemoved() {
		defer w.recorder.interrupt()()
	}
	start := w.recorder.now()
	for v := w.takeVisit(true); v != nil; v = w.takeVisit(w.recorder.now().Sub(start) < visitingTime) {
		v.look()
		close(v.done)
	}
}

// takeVisit removes and returns the oldest visit or, at the end of the turn, nil.
func (w *world) takeVisit(inTime bool) *visit {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.isRemoved() {
		return nil
	}
	if len(w.visits) == 0 || !inTime {
		w.turnAsked = false
		w.askForTurn()
		return nil
	}
	v := w.visits[0]
	w.visits = slices.Delete(w.visits, 0, 1)
	return v
}
