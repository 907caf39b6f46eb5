package replication

import (
	"slices"
	"sync"
)

// A commitCrew does the part of a commit that runs none of the game's code and
// touches only the object itself, so that the workers can share it.
type commitCrew struct {
	outcomes []outcome // one for each dirty object
	helpers  []func()  // kept, so that starting them allocates nothing
	shares   int
	done     sync.WaitGroup
}

// commitPlain commits the dirty actors in which only positions and numbers have
// changed. It returns an outcome for every dirty object.
func (cr *commitCrew) commitPlain(s *Server) []outcome {
	const leastShare = 2048 // fewer are not worth waking a goroutine for
	n := len(s.world.dirty)
	cr.outcomes = slices.Grow(cr.outcomes[:0], n)[:n]
	cr.shares = max(min(len(s.world.shared.workers), n/leastShare), 1)
	for worker := len(cr.helpers) + 1; worker < cr.shares; worker++ {
		cr.helpers = append(cr.helpers, func() {
			defer cr.done.Done()
			cr.commitShare(s, worker)
		})
	}
	for _, help := range cr.helpers[:cr.shares-1] {
		cr.done.Add(1)
		go help()
	}
	cr.commitShare(s, 0)
	cr.done.Wait()
	return cr.outcomes
}

func (cr *commitCrew) commitShare(s *Server, worker int) {
	const lookAhead = 8
	n := len(cr.outcomes)
	from, to := n*worker/cr.shares, n*(worker+1)/cr.shares
	objects, outcomes := s.world.dirty[from:to], cr.outcomes[from:to]
	for i, o := range objects {
		// The processor foresees rows that follow each other, but not the others.
		if i+lookAhead < len(objects) {
			if next := objects[i+lookAhead]; next.row != o.row+lookAhead && next.id != 0 {
				next.store.table.Prefetch(next.row)
				s.world.shared.prefetch(next.actor)
			}
		}
		out := &outcomes[i]
		if out.change, out.done = 0, false; o.is(stirred|dying) || o.store.def.subobject {
			continue
		}
		if out.change, out.done = o.store.table.CommitPlain(o.row, o.state, s.frame); !out.done {
			continue
		}
		if o.flags &^= dirty; out.change != 0 {
			s.prepare(o, out.change, worker, out)
		}
	}
}
