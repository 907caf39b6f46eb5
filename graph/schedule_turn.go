package graph

import "sync/atomic"

// At a pacer's period, an actor's turn comes in the frames that leave the same
// remainder as its index. That does not depend on the connection, so connections
// send an actor in the same frames, and can share its encoding.

// turnAfter returns an actor's first turn from a frame on.
func turnAfter(from Frame, period int, a Actor) Frame {
	return nextFrame(from, period, int(a.Index%MaxPeriod))
}

// blockTurns has a table for each period at which a block's slots have been paced.
// Workers add to it as they meet the periods, and all find the same masks.
type blockTurns struct{ first atomic.Pointer[turnTable] }

type turnTable struct {
	slots []uint64 // by the frame's remainder
	next  *turnTable
}

// turnsIn returns the slots whose turn it is in a frame.
func (b *block) turnsIn(frame Frame, period int) uint64 {
	for {
		first := b.turns.first.Load()
		for t := first; t != nil; t = t.next {
			if len(t.slots) == period {
				return t.slots[frame%Frame(period)]
			}
		}
		t := &turnTable{make([]uint64, period), first}
		for slot := range slotsOf(b.live) {
			t.place(slot, b.actors[slot])
		}
		b.turns.first.CompareAndSwap(first, t)
	}
}

// place follows an actor into a slot.
func (b *blockTurns) place(slot uint8, a Actor) {
	for t := b.first.Load(); t != nil; t = t.next {
		t.place(slot, a)
	}
}

func (t *turnTable) place(slot uint8, a Actor) {
	for i := range t.slots {
		t.slots[i] &^= 1 << slot
	}
	t.slots[turnAfter(0, len(t.slots), a)] |= 1 << slot
}
