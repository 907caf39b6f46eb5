package store

import (
	"slices"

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
}

// commitState is what the commits of a world share.
type commitState struct {
	changes []Change // one for each dirty object
	current *Object  // whose row is being committed
	pricing
	hasHooks, hasSubobjects bool
	ended                   bool // the frame will have no more
	disabled                fastpath.Set

	pool    workers.Pool
	workers []*commitWorker
	work    func(worker, from, to int) // kept, so that a frame allocates nothing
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
			if o.is(dying | ghost) {
				break
			}
			if err := guard.Call("BeforeReplicate", func() { hook(o) }); err != nil {
				w.log.Report(o.Fault("", err))
			}
		}
	}
}

// A Lag is how many frames old connections' baselines are.
type Lag struct {
	Mean uint64
	// Usual is that of most connections, or zero if they differ too much.
	Usual uint64
}

// BeginCommits readies a frame's commits. No record will be priced above packetSize.
func (w *World) BeginCommits(lag Lag, workers, packetSize int) {
	c := &w.commit
	c.pricing = pricing{baseline: w.frame - min(lag.Mean, w.frame), maxCost: packetSize}
	w.shared.withdraw(c.changes)
	c.changes, w.shared.Baseline = c.changes[:0], 0
	if lag.Usual != 0 && lag.Usual < w.frame && !c.disabled.Has(fastpath.SharedUpdates) {
		w.shared.Baseline = w.frame - lag.Usual
	}
	for len(c.workers) < workers {
		c.workers = append(c.workers, new(commitWorker))
	}
	c.workers = c.workers[:workers]
}

// EndCommits says that the frame's state is final, and is about to be sent.
func (w *World) EndCommits() { w.commit.ended = true }

// newsFrame returns the frame that a change to an actor's structure belongs to. Once the commits have
// ended that is the next, since a client can then ack this one without having been sent the change.
func (w *World) newsFrame() uint64 {
	if w.commit.ended {
		return w.frame + 1
	}
	return w.frame
}

// Committed returns how many objects the last commit had.
func (w *World) Committed() int { return len(w.commit.changes) }

// HasMarked reports whether any object waits for a commit.
func (w *World) HasMarked() bool { return len(w.dirty) > 0 }

// Commit brings the shadow of each marked object up to date, and returns what
// changed. That lasts until the next call. The caller holds the reporter's faults
// meanwhile, since no hook may see a row half committed.
func (w *World) Commit() []Change {
	w.feed.beforeChange(w.dirty...)
	c := &w.commit
	if c.hasSubobjects {
		w.commitSubobjects()
	}
	w.shared.withdraw(c.changes) // of an earlier commit in this frame
	marked := len(w.dirty)
	c.changes = slices.Grow(c.changes[:0], marked)[:marked]
	for _, i := range w.commitInParallel() {
		c.changes[i] = w.commitOne(w.dirty[i], c.changes[i].What)
	}
	if w.rides.everUsed {
		w.commitRides(c.changes)
	}
	w.feed.publishEdits(w.dirty[:marked])
	w.dirty = append(w.dirty[:0], w.dirty[marked:]...) // a codec may have marked more
	return c.changes
}

// commitSubobjects goes before the actors' commits, since a subobject that changes marks its actor.
func (w *World) commitSubobjects() {
	for i := 0; i < len(w.dirty); i++ { //nolint:intrange // a codec may mark more on the way
		o := w.dirty[i]
		if !o.class.isSubobject || o.id == 0 {
			continue
		}
		found := w.commitRow(o)
		found |= o.takeNews()
		if found == 0 || o.is(removed) {
			continue
		}
		root := w.subobjectChanged(o)
		root.flags |= hasNews
		if found&shadow.Resized != 0 {
			root.flags |= resized
		}
		root.Mark()
	}
}

// takeNews ends an object's commit, and returns what has changed besides its own fields.
func (o *Object) takeNews() (news shadow.Change) {
	if o.is(hasNews) {
		news |= shadow.Changed
	}
	if o.is(resized) {
		news |= shadow.Resized
	}
	o.flags &^= dirty | hasNews | resized | onlyNumbers
	return news
}

// commitOne commits any actor, going on from what has been found already.
func (w *World) commitOne(o *Object, found shadow.Change) Change {
	if o.id == 0 {
		return Change{} // it was freed after being marked
	}
	found |= w.commitRow(o)
	found |= o.takeNews()
	if found == 0 || o.is(removed) {
		return Change{}
	}
	change := Change{Actor: o.handle, To: o.Position(), What: found}
	if o.priceIsOld(w.frame) || found&shadow.Resized != 0 {
		change.Repriced = w.reprice(o, &w.commit.workers[0].encoder)
	}
	return change
}

func (w *World) commitRow(o *Object) shadow.Change {
	w.commit.current = o
	return o.class.table.Commit(o.row, o.State(), w.frame)
}

// reportBadField is what a table calls when it meets a value past its limits.
func (w *World) reportBadField(field string, err error) {
	if o := w.commit.current; o != nil {
		err = o.Fault(field, err)
	}
	w.log.Report(err)
}

// LastMove commits an actor that has just been destroyed, and returns where it
// ends if that is news. It decides who gets one that is being torn off.
func (w *World) LastMove(o *Object) (to spatial.Vec3, moved bool) {
	if o.Carrier() != nil || o.CommittedCarrier() != 0 {
		return o.class.def.Layout.RoundPosition(o.WorldTransform().Position), true
	}
	if !o.is(dirty) || !o.class.positioned {
		return to, false
	}
	what := w.commitRow(o)
	return o.Position(), what&shadow.Moved != 0
}
