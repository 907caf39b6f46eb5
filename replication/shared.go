package replication

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// sharedUpdates holds each changed actor's update as most connections need it:
// the public fields that changed in the last round trip. It is written at
// commit, while the actor is in the cache, and only read by the workers.
type sharedUpdates struct {
	byIndex []sharedUpdate
	long    []byte // the bits of those too long to lie in place
	frame   graph.Frame
	base    graph.Frame
	encoder encoder
}

// A sharedUpdate serves a connection whose acks trail by minLag to maxLag frames.
type sharedUpdate struct {
	bits           uint64 // or, past maxInlineBits, where they start in long
	frame          uint32 // the low bits of the one frame it is good for
	size           uint16 // in bits; zero if there is nothing to send
	minLag, maxLag uint8
}

const (
	maxInlineBits = 56
	maxSharedBits = 1024
	maxSharedLag  = 255
)

func (u *sharedUpdates) begin(frame graph.Frame, lag uint64) {
	u.frame, u.base, u.long = frame, frame-min(lag, frame), u.long[:0]
	if uint32(frame) == 0 {
		clear(u.byIndex)
	}
}

// encode stores an actor's update, if it can be shared, and returns its size in bits.
func (u *sharedUpdates) encode(o *object) int {
	e, visible := &u.encoder, o.store.public
	e.reset()
	if o.extras != nil {
		visible = o.visible(layout.Simulated)
	}
	span, changed := o.store.table.WriteUpdate(&e.out, o.row, u.base, visible, &e.uses)
	size := e.out.Len()
	if x := o.extras; x != nil {
		if span.From = max(span.From, x.extendedAt, x.changedAt); x.extendedAt > u.base {
			e.extension(o, layout.Simulated, u.base, u.frame)
			size = e.out.Len()
		}
	}
	entry := &u.byIndex[o.actor.Index]
	if len(e.uses) > 0 || size > maxSharedBits || span.From > u.base {
		*entry = sharedUpdate{}
		return size
	}
	*entry = sharedUpdate{
		frame:  uint32(u.frame),
		minLag: uint8(u.frame - min(span.To, u.frame)), maxLag: uint8(min(u.frame-span.From, maxSharedLag)),
	}
	switch {
	case !changed:
	case size <= maxInlineBits:
		entry.size, entry.bits = uint16(size), e.out.Word()
	default:
		entry.size, entry.bits = uint16(size), uint64(len(u.long))
		u.long = append(u.long, e.out.Data()...)
	}
	return size
}

func (u *sharedUpdates) write(w *bitio.Writer, entry *sharedUpdate) {
	if entry.size <= maxInlineBits {
		w.Bits(entry.bits, int(entry.size))
	} else {
		w.Append(u.long[entry.bits:], int(entry.size))
	}
}

// usualLag returns how many frames most connections' acks trailed by lately.
func (s *Server) usualLag() uint64 {
	var votes lagVotes
	for _, w := range s.senders {
		for lag, n := range w.lags {
			votes[lag] += n
		}
		w.lags = lagVotes{}
	}
	usual := 1
	for lag, n := range votes {
		if n > votes[usual] {
			usual = lag
		}
	}
	return uint64(usual)
}

type lagVotes [64]int32
