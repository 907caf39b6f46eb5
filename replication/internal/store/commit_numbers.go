package store

import (
	"slices"

	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/internal/layout/shadow"
	"github.com/repgraph/repgraph/spatial"
)

// Where only numbers have changed, a commit runs none of the game's code and touches
// nothing but the actor. So the workers share those, and take a class's in batches.

// A commitWorker is what one goroutine needs for its share of a commit.
type commitWorker struct {
	batches    []*batch // by class; nil for one that it has not met
	begun      []*Class // those whose batches may have items
	unfinished []int32  // the places of the dirty objects that it has left to commitOne
	encoder    Encoder
	_          [64]byte
}

type batch struct {
	len    int
	items  [batchSize]shadow.Item
	places [batchSize]int32 // among the dirty objects
}

const batchSize = 64

// commitInParallel commits the dirty actors in which only numbers have changed, and
// returns the places of the other dirty objects, in order.
func (w *World) commitInParallel() (unfinished []int32) {
	const step, leastShare = 256, 2048 // fewer are not worth waking a goroutine for
	c := &w.commit
	if c.work == nil {
		c.work = w.commitShare
	}
	for _, worker := range c.workers {
		worker.unfinished = worker.unfinished[:0]
	}
	c.pool.Do(min(len(c.workers), len(w.dirty)/leastShare), len(w.dirty), step, c.work)
	first := c.workers[0]
	for _, worker := range c.workers[1:] {
		first.unfinished = append(first.unfinished, worker.unfinished...)
	}
	slices.Sort(first.unfinished)
	return first.unfinished
}

func (w *World) commitShare(worker, from, to int) {
	own := w.commit.workers[worker]
	for from < to {
		from = w.fillBatch(own, from, to)
	}
	for _, class := range own.begun {
		w.commitBatch(own, class, own.batches[class.number])
	}
	own.begun = own.begun[:0]
}

// fillBatch takes dirty objects from one place on, while they are of one class and its batch
// has room. It returns where it stopped.
func (w *World) fillBatch(own *commitWorker, from, to int) int {
	class := w.dirty[from].class
	if class.isSubobject {
		w.commit.changes[from] = Change{} // it is committed already
		return from + 1
	}
	b, table := own.batchFor(class), class.table
	never, always := w.commit.disabled.Has(fastpath.ParallelCommit), table.IsAllNumbers()
	for _, o := range w.dirty[from:min(to, from+batchSize-b.len)] {
		if o.class != class {
			break
		}
		if o.is(resized|dying) || never || !always && !table.NeedsOnlyNumbers(o.row, o.State(), o.is(onlyNumbers)) {
			w.commit.changes[from], own.unfinished = Change{}, append(own.unfinished, int32(from))
		} else {
			at := uint(b.len) % batchSize
			table.Prepare(&b.items[at], o.row, o.State())
			b.places[at] = int32(from)
			b.len++
		}
		from++
	}
	if b.len == batchSize {
		w.commitBatch(own, class, b)
	}
	return from
}

func (own *commitWorker) batchFor(class *Class) *batch {
	if own.batches == nil {
		own.batches = make([]*batch, len(class.world.classes))
	}
	if own.batches[class.number] == nil {
		own.batches[class.number] = new(batch)
	}
	b := own.batches[class.number]
	if b.len == 0 {
		own.begun = append(own.begun, class)
	}
	return b
}

// commitBatch commits a batch, and empties it.
func (w *World) commitBatch(own *commitWorker, class *Class, b *batch) {
	items, changes, marked := b.items[:b.len], w.commit.changes, w.dirty
	if len(items) == 0 {
		return
	}
	class.table.CommitNumbers(items, w.frame, w.shared.Baseline)
	isFlat, isShared := class.liesFlat(), w.shared.Baseline != 0
	for i := range items {
		it, place := &items[i], b.places[uint(i)%batchSize]
		o, change := marked[place], &changes[place]
		change.Actor, change.What, change.Repriced = o.handle, it.Change, false
		change.To = spatial.Vec3{X: it.X, Y: it.Y, Z: it.Z}
		if isFlat {
			change.To = w.up.Vec(it.X, it.Y, 0)
		}
		if !it.Done() {
			own.unfinished = append(own.unfinished, place)
			continue
		}
		if o.is(hasNews) {
			change.What |= shadow.Changed
		}
		o.flags &^= dirty | hasNews | onlyNumbers
		if isShared {
			w.shared.ByIndex[o.handle.Index] = it.UsualUpdate()
			if o.mayHaveNews() {
				w.shared.withhold(o)
			}
		}
		if o.priceIsOld(w.frame) && change.What != 0 {
			change.Repriced = w.reprice(o, &own.encoder)
		}
	}
	b.len = 0
}
