package replication

import (
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout/shadow"
	"github.com/repgraph/repgraph/internal/workers"
	"github.com/repgraph/repgraph/spatial"
)

// A commitCrew does the part of a commit that runs none of the game's code and
// touches only the object itself, so that the workers can share it.
type commitCrew struct {
	crew workers.Pool
	work func(worker, from, to int) // kept, so that a frame allocates nothing

	// These have one for each dirty object.
	outcomes []outcome
	moves    []graph.Move
}

// commitPlain commits the dirty actors in which only positions and numbers have
// changed. It returns an outcome and a move for every dirty object.
func (cr *commitCrew) commitPlain(s *Server) ([]outcome, []graph.Move) {
	const (
		step       = 4 * shadow.BatchSize
		leastShare = 2048 // fewer are not worth waking a goroutine for
	)
	if cr.work == nil {
		cr.work = func(worker, from, to int) {
			for from < to {
				from += s.commitRun(s.world.dirty[from:to], cr.outcomes[from:], cr.moves[from:], worker)
			}
		}
	}
	n := len(s.world.dirty)
	cr.outcomes, cr.moves = slices.Grow(cr.outcomes[:0], n)[:n], slices.Grow(cr.moves[:0], n)[:n]
	cr.crew.Do(min(len(s.world.shared.workers), n/leastShare), n, step, cr.work)
	return cr.outcomes, cr.moves
}

// commitRun commits as many of the first objects as make a [layout.Run], or else
// the first alone. It returns how many that is.
func (s *Server) commitRun(objects []*object, outcomes []outcome, moves []graph.Move, worker int) int {
	shared, st := &s.world.shared, objects[0].store
	run := &shared.workers[worker].run
	if st.fill(run, objects); run.Len == 0 {
		outcomes[0] = s.commitAlone(objects[0], &moves[0], worker)
		return 1
	}
	st.table.CommitBatch(run, s.frame, shared.base, st.public)
	items := run.Items[:run.Len]
	upright := !st.positioned || st.def.layout.Dimensions() == 3 // so the position is as it stands
	for i := 0; i < len(items); i++ {
		if upright {
			if i += shared.takeUsual(items[i:], objects[i:], outcomes[i:], moves[i:]); i == len(items) {
				break
			}
		}
		outcomes[i] = s.takeItem(&items[i], objects[i], &moves[i], worker, upright)
	}
	return len(items)
}

// fill makes a run of as many of the first objects as can be in one.
func (st *store) fill(run *shadow.Batch, objects []*object) {
	table := st.table
	if run.Len = 0; !table.CanBatch() || st.def.subobject {
		return
	}
	objects = objects[:min(len(objects), shadow.BatchSize)]
	if table.HasFaults() {
		if n := slices.IndexFunc(objects, func(o *object) bool { return o.store == st && table.HasFault(o.row) }); n >= 0 {
			objects = objects[:n]
		}
	}
	for _, o := range objects {
		if o.store != st || o.is(stirred|dying) {
			return
		}
		table.AddToBatch(run, o.row, o.state)
	}
}

func (s *Server) commitAlone(o *object, move *graph.Move, worker int) (out outcome) {
	if o.is(stirred|dying) || o.store.def.subobject {
		return out
	}
	if out.change, out.done = o.store.table.CommitNumeric(o.row, o.state, s.frame); !out.done {
		return out
	}
	if o.flags &^= dirty; out.change == 0 {
		return out
	}
	return s.prepare(o, out.change, worker, move)
}

// takeItem deals with what a run made of any one actor.
func (s *Server) takeItem(it *shadow.BatchItem, o *object, move *graph.Move, worker int, upright bool) outcome {
	if it.Unfinished {
		return outcome{change: it.Change}
	}
	switch o.flags &^= dirty; {
	case it.Change == 0:
		return outcome{done: true}
	case it.Size > maxInlineBits || !upright || o.extras != nil && !o.extras.isOrdinary(s.world.shared.base):
		return s.prepare(o, it.Change, worker, move)
	}
	s.world.shared.store(o, it)
	*move = graph.Move{Actor: o.actor, To: spatial.Vec3{X: it.X, Y: it.Y, Z: it.Z}}
	return s.price(o, it.Change, int(it.Size))
}

// takeUsual is takeItem for as long as the actors have no extras, and updates that
// are short and cost what they did. It returns how many it did.
func (u *sharedUpdates) takeUsual(items []shadow.BatchItem, objects []*object, outcomes []outcome, moves []graph.Move) int {
	objects, outcomes, moves = objects[:len(items)], outcomes[:len(items)], moves[:len(items)]
	for i := range items {
		it, o := &items[i], objects[i]
		if it.Unfinished || it.Bits == 0 || it.Size > maxInlineBits || o.extras != nil || o.is(offLimit) || !o.costsAbout(recordBytes(uint(it.Size))) {
			return i
		}
		o.flags &^= dirty
		outcomes[i] = outcome{change: it.Change, done: true}
		move := &moves[i]
		move.Actor, move.To.X, move.To.Y, move.To.Z = o.actor, it.X, it.Y, it.Z
		u.byIndex[o.actor.Index] = sharedUpdate{bits: it.Bits, size: uint16(it.Size), stamp: u.stamp(it.From) | quick}
	}
	return len(items)
}
