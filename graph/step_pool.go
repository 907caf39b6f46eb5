package graph

import "github.com/repgraph/repgraph/internal/workers"

// A workerPool shares a frame's connections among workers.
type workerPool struct {
	workers []*worker
	pool    workers.Pool
	work    func(worker, from, to int) // kept, so that a step allocates nothing
	send    func(*Plan)
}

func (p *workerPool) resize(g *Graph, n int) {
	p.workers = make([]*worker, n)
	for i := range p.workers {
		w := &worker{g: g}
		for j := range w.jobs {
			w.jobs[j].plan.Worker = i
		}
		p.workers[i] = w
	}
	p.work = func(worker, from, to int) { p.workers[worker].serve(g.order[from:], to-from, p.send) }
}

// share returns how many connections a worker takes at a time: few enough that the
// workers finish together, and otherwise several whole batches.
func (p *workerPool) share(conns int) int {
	each := conns / len(p.workers)
	if each < 2*batchSize {
		return each/2 + 1
	}
	return batchSize * min(each/(32*batchSize)+1, 8)
}

// serve runs every connection's frame. It returns the value with which send
// panicked, if it did.
func (p *workerPool) serve(conns int, send func(*Plan)) (sendPanic any) {
	for _, w := range p.workers {
		w.stats = Stats{}
		clear(w.prefetched[:])
	}
	p.send = send
	p.pool.Do(len(p.workers), conns, p.share(conns), p.work)
	p.send = nil
	for _, w := range p.workers {
		if w.sendPanic != nil {
			sendPanic, w.sendPanic = w.sendPanic, nil
		}
	}
	return sendPanic
}
