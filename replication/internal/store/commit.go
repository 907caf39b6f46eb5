package store

import (
	"slices"
	"sync/atomic"

	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/internal/guard"
	"github.com/repgraph/repgraph/internal/layout/shadow"
	"github.com/repgraph/repgraph/internal/workers"
	"github.com/repgraph/repgraph/spatial"
)

// A Change is what the driver must be told of one actor's commit.
type Change struct {
	Actor Handle
	To    spatial.Vec3  // if it has moved
	What  shadow.Change // zero if nothing has changed
	// Repriced says that its updates no longer cost about what they did.
	Repriced bool

	done bool // false while the batched commit has left work for commitOne
}

// commitState is what the commits of a world share.
type commitState struct {
	changes  []Change // one for each dirty object
	current  *Object  // whose row is being committed
	maxCost  uint
	hasHooks bool
	disabled fastpath.Set

	pool       workers.Pool
	work       func(worker, from, to int) // kept, so that a frame allocates nothing
	unfinished atomic.Bool                // the workers have left some change for commitOne
}

// DisableFastPaths is for tests.
func (w *World) DisableFastPaths(paths fastpath.Set) {
	w.commit.disabled = paths
	for _, class := range w.classes {
		class.table.DisableFastPaths(paths)
	}
}

// RunHooks gives each marked object to its class's hooks, with those that the hooks mark.
func (w *World) RunHooks() {
	for i := 0; w.commit.hasHooks && i < len(w.dirty); i++ {
		o := w.dirty[i]
		for _, hook := range o.class.hooks {
			if o.is(dying) {
				break
			}
			if err := guard.Call("BeforeReplicate", func() { hook(o) }); err != nil {
				w.log.Report(o.Fault("", err))
			}
		}
	}
}

// BeginCommits readies a frame's commits. Its shared updates will serve baselines
// up to lag frames old, and no record will be priced above packetSize.
func (w *World) BeginCommits(lag uint64, workers, packetSize int) {
	w.shared.begin(w.frame, lag, workers)
	w.shared.count = len(w.dirty)
	w.commit.maxCost = uint(packetSize)
}

// HasMarked reports whether any object waits for a commit.
func (w *World) HasMarked() bool { return len(w.dirty) > 0 }

// Commit brings the shadow of each marked object up to date, and returns what
// changed. That lasts until the next call. The caller holds the reporter's faults
// meanwhile, since no hook may see a row half committed.
func (w *World) Commit() []Change {
	w.feed.beforeChange(w.dirty...)
	c := &w.commit
	c.changes = slices.Grow(c.changes[:0], len(w.dirty))[:len(w.dirty)]
	first := 0 // those before it are done
	if c.disabled.Has(fastpath.ParallelCommit) {
		clear(c.changes)
	} else if w.commitInParallel() {
		first = len(w.dirty)
	}
	for i := first; i < len(w.dirty); i++ { // a subobject that changes adds its actor
		if i == len(c.changes) {
			c.changes = append(c.changes, Change{})
		}
		if !c.changes[i].done {
			c.changes[i] = w.commitOne(w.dirty[i], c.changes[i].What)
		}
	}
	w.feed.publishEdits(w.dirty)
	w.dirty = w.dirty[:0]
	return c.changes
}

// commitOne commits any object, going on from what has been found already.
func (w *World) commitOne(o *Object, found shadow.Change) Change {
	if o.id == 0 {
		return Change{} // it was freed after being marked
	}
	found |= w.commitRow(o)
	if o.is(hasNews) {
		found |= shadow.Changed
	}
	o.flags &^= dirty | hasNews
	switch {
	case found == 0 || o.is(removed):
		return Change{}
	case o.Root() != o:
		w.subobjectChanged(o)
		return Change{}
	}
	return w.encodeChange(o, found, 0)
}

func (w *World) commitRow(o *Object) shadow.Change {
	w.commit.current = o
	return o.class.table.Commit(o.row, o.state, w.frame)
}

// reportBadField is what a table calls when it meets a value past its limits.
func (w *World) reportBadField(field string, err error) {
	if o := w.commit.current; o != nil {
		err = o.Fault(field, err)
	}
	w.log.Report(err)
}

// encodeChange encodes an actor's change for the connections that will want it, and
// returns what the driver needs to know.
func (w *World) encodeChange(o *Object, what shadow.Change, worker int) Change {
	change := Change{Actor: o.handle, What: what, done: true}
	if what&shadow.Moved != 0 {
		change.To = o.Position()
	}
	change.Repriced = w.reprice(o, w.shared.encode(o, worker))
	return change
}

// LastMove commits an actor that has just been destroyed, and returns where it
// ends if that is news. It decides who gets one that is being torn off.
func (w *World) LastMove(o *Object) (to spatial.Vec3, moved bool) {
	if !o.is(dirty) || !o.class.positioned {
		return to, false
	}
	what := w.commitRow(o)
	return o.Position(), what&shadow.Moved != 0
}
