package send

import (
	"github.com/repgraph/repgraph/graph"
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
	leastCacheSize = 1 << 12
	mostBodies     = 1 << 17
	// maxCachedAge is that of the oldest baseline that a key can hold. An open has age 0.
	maxCachedAge = 1<<16 - 1
	oneEpoch     = cacheKey(1) << 56
)

// of returns a key in the epoch k.
func (k cacheKey) of(actor uint32, traits layout.Traits, age uint64) cacheKey {
	return k | cacheKey(age)<<40 | cacheKey(traits)<<32 | cacheKey(actor)
}

// A cacheTable has one entry for each slot. It grows if a frame's records push each other out.
type cacheTable[T any] struct {
	epoch   cacheKey
	entries []cacheEntry[T] // a power of two
	evicted int             // in this epoch
}

// slot keeps actors with neighbouring numbers together.
func (t *cacheTable[T]) slot(k cacheKey) *cacheEntry[T] {
	return &t.entries[int(k+k>>40*2531+k>>32&0xff*37)&(len(t.entries)-1)]
}

func (t *cacheTable[T]) put(k cacheKey, value T) {
	entry := t.slot(k)
	if entry.key >= t.epoch {
		t.evicted++
	}
	entry.key, entry.value = k, value
}

type cacheEntry[T any] struct {
	key   cacheKey
	value T
}

// forget starts another epoch, with up to so many slots.
func (t *cacheTable[T]) forget(most int) {
	if size := len(t.entries); size < most && 8*t.evicted >= size {
		t.entries = make([]cacheEntry[T], max(2*size, leastCacheSize))
	}
	t.evicted = 0
	t.epoch += oneEpoch
	if t.epoch == 0 {
		t.epoch = oneEpoch
		clear(t.entries)
	}
}

// A body is an ordinary update: one that a run can carry with no more thought. If it fits
// in a code, it is that code. Otherwise it has isLong, its size, and where its codes start
// in the cache. The zero body stands for an update that is not ordinary.
type body bitio.Code

const isLong body = 1 << 7

func longBody(size, at int) body { return body(at)<<32 | body(size)<<8 | isLong }

func (b body) size() int {
	if b&isLong != 0 {
		return int(uint32(b) >> 8)
	}
	return int(bitio.Code(b).Len())
}

// A bodyCache has the bodies for a worker's runs.
type bodyCache struct {
	cacheTable[body]
	codes []bitio.Code
}

// find returns a body if the cache has it, and otherwise zero.
func (c *bodyCache) find(actor uint32, traits layout.Traits, age uint64) body {
	key := c.epoch.of(actor, traits, age)
	if entry := c.slot(key); entry.key == key && age <= maxCachedAge {
		return entry.value
	}
	return 0
}

// bodyOf returns a body with the bits that have been written.
func (c *bodyCache) bodyOf(out *bitio.Writer) body {
	at := len(c.codes)
	c.codes = out.AppendCodes(c.codes)
	if len(c.codes) > at+1 {
		return longBody(out.Len(), at)
	}
	only := c.codes[at]
	c.codes = c.codes[:at]
	return body(only)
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
		w.bodies.forget(mostBodies)
		w.encodings.empty()
	}
}

func (c *encodingCache) empty() {
	c.bits, c.uses = c.bits[:0], c.uses[:0]
	c.forget(leastCacheSize)
}

// encodeBody returns the update of a steady channel, from its baseline, and keeps it for
// the worker's next connections.
func (w *worker) encodeBody(a graph.Actor, ch *channel) body {
	o, e := w.sender.actor(a), &w.encoder
	e.Reset()
	if o == nil || !e.OrdinaryUpdate(o, ch.traits, ch.baseline) || e.Out.Len() > w.largest {
		return 0
	}
	b := w.bodies.bodyOf(&e.Out)
	if age := w.sender.frame - ch.baseline; age <= maxCachedAge && !w.sender.disabled.Has(fastpath.EncodingCache) {
		w.bodies.put(w.bodies.epoch.of(a.Index, ch.traits, age), b)
	}
	return b
}

// encode returns an actor's update from a baseline or, with zero, its open.
func (w *worker) encode(o *store.Object, to store.Recipient, baseline uint64) encoding {
	c, age := &w.encodings, uint64(0)
	if baseline != 0 {
		age = w.sender.frame - baseline + 1
	}
	enterCost, _ := o.Costs()
	isSmallOpen := baseline == 0 && enterCost < worthCaching && o.IsBare()
	isChosen := to.Conn != store.Handle{}
	if isSmallOpen || isChosen || age > maxCachedAge || w.sender.disabled.Has(fastpath.EncodingCache) {
		return w.encodeAfresh(o, to, baseline)
	}
	if len(c.bits) > maxCachedBytes {
		c.empty()
	}
	key := c.epoch.of(o.Handle().Index, to.Traits, age)
	if entry := c.slot(key); entry.key == key {
		return entry.value
	}
	enc := w.encodeAfresh(o, to, baseline)
	if enc.size < 8*worthCaching {
		return enc
	}
	c.bits, c.uses = append(c.bits, enc.bits...), append(c.uses, enc.uses...)
	enc.bits, enc.uses = c.bits[len(c.bits)-len(enc.bits):], c.uses[len(c.uses)-len(enc.uses):]
	c.put(key, enc)
	return enc
}

// worthCaching is the size in bytes below which a record is quicker to encode than to keep.
const worthCaching = 24

func (w *worker) encodeAfresh(o *store.Object, to store.Recipient, baseline uint64) encoding {
	e := &w.encoder
	e.Reset()
	kind, news := wire.RecordOpen, true
	if baseline == 0 {
		e.Open(o, to)
	} else {
		kind, news = e.Update(o, to, baseline)
	}
	return encoding{kind, news, e.Out.Len(), e.Out.Data(), e.Uses}
}
