package store

import (
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/shadow"
)

// SharedUpdates is a fast path for [Encoder.Update]. It holds each changed actor's
// update as most connections need it: the public fields that changed in the last
// round trip. It is written at commit, while the actor is in the cache, and only
// read by the senders. Package send explains its baseline among the others.
type SharedUpdates struct {
	byIndex  []SharedUpdate
	frame    uint64
	baseline uint64
	count    int // of the objects committed in this frame
	workers  []*sharedScratch
}

// A sharedScratch is one worker's space for encoding.
type sharedScratch struct {
	Encoder
	batch shadow.Batch
	long  []byte // the bits of the updates that are too long to lie in place
	_     [64]byte
}

// A SharedUpdate serves a connection whose baseline is from MinLag to its
// Validity's MaxLag frames old. Only one with a collection has a MinLag.
type SharedUpdate struct {
	Bits     uint64 // or, past MaxInlineBits, a worker's number and where they start in its long
	Validity Validity
	Size     uint16 // in bits; zero if there is nothing to send
	MinLag   uint8
}

// A Validity is the low bits of the one frame that an update is good for, then the
// flag Quick, then MaxLag. In that order, one comparison tests all three.
type Validity uint32

// Quick marks an update that has bits, lies in place and has no MinLag.
const Quick Validity = 1 << 8

// ValidIn returns the Validity of a frame, with no flag and no lag.
func ValidIn(frame uint64) Validity { return Validity(frame << 9) }

// IsFor reports whether the update is of a frame.
func (v Validity) IsFor(frame uint64) bool { return v>>9 == ValidIn(frame)>>9 }

// MaxLag returns the age of the oldest baseline that the update serves.
func (v Validity) MaxLag() int32 { return int32(uint8(v)) }

// The limits of a shared update.
const (
	MaxInlineBits = bitio.MaxCode
	MaxSharedLag  = 255
	maxSharedBits = 1024
)

// ByIndex returns the updates, by the index of their actors' handles.
func (u *SharedUpdates) ByIndex() []SharedUpdate { return u.byIndex }

// Baseline returns the frame that the updates start from.
func (u *SharedUpdates) Baseline() uint64 { return u.baseline }

// Lag returns how old that baseline is.
func (u *SharedUpdates) Lag() uint64 { return u.frame - u.baseline }

// Count returns about how many updates the frame has.
func (u *SharedUpdates) Count() int { return u.count }

// Long returns the bits of an update that does not lie in place.
func (u *SharedUpdates) Long(entry *SharedUpdate) []byte {
	return u.workers[entry.Bits>>32].long[uint32(entry.Bits):]
}

func (u *SharedUpdates) begin(frame, lag uint64, workers int) {
	u.frame, u.baseline = frame, frame-min(lag, frame)
	for len(u.workers) < workers {
		u.workers = append(u.workers, new(sharedScratch))
	}
	u.workers = u.workers[:workers]
	for _, w := range u.workers {
		w.long = w.long[:0]
	}
	if ValidIn(frame) == 0 {
		clear(u.byIndex)
	}
}

// encode stores an actor's update, if it can be shared, and returns its size in bits.
func (u *SharedUpdates) encode(o *Object, worker int) int {
	entry, visible, horizon := &u.byIndex[o.handle.Index], o.class.public, o.horizon()
	if o.extras != nil {
		visible = o.Visible(layout.Simulated)
	}
	e := u.workers[worker]
	e.Reset()
	span, changed := o.class.table.WriteUpdate(&e.Out, o.row, u.baseline, visible, &e.Uses)
	if o.extras != nil && o.extras.extendedAt > u.baseline {
		e.extension(o, layout.Simulated, u.baseline) // only for its size
	}
	size := e.Out.Len()
	if len(e.Uses) > 0 || size > maxSharedBits || horizon > u.baseline {
		*entry = SharedUpdate{}
		return size
	}
	*entry = SharedUpdate{Validity: u.validFrom(max(span.From, horizon))}
	if o.HasHistory() {
		entry.MinLag = uint8(max(u.frame-min(span.To, u.frame), 1))
	}
	switch {
	case !changed:
	case size <= MaxInlineBits:
		entry.Size, entry.Bits = uint16(size), e.Out.Word()
		if entry.MinLag == 0 {
			entry.Validity |= Quick
		}
	default:
		entry.Size, entry.Bits = uint16(size), uint64(worker)<<32|uint64(len(e.long))
		e.long = append(e.long, e.Out.Data()...)
	}
	return size
}

// keep is encode for an ordinary actor whose batch has encoded it.
func (u *SharedUpdates) keep(o *Object, it *shadow.BatchItem) {
	entry := &u.byIndex[o.handle.Index]
	*entry = SharedUpdate{Validity: u.validFrom(max(it.From, o.horizon()))}
	if it.Bits != 0 { // if only a bit of its mask
		entry.Size, entry.Bits, entry.Validity = uint16(it.Size), it.Bits, entry.Validity|Quick
	}
}

// validFrom makes an entry good in this frame, for the baselines from a frame on.
func (u *SharedUpdates) validFrom(from uint64) Validity {
	return ValidIn(u.frame) | Validity(min(u.frame-from, MaxSharedLag))
}

// horizon returns the last frame in which an actor had news that no shared update carries.
func (o *Object) horizon() uint64 {
	if o.extras == nil {
		return 0
	}
	return max(o.extras.extendedAt, o.extras.changedAt)
}

// isOrdinarySince reports whether an actor's update from a baseline is that of any of its class.
func (o *Object) isOrdinarySince(baseline uint64) bool {
	return o.extras == nil || o.extras.conditions == nil && o.horizon() <= baseline
}

// QuickUpdate encodes an actor's [Quick] update over again, from an older baseline.
// It returns zero if that is not one code.
func (e *Encoder) QuickUpdate(o *Object, baseline uint64) bitio.Code {
	if baseline == 0 || !o.isOrdinarySince(baseline) || !o.class.table.IsSmall() {
		return 0
	}
	e.Out.Reset()
	o.class.table.WriteUpdate(&e.Out, o.row, baseline, o.Visible(layout.Simulated), nil)
	if e.Out.Len() > bitio.MaxCode {
		return 0
	}
	return bitio.NewCode(e.Out.Word(), uint(e.Out.Len()))
}
