package graph

import "github.com/repgraph/repgraph/internal/crew"

// A team shares a frame's connections among workers.
type team struct {
	workers []*worker
	crew    crew.Crew
	work    func(worker, from, to int) // kept, so that a step allocates nothing
	send    func(*Plan)
}

func (t *team) hire(g *Graph, n int) {
	t.workers = make([]*worker, n)
	for i := range t.workers {
		w := &worker{g: g}
		for j := range w.jobs {
			w.jobs[j].plan.Worker = i
		}
		t.workers[i] = w
	}
	t.work = func(worker, from, to int) { t.workers[worker].serve(g.order[from:], to-from, t.send) }
}

// serve runs every connection's frame. It returns the value with which send
// panicked, if it did.
func (t *team) serve(conns int, send func(*Plan)) (sendPanic any) {
	for _, w := range t.workers {
		w.stats = Stats{}
		clear(w.warmed[:])
	}
	t.send = send
	t.crew.Do(len(t.workers), conns, min(conns/(2*len(t.workers))+1, batchSize), t.work)
	t.send = nil
	for _, w := range t.workers {
		if w.sendPanic != nil {
			sendPanic, w.sendPanic = w.sendPanic, nil
		}
	}
	return sendPanic
}
