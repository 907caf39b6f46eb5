package replication

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/shadow"
)

// sharedUpdates holds each changed actor's update as most connections need it:
// the public fields that changed in the last round trip. It is written at
// commit, while the actor is in the cache, and only read by the workers.
//
// An update from an earlier base than a client needs is as good, and a few bits
// longer. So the base is one that nine connections in ten have reached, and they
// all get the same bits. Collections are the exception: an earlier base could
// name keys from before the client was allowed to see them.
type sharedUpdates struct {
	byIndex []sharedUpdate
	frame   graph.Frame
	base    graph.Frame
	count   int // of the objects committed in this frame
	workers []*sharer
}

// A sharer is one worker's space for encoding.
type sharer struct {
	encoder
	run  shadow.Batch
	long []byte // the bits of the updates that are too long to lie in place
	_    [64]byte
}

// A sharedUpdate serves a connection whose base is minLag to its stamp's maxLag
// frames old. Only one with a collection has a minLag.
type sharedUpdate struct {
	bits   uint64 // or, past maxInlineBits, a sharer's number and where they start in its long
	stamp  stamp
	size   uint16 // in bits; zero if there is nothing to send
	minLag uint8
}

// A stamp is the low bits of the one frame that an update is good for, then the
// flag quick, then maxLag. In that order, one comparison tests all three.
type stamp uint32

// quick marks an update that has bits, lies in place and has no minLag.
const quick stamp = 1 << 8

func stampOf(frame graph.Frame) stamp { return stamp(frame << 9) }

func (s stamp) isFor(frame graph.Frame) bool { return s>>9 == stampOf(frame)>>9 }

func (s stamp) maxLag() int32 { return int32(uint8(s)) }

const (
	maxInlineBits = bitio.MaxCode
	maxSharedBits = 1024
	maxSharedLag  = 255
)

func (u *sharedUpdates) begin(frame graph.Frame, lag uint64, workers int) {
	u.frame, u.base = frame, frame-min(lag, frame)
	for len(u.workers) < workers {
		u.workers = append(u.workers, new(sharer))
	}
	u.workers = u.workers[:workers]
	for _, w := range u.workers {
		w.long = w.long[:0]
	}
	if stampOf(frame) == 0 {
		clear(u.byIndex)
	}
}

// encode stores an actor's update, if it can be shared, and returns its size in bits.
func (u *sharedUpdates) encode(o *object, worker int) int {
	entry := &u.byIndex[o.actor.Index]
	visible, horizon := o.store.public, graph.Frame(0)
	if x := o.extras; x != nil {
		visible, horizon = o.visible(layout.Simulated), max(x.extendedAt, x.changedAt)
	}
	e := u.workers[worker]
	e.reset()
	span, changed := o.store.table.WriteUpdate(&e.out, o.row, u.base, visible, &e.uses)
	if o.extras != nil && o.extras.extendedAt > u.base {
		e.extension(o, layout.Simulated, u.base, u.frame)
	}
	size := e.out.Len()
	if len(e.uses) > 0 || size > maxSharedBits || horizon > u.base {
		*entry = sharedUpdate{}
		return size
	}
	if *entry = (sharedUpdate{stamp: u.stamp(max(span.From, horizon))}); o.store.table.HasHistory() {
		entry.minLag = uint8(max(u.frame-min(span.To, u.frame), 1))
	}
	switch {
	case !changed:
	case size <= maxInlineBits:
		if entry.size, entry.bits = uint16(size), e.out.Word(); entry.minLag == 0 {
			entry.stamp |= quick
		}
	default:
		entry.size, entry.bits = uint16(size), uint64(worker)<<32|uint64(len(e.long))
		e.long = append(e.long, e.out.Data()...)
	}
	return size
}

// isOrdinary reports whether an actor's update since base is that of any of its class.
func (x *objectExtras) isOrdinary(base graph.Frame) bool {
	return x.conditions == nil && max(x.extendedAt, x.changedAt) <= base
}

// store is encode for an ordinary actor whose run has encoded it.
func (u *sharedUpdates) store(o *object, it *shadow.BatchItem) {
	entry, horizon := &u.byIndex[o.actor.Index], graph.Frame(0)
	if o.extras != nil {
		horizon = max(o.extras.extendedAt, o.extras.changedAt)
	}
	if *entry = (sharedUpdate{stamp: u.stamp(max(it.From, horizon))}); it.Bits != 0 { // if only a bit of its mask
		entry.size, entry.bits, entry.stamp = uint16(it.Size), it.Bits, entry.stamp|quick
	}
}

// stamp makes an entry good in this frame, for the bases from a frame on.
func (u *sharedUpdates) stamp(from graph.Frame) stamp {
	return stampOf(u.frame) | stamp(min(u.frame-from, maxSharedLag))
}

// long returns the bits of an update that does not lie in place.
func (u *sharedUpdates) long(entry *sharedUpdate) []byte {
	return u.workers[entry.bits>>32].long[uint32(entry.bits):]
}

// usualLag returns the age of a base that would have served nine in ten of the
// last frame's connections.
func (s *Server) usualLag() uint64 {
	var (
		votes lagVotes
		total int32
	)
	for _, w := range s.senders {
		for lag, n := range w.lags {
			votes[lag], total = votes[lag]+n, total+n
		}
		w.lags = lagVotes{}
	}
	if total == 0 {
		return max(s.world.shared.frame-s.world.shared.base, 1)
	}
	lag := len(votes) - 1
	for spare := total / 10; votes[lag] <= spare; lag-- {
		spare -= votes[lag]
	}
	return uint64(lag)
}

// lagVotes counts connections by the age of their base. Past the last, sharing
// would cost the others more bytes than it saves time.
type lagVotes [32]int32
