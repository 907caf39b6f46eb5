package graph

// batchSize is how many connections a worker has in hand at once.
//
// A connection's frame is a chain of reads, each of which finds out where the
// next is, and in a large world nearly all of them miss the cache. So a worker
// takes a batch through the frame one stage at a time. Each stage ends by
// prefetching what the next will read (see step_prefetch.go), which then arrives while
// the rest of the batch has its turn.
const batchSize = 8

// serveInBatches takes the same steps as the loop in serve, a batch at a time.
func (w *worker) serveInBatches(conns []*conn, n int, send func(*Plan)) {
	for n > 0 {
		jobs := w.jobs[:min(n, batchSize)]
		for i := range jobs {
			jobs[i].conn = conns[i]
			w.g.prefetchViews(conns[i])
		}
		conns, n = conns[len(jobs):], n-len(jobs)
		for i := range jobs {
			w.findWork(&jobs[i])
			jobs[i].prefetchWatches()
		}
		for i := range jobs {
			jobs[i].applyCrossings()
			w.prefetchBlocks(&jobs[i])
		}
		for i := range jobs {
			w.cullActive(&jobs[i])
			w.g.prefetchChannels(&jobs[i])
		}
		for i := range jobs {
			w.makePlan(&jobs[i])
			jobs[i].plan.next = nil
			if i > 0 {
				jobs[i-1].plan.next = &jobs[i].plan
			}
		}
		prefetchConns(conns)
		for len(jobs) > 0 {
			jobs = w.deliver(jobs, send)
		}
	}
}
