package send

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// This file is a fast path for writeUpdate. An update whose channel is in step is
// copied from those that the store encoded at commit, without a look at the actor
// or at the channel.

// maxSharedWait is the longest that an update can wait and still be shared.
const maxSharedWait = 20

// A batch is the updates that are copied at one go, with all that its loop needs.
type batch struct {
	codes [batchLength]bitio.Code
	sent  [batchLength]graph.Channel

	frame uint64
	// patience is the longest wait that leaves the connection's baseline no earlier
	// than the shared one until this frame is acked.
	patience uint32
	waited   uint32 // a batch ends before an update that waited longer
	width    uint32
	// These are the ages of the history's baseline and settled frames.
	lag, settledLag int32
	late            bool
}

const batchLength = 128

// beginBatches readies the worker for one connection's updates.
func (w *worker) beginBatches(c *Conn, updates []graph.Update) {
	s, b := w.sender, &w.batch
	age := func(frame uint64) int32 { return int32(min(s.frame-frame, store.MaxSharedLag+1)) }
	sharedLag := age(s.shared.Baseline())
	b.frame, b.width, b.lag, b.settledLag = s.frame, uint32(w.width), age(c.history.baseline), age(c.history.settled)
	b.late = b.lag > sharedLag && b.lag <= store.MaxSharedLag && !s.disabled.Has(fastpath.LateUpdates)
	b.patience = uint32(min(max(sharedLag-b.settledLag, 0), maxSharedWait))
	if b.late {
		w.late.begin(s.frame)
		s.prefetchRows(updates)
	}
	c.history.inStep.reserve(len(updates))
}

// writeShared copies the first of some updates, if it can, and returns how many.
// It raises waited to the longest that any update in the packet did.
func (w *worker) writeShared(c *Conn, updates []graph.Update, budget int, waited *uint32) (done int) {
	if updates[0].Waited > w.batch.patience || w.used() >= budget || w.sender.disabled.Has(fastpath.SharedUpdates) {
		return 0
	}
	if !w.makeRoom(c, w.width+bitio.MaxCode) {
		return 0
	}
	done = w.writeBatch(c, updates, budget)
	*waited = max(*waited, w.waited)
	return done
}

// writeBatch copies shared updates into the packet until it meets one that
// needs more thought, or runs out of room. It returns how many it dealt with.
func (w *worker) writeBatch(c *Conn, updates []graph.Update, budget int) int {
	shared, b := w.sender.shared, &w.batch
	room := min(w.limit, 8*min(budget-w.spent-w.headerSize, 1<<20)+7) - w.out.Len()
	b.waited = max(w.waited, updates[0].Waited)
	var n int
	if first := updates[:min(len(updates), batchLength)]; b.late {
		n = w.gatherLate(c, first, room)
	} else {
		n = b.gather(first, shared.ByIndex(), c.behind, room)
	}
	if n > 0 {
		w.out.Codes(b.codes[:n])
		c.history.inStep.pushAll(b.sent[:n])
		w.waited = b.waited
		w.stats.Updates += uint64(n)
		return n
	}
	return w.writeLong(c, updates[:min(len(updates), batchLength/2)], room)
}

// writeLong is writeBatch for the updates that gather leaves: those that take
// more than one code, have a collection, or have nothing to send.
func (w *worker) writeLong(c *Conn, updates []graph.Update, room int) (done int) {
	shared, b := w.sender.shared, &w.batch
	codes, sent := b.codes[:0], b.sent[:0]
	for ; done < len(updates); done++ {
		u := &updates[done]
		e := b.entryFor(u, shared.ByIndex(), c.behind)
		if e == nil || !b.isServedBy(e, u) {
			break
		}
		if e.Size == 0 {
			continue
		}
		room -= w.width + int(e.Size)
		if room < 0 {
			break
		}
		codes = append(codes, bitio.NewCode(uint64(u.Channel), uint(w.width)))
		if e.Size <= store.MaxInlineBits {
			codes = append(codes, bitio.NewCode(e.Bits, uint(e.Size)))
		} else {
			w.out.Codes(codes)
			w.out.Append(shared.Long(e), int(e.Size))
			codes = codes[:0]
		}
		sent, w.waited = append(sent, u.Channel), max(w.waited, u.Waited)
	}
	if len(sent) > 0 {
		w.out.Codes(codes)
		c.history.inStep.pushAll(sent)
		w.stats.Updates += uint64(len(sent))
	}
	return done
}

