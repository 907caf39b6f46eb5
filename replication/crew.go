package replication

import (
	"slices"

	"github.com/repgraph/repgraph/internal/crew"
	"github.com/repgraph/repgraph/internal/layout"
)

// A commitCrew does the part of a commit that runs none of the game's code and
// touches only the object itself, so that the workers can share it.
type commitCrew struct {
	crew     crew.Crew
	outcomes []outcome                  // one for each dirty object
	work     func(worker, from, to int) // kept, so that a frame allocates nothing
}

// commitPlain commits the dirty actors in which only positions and numbers have
// changed. It returns an outcome for every dirty object.
func (cr *commitCrew) commitPlain(s *Server) []outcome {
	const (
		step       = 4 * layout.RunLength
		leastShare = 2048 // fewer are not worth waking a goroutine for
	)
	n := len(s.world.dirty)
	if cr.outcomes = slices.Grow(cr.outcomes[:0], n)[:n]; cr.work == nil {
		cr.work = func(worker, from, to int) { s.commitShare(s.world.dirty[from:to], cr.outcomes[from:to], worker) }
	}
	cr.crew.Do(min(len(s.world.shared.workers), n/leastShare), n, step, cr.work)
	return cr.outcomes
}

func (s *Server) commitShare(objects []*object, outcomes []outcome, worker int) {
	for len(objects) > 0 {
		done := s.commitRun(objects, outcomes, worker)
		if done == 0 {
			done = 1
			s.commitAlone(objects[0], &outcomes[0], worker)
		}
		objects, outcomes = objects[done:], outcomes[done:]
	}
}

func (o *object) isPlain() bool { return !o.is(stirred|dying) && !o.store.def.subobject }

func (s *Server) commitAlone(o *object, out *outcome, worker int) {
	if out.change, out.done = 0, false; !o.isPlain() {
		return
	}
	if out.change, out.done = o.store.table.CommitPlain(o.row, o.state, s.frame); !out.done {
		return
	}
	if o.flags &^= dirty; out.change != 0 {
		s.prepare(o, out.change, worker, out)
	}
}

// commitRun commits as many of the first objects as make a [layout.Run], and
// returns how many that is.
func (s *Server) commitRun(objects []*object, outcomes []outcome, worker int) int {
	shared, st := &s.world.shared, objects[0].store
	run := &shared.workers[worker].run
	if run.Len = 0; !st.table.TakesRuns() || st.def.subobject {
		return 0
	}
	for _, o := range objects[:min(len(objects), layout.RunLength)] {
		if o.store != st || o.is(stirred|dying) || !st.table.Join(run, o.row, o.state) {
			break
		}
	}
	st.table.CommitRun(run, s.frame, shared.base, st.public)
	upright := st.positioned && st.def.layout.Dimensions() == 3 // so the position is as it stands
	for i := range run.Items[:run.Len] {
		it, o, out := &run.Items[i], objects[i], &outcomes[i]
		if out.change, out.done = it.Change, !it.Unfinished; it.Unfinished {
			continue
		}
		switch o.flags &^= dirty; {
		case it.Change == 0:
		case it.Size > maxInlineBits || !upright && st.positioned || o.extras != nil && !o.extras.isOrdinary(shared.base):
			s.prepare(o, it.Change, worker, out)
		default:
			shared.store(o, it)
			s.price(o, int(it.Size), out)
			out.position.X, out.position.Y, out.position.Z = it.X, it.Y, it.Z
		}
	}
	return run.Len
}
