package graph

import (
	"sync"
	"sync/atomic"
)

// A crew shares a frame's connections among workers. Its goroutines live only
// for the step, so a graph needs no closing.
type crew struct {
	workers []*worker
	conns   []*conn
	send    func(*Plan)
	share   int64 // how many connections a worker takes at a time
	next    atomic.Int64
	done    sync.WaitGroup
}

func (cr *crew) hire(g *Graph, n int) {
	cr.workers = make([]*worker, n)
	for i := range cr.workers {
		w := &worker{g: g}
		for j := range w.jobs {
			w.jobs[j].plan.Worker = i
		}
		w.run = func() {
			defer cr.done.Done()
			cr.work(w)
		}
		cr.workers[i] = w
	}
}

func (cr *crew) serve(conns []*conn, send func(*Plan)) {
	const maxShare = 64 // enough for neighbours to share a cache, and for the last share to be short
	cr.conns, cr.send = conns, send
	cr.share = int64(min(len(conns)/(4*len(cr.workers))+1, maxShare))
	if cr.share > batchSize {
		cr.share -= cr.share % batchSize
	}
	cr.next.Store(0)
	for _, w := range cr.workers {
		w.stats = Stats{}
		clear(w.warmed[:])
	}
	for _, w := range cr.workers[1:max(1, min(len(cr.workers), len(conns)))] {
		cr.done.Add(1)
		go w.run()
	}
	cr.work(cr.workers[0])
	cr.done.Wait()
	cr.conns, cr.send = nil, nil
}

func (cr *crew) work(w *worker) {
	for total := int64(len(cr.conns)); ; {
		end := cr.next.Add(cr.share)
		if end-cr.share >= total {
			return
		}
		w.serve(cr.conns[end-cr.share:min(end, total)], cr.send)
	}
}
