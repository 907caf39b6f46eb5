package send

import (
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A worker keeps what it encodes for the rest of the frame, since its next connections
// are neighbours and likely to need the same. What it sends never depends on what it kept.

// A cacheKey names an actor's record for one audience, from a baseline of one age. It
// also holds the cache's epoch, so that to forget all is to start another.
type cacheKey uint64

const (
	cacheSize = 1 << 12
	// maxCachedAge is that of the oldest baseline that a key can hold. An open has age 0.
	maxCachedAge = 1<<16 - 1
	oneEpoch     = cacheKey(1) << 56
)

func (epoch cacheKey) of(actor uint32, traits layout.Traits, age uint64) cacheKey {
	return epoch | cacheKey(age)<<40 | cacheKey(traits)<<32 | cacheKey(actor)
}

// slot keeps actors with neighbouring numbers together.
func (k cacheKey) slot() cacheKey { return (k + k>>32*0x9e3779b1>>12) % cacheSize }

// A cacheTable has one entry for each slot.
type cacheTable[T any] struct {
	epoch   cacheKey
	entries *[cacheSize]cacheEntry[T]
}

type cacheEntry[T any] struct {
	key   cacheKey
	value T
}

func (t *cacheTable[T]) forget() {
	if t.entries == nil {
		t.entries = new([cacheSize]cacheEntry[T])
	}
	t.epoch += oneEpoch
	if t.epoch == 0 {
		t.epoch = oneEpoch
		clear(t.entries[:])
	}
}

// A body is an ordinary update, cut into codes: one that a run can carry with no more
// thought. The zero body stands for any other.
type body struct {
	at          uint32 // among its cache's codes
	codes, bits uint16
}

// codeBits leaves room in a code for a short gap.
const codeBits = bitio.MaxCode - wire.ShortGapBits

// A bodyCache has the bodies for a worker's runs.
type bodyCache struct {
	cacheTable[body]
	codes []bitio.Code
}

// An encoding is the body of any one record. It lasts until its worker next encodes.
type encoding struct {
	kind wire.RecordKind
	any  bool // whether there is anything to send
	size int  // in bits
	bits []byte
	uses []uint32
}

// An encodingCache has those of the records that go one by one.
type encodingCache struct {
	cacheTable[encoding]
	bits []byte
	uses []uint32
}

const maxCachedBytes = 4 << 20

// beginCaches empties what is of another frame, or has grown large. No run may be waiting.
func (w *worker) beginCaches() {
	if w.cachedIn != w.sender.frame || 8*len(w.bodies.codes) > maxCachedBytes {
		w.cachedIn, w.bodies.codes = w.sender.frame, w.bodies.codes[:0]
		w.bodies.forget()
		w.encodings.empty()
	}
}

func (c *encodingCache) empty() {
	c.bits, c.uses = c.bits[:0], c.uses[:0]
	c.forget()
}

// encodeBody returns an actor's update from a baseline, if that is ordinary.
func (w *worker) encodeBody(o *store.Object, traits layout.Traits, baseline uint64) body {
	e, cache := &w.encoder, &w.bodies
	e.Reset()
	if o == nil || !e.OrdinaryUpdate(o, traits, baseline) || e.Out.Len() > w.largest {
		return body{}
	}
	at := len(cache.codes)
	cache.codes = e.Out.AppendCodes(cache.codes, codeBits)
	return body{uint32(at), uint16(len(cache.codes) - at), uint16(e.Out.Len())}
}

// encode returns an actor's update from a baseline or, with zero, its open.
func (w *worker) encode(o *store.Object, traits layout.Traits, baseline uint64) encoding {
	c, age := &w.encodings, uint64(0)
	if baseline != 0 {
		age = w.sender.frame - baseline + 1
	}
	if age > maxCachedAge || w.sender.disabled.Has(fastpath.EncodingCache) {
		return w.encodeAfresh(o, traits, baseline)
	}
	if len(c.bits) > maxCachedBytes {
		c.empty()
	}
	key := c.epoch.of(o.Handle().Index, traits, age)
	entry := &c.entries[key.slot()]
	if entry.key == key {
		return entry.value
	}
	enc := w.encodeAfresh(o, traits, baseline)
	if enc.size < 8*worthCaching {
		return enc
	}
	c.bits, c.uses = append(c.bits, enc.bits...), append(c.uses, enc.uses...)
	enc.bits, enc.uses = c.bits[len(c.bits)-len(enc.bits):], c.uses[len(c.uses)-len(enc.uses):]
	*entry = cacheEntry[encoding]{key, enc}
	return enc
}

// worthCaching is the size in bytes below which a record is quicker to encode than to keep.
const worthCaching = 24

func (w *worker) encodeAfresh(o *store.Object, traits layout.Traits, baseline uint64) encoding {
	e := &w.encoder
	e.Reset()
	kind, news := wire.RecordOpen, true
	if baseline == 0 {
		e.Open(o, traits)
	} else {
		kind, news = e.Update(o, traits, baseline)
	}
	return encoding{kind, news, e.Out.Len(), e.Out.Data(), e.Uses}
}
