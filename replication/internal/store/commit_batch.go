package store

import (
	"slices"

	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/internal/layout/shadow"
	"github.com/repgraph/repgraph/spatial"
)

// This file is a fast path for commitOne. Where only positions and numbers have
// changed, a commit runs none of the game's code and touches only the object
// itself. So the workers share that part, and do simple classes 64 actors at a time.

// commitInParallel gives each dirty object a change, which is done unless it needs commitOne.
// It reports whether all are done.
func (w *World) commitInParallel() (allDone bool) {
	const (
		step       = 4 * shadow.BatchSize
		leastShare = 2048 // fewer are not worth waking a goroutine for
	)
	c := &w.commit
	if c.work == nil {
		c.work = func(worker, from, to int) {
			done := true
			for from < to {
				n := w.commitBatch(w.dirty[from:to], c.changes[from:], worker)
				done = done && areDone(c.changes[from:from+n]) // while they are in the cache
				from += n
			}
			if !done {
				c.unfinished.Store(true)
			}
		}
	}
	c.pool.Do(min(len(w.shared.workers), len(w.dirty)/leastShare), len(w.dirty), step, c.work)
	return !c.unfinished.Swap(false)
}

func areDone(changes []Change) bool {
	for i := range changes {
		if !changes[i].done {
			return false
		}
	}
	return true
}

// commitBatch commits as many of the first objects as make a batch, or else the
// first alone. It returns how many that is.
func (w *World) commitBatch(objects []*Object, changes []Change, worker int) int {
	shared, class := &w.shared, objects[0].class
	batch := &shared.workers[worker].batch
	batch.Len = 0
	if !w.commit.disabled.Has(fastpath.BatchedCommit) {
		class.fill(batch, objects)
	}
	if batch.Len == 0 {
		changes[0] = w.commitNumbersOf(objects[0], worker)
		return 1
	}
	class.table.CommitBatch(batch, w.frame, shared.baseline, class.public)
	items := batch.Items[:batch.Len]
	upright := !class.positioned || class.def.Layout.Dimensions() == 3 // so the position is as it stands
	for i := 0; i < len(items); i++ {
		if upright {
			i += shared.takeUsual(items[i:], objects[i:], changes[i:])
		}
		if i < len(items) {
			changes[i] = w.takeItem(&items[i], objects[i], worker, upright)
		}
	}
	return len(items)
}

// fill adds to an empty batch as many of the first objects as can be in one.
func (c *Class) fill(batch *shadow.Batch, objects []*Object) {
	table := c.table
	if !table.CanBatch() || c.def.Subobject {
		return
	}
	objects = objects[:min(len(objects), shadow.BatchSize)]
	if table.HasFaults() {
		if n := slices.IndexFunc(objects, func(o *Object) bool { return o.class == c && table.HasFault(o.row) }); n >= 0 {
			objects = objects[:n]
		}
	}
	for _, o := range objects {
		if o.class != c || o.is(hasNews|dying) {
			return
		}
		table.AddToBatch(batch, o.row, o.state)
	}
}

func (w *World) commitNumbersOf(o *Object, worker int) Change {
	if o.is(hasNews|dying) || o.class.def.Subobject {
		return Change{}
	}
	what, done := o.class.table.CommitNumeric(o.row, o.state, w.frame)
	if !done {
		return Change{What: what}
	}
	o.flags &^= dirty
	if what == 0 {
		return Change{done: true}
	}
	return w.encodeChange(o, what, worker)
}

// takeItem deals with what a batch made of any one actor.
func (w *World) takeItem(it *shadow.BatchItem, o *Object, worker int, upright bool) Change {
	if it.Unfinished {
		return Change{What: it.Change}
	}
	o.flags &^= dirty
	switch {
	case it.Change == 0:
		return Change{done: true}
	case it.Size > MaxInlineBits || !upright || !o.isOrdinarySince(w.shared.baseline):
		return w.encodeChange(o, it.Change, worker)
	}
	w.shared.keep(o, it)
	return Change{Actor: o.handle, To: spatial.Vec3{X: it.X, Y: it.Y, Z: it.Z}, What: it.Change, Repriced: w.reprice(o, int(it.Size)), done: true}
}

// takeUsual is takeItem for as long as the actors are bare, and have updates that
// are short and cost what they did. It returns how many it did.
func (u *SharedUpdates) takeUsual(items []shadow.BatchItem, objects []*Object, changes []Change) int {
	objects, changes = objects[:len(items)], changes[:len(items)]
	for i := range items {
		it, o := &items[i], objects[i]
		if it.Unfinished || it.Bits == 0 || it.Size > MaxInlineBits || o.extras != nil || !o.costsAbout(recordBytes(uint(it.Size))) {
			return i
		}
		o.flags &^= dirty
		change := &changes[i]
		change.Actor, change.To.X, change.To.Y, change.To.Z = o.handle, it.X, it.Y, it.Z
		change.What, change.Repriced, change.done = it.Change, false, true
		u.byIndex[o.handle.Index] = SharedUpdate{Bits: it.Bits, Size: uint16(it.Size), Validity: u.validFrom(it.From) | Quick}
	}
	return len(items)
}
