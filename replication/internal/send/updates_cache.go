package send

import (
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// An encoding is the body of one record. It lasts until its worker next encodes.
type encoding struct {
	kind wire.RecordKind
	any  bool // whether there is anything to send
	size int  // in bits
	bits []byte
	uses []uint32
}

// An encodingCache keeps a worker's recent encodings for the rest of the frame,
// since its next connections are neighbours and likely to need the same. What it
// returns never depends on what it holds.
type encodingCache struct {
	entries [1 << cacheBits]cacheEntry
	bits    []byte
	uses    []uint32
	epoch   uint64
	frame   uint64
	encoder store.Encoder
}

const cacheBits = 11

type cacheEntry struct {
	key             cacheKey
	bitsAt, size    uint32
	usesAt, usesEnd uint32
	kind            wire.RecordKind
	any             bool
}

type cacheKey struct {
	epoch    uint64
	baseline uint64 // 0 for an open
	index    uint32
	traits   layout.Traits
}

// encode returns an actor's update from a baseline or, with zero, its open.
func (w *worker) encode(o *store.Object, traits layout.Traits, baseline uint64) encoding {
	table, _ := o.Shadow()
	quickerAfresh := baseline == 0 && o.IsBare() && table.IsSmall()
	if quickerAfresh || w.sender.disabled.Has(fastpath.EncodingCache) {
		return encodeAfresh(&w.cache.encoder, o, traits, baseline)
	}
	return w.cache.get(o, traits, baseline, w.sender.frame)
}

func encodeAfresh(e *store.Encoder, o *store.Object, traits layout.Traits, baseline uint64) encoding {
	e.Reset()
	kind, news := wire.RecordOpen, true
	if baseline == 0 {
		e.Open(o, traits)
	} else {
		kind, news = e.Update(o, traits, baseline)
	}
	return encoding{kind, news, e.Out.Len(), e.Out.Data(), e.Uses}
}

func (c *encodingCache) get(o *store.Object, traits layout.Traits, baseline, frame uint64) encoding {
	const maxBytes = 4 << 20
	if frame != c.frame || len(c.bits) > maxBytes {
		c.frame, c.bits, c.uses = frame, c.bits[:0], c.uses[:0]
		c.epoch++
	}
	key := cacheKey{c.epoch, baseline, o.Handle().Index, traits}
	entry := &c.entries[(key.index+uint32(baseline)*0x3c6ef372+uint32(traits)<<24)*0x9e3779b1>>(32-cacheBits)]
	if entry.key != key {
		enc := encodeAfresh(&c.encoder, o, traits, baseline)
		*entry = cacheEntry{key: key, kind: enc.kind, any: enc.any, size: uint32(enc.size), bitsAt: uint32(len(c.bits)), usesAt: uint32(len(c.uses))}
		c.bits, c.uses = append(c.bits, enc.bits...), append(c.uses, enc.uses...)
		entry.usesEnd = uint32(len(c.uses))
	}
	return encoding{entry.kind, entry.any, int(entry.size), c.bits[entry.bitsAt:], c.uses[entry.usesAt:entry.usesEnd]}
}
