package graph

import (
	"sync"

	"github.com/repgraph/repgraph/internal/workers"
)

// A workerPool shares a frame's moves and connections among workers.
type workerPool struct {
	workers []*worker
	pool    workers.Pool
	work    func(worker, from, to int) // kept, so that a step allocates nothing
	file    func(worker, from, to int) // likewise
	send    func(*Plan)
	// waitingLists has the long lists of waiting channels, as *[]Channel, that first views have done with.
	// It lies apart, since the runtime holds on to a pool, and so would hold on to the graph, for two collections.
	waitingLists *sync.Pool
}

func (p *workerPool) resize(g *Graph, n int) {
	p.workers, p.waitingLists = make([]*worker, n), new(sync.Pool)
	for i := range p.workers {
		w := &worker{g: g}
		for j := range w.jobs {
			w.jobs[j].plan.Worker = i
		}
		p.workers[i] = w
	}
	p.work = func(worker, from, to int) { p.workers[worker].serve(g.order[from:], to-from, p.send) }
	p.file = func(_, from, to int) {
		blocks := g.changes.moves.blocks
		for i, b := range blocks[from:to] {
			g.prefetchMoves(blocks[from+i:])
			b.fileMoves(g.actors)
		}
	}
}

// fileMoves shares out so many moved blocks, if they are enough to repay waking a worker.
func (p *workerPool) fileMoves(blocks int) {
	const share, leastEach = 32, 256
	p.pool.Do(min(len(p.workers), blocks/leastEach), blocks, share, p.file)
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