func (b *batch) isServedBy(e *store.SharedUpdate, u *graph.Update) bool {
	if e.MinLag == 0 {
		return b.lag <= e.Validity.MaxLag()
	}
	return u.Waited == 0 && int32(e.MinLag) <= b.settledLag && b.settledLag <= e.Validity.MaxLag()
}

// entryFor returns u's shared update, if it has one and its channel is in step.
func (b *batch) entryFor(u *graph.Update, entries []store.SharedUpdate, behind channelSet) *store.SharedUpdate {
	index, number := u.Actor.Index, u.Channel
	if int(index) < len(entries) && int(number/64) < len(behind) && u.Waited <= b.patience &&
		!behind.has(number) && entries[index].Validity.IsFor(b.frame) {
		return &entries[index]
	}
	return nil
}

// gather makes whole records of the first updates, while each is shared, takes
// one code and fits in so many bits. It returns how many it made. A busy server
// spends more time in this loop than in any other.
func (b *batch) gather(updates []graph.Update, entries []store.SharedUpdate, behind channelSet, room int) int {
	if b.lag > store.MaxSharedLag {
		return 0
	}
	least, spare := store.ValidIn(b.frame)|store.Quick|store.Validity(b.lag), store.Validity(store.MaxSharedLag-b.lag)
	for i := range updates {
		u := &updates[i]
		index, number := uint(u.Actor.Index), uint(u.Channel)
		if index >= uint(len(entries)) || number/64 >= uint(len(behind)) || behind[number/64]&(1<<(number%64)) != 0 {
			return i
		}
		e := &entries[index]
		size := uint(b.width) + uint(e.Size)
		room -= int(size)
		servesLag := e.Validity-least <= spare // and is of this frame, and quick
		if !servesLag || u.Waited > b.waited || room < 0 || size > bitio.MaxCode {
			return i
		}
		b.set(i, graph.Channel(number), e.Bits, size)
	}
	return len(updates)
}

// set makes a record, of so many bits in all, the batch's i-th.
func (b *batch) set(i int, number graph.Channel, body uint64, size uint) {
	b.codes[uint(i)%batchLength], b.sent[uint(i)%batchLength] = bitio.NewCode(uint64(number)|body<<(b.width&63), size), number
}

// lagVotes counts connections by the age of their baseline. Past the last, sharing
// would cost the others more bytes than it saves time.
type lagVotes [32]int32

// voteOnLag has a connection ask for the next frame's shared baseline. It asks for
// an older one than its own only if a good part of its updates wait. A driver lists
// those last, unless nearly all do.
func (w *worker) voteOnLag(c *Conn, updates []graph.Update, waited uint32) {
	lag := w.sender.frame - c.history.settled
	if updates[len(updates)*3/4].Waited != 0 {
		lag += uint64(waited)
	}
	w.lags[min(lag, uint64(len(w.lags)-1))]++
}

// ElectLag counts the last frame's votes, and returns the age of a baseline that
// would have served nine in ten of its connections.
func (s *Sender) ElectLag() uint64 {
	var (
		votes lagVotes
		total int32
	)
	for _, w := range s.workers {
		for lag, n := range w.lags {
			votes[lag], total = votes[lag]+n, total+n
		}
		w.lags = lagVotes{}
	}
	if total == 0 {
		return max(s.shared.Lag(), 1)
	}
	lag := len(votes) - 1
	for spare := total / 10; votes[lag] <= spare; lag-- {
		spare -= votes[lag]
	}
	return uint64(lag)
}
