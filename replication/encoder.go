package replication

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// An encoder writes the bodies of records, from the shadow alone.
type encoder struct {
	out  bitio.Writer
	uses []uint32 // the symbols that the client must have first
}

func (e *encoder) reset() {
	e.out.Reset()
	e.uses = e.uses[:0]
}

// open writes an actor's whole state, as a connection with those traits sees it.
func (e *encoder) open(o *object, traits layout.Traits, frame graph.Frame) {
	e.out.Bool(traits&layout.Owner != 0)
	if traits&layout.Owner != 0 {
		e.out.Bool(traits&layout.Autonomous != 0)
	}
	if traits&layout.Autonomous != 0 {
		e.out.Bool(traits&possessing != 0)
	}
	e.whole(o, traits)
	x := o.extras
	extended := x != nil && (x.teleportedAt != 0 || x.newest != nil)
	if e.out.Bool(extended); extended {
		e.extension(o, traits, 0, frame)
	}
}

// whole writes the identity and the state of one actor or subobject.
func (e *encoder) whole(o *object, traits layout.Traits) {
	st, visible := o.store, o.visible(traits|layout.Initial)
	e.out.Uvarint(uint64(st.number))
	layout.WriteID(&e.out, o.id)
	isPlaced := o.extras != nil && o.extras.placed != nil
	e.out.Bool(isPlaced)
	if !isPlaced {
		st.table.WriteOpen(&e.out, o.row, st.defaults, visible, &e.uses)
		return
	}
	p := o.extras.placed
	p.key.write(&e.out)
	relative := traits&hasLevelData != 0 && p.isSound
	e.out.Bool(relative)
	if relative {
		e.out.Bits(uint64(p.checksum), checksumBits)
		st.table.WritePlacedOpen(&e.out, o.row, p.baseline, visible, &e.uses)
	} else {
		st.table.WriteFullOpen(&e.out, o.row, visible, &e.uses)
	}
}

// update writes what changed in an actor after frame base, and returns the kind
// of record that this makes. It reports false if there is nothing to send.
func (e *encoder) update(o *object, traits layout.Traits, base, frame graph.Frame) (recordKind, bool) {
	_, changed := o.store.table.WriteUpdate(&e.out, o.row, base, o.visible(traits), &e.uses)
	if o.extras != nil && o.extras.extendedAt > base {
		plain := e.out.Len()
		if e.extension(o, traits, base, frame) {
			return recordExtended, true
		}
		e.out.Truncate(plain)
	}
	return recordUpdate, changed
}

// The steps of an extension's list of subobjects.
const (
	subobjectsEnd = iota
	subobjectOpen
	subobjectUpdate
	subobjectRemove

	subobjectStepBits = 2
)

// extension writes an actor's last teleport and its subobjects' news after
// frame base, and reports whether there was any. With base 0, that is all of them.
func (e *encoder) extension(o *object, traits layout.Traits, base, frame graph.Frame) bool {
	x, start := o.extras, e.out.Len()
	if e.out.Bool(x.teleportedAt > base); x.teleportedAt > base {
		e.out.Uvarint(frame - x.teleportedAt)
	}
	for i := len(x.removals) - 1; base != 0 && i >= 0 && x.removals[i].frame > base; i-- {
		if x.removals[i].condition.Admits(traits | layout.Initial) {
			e.out.Bits(subobjectRemove, subobjectStepBits)
			layout.WriteID(&e.out, x.removals[i].id)
		}
	}
	for sub := x.newest; sub != nil && sub.extras.part.changedAt > base; sub = sub.extras.part.older {
		e.subobject(sub, traits, base)
	}
	e.out.Bits(subobjectsEnd, subobjectStepBits)
	return e.out.Len() > start+1+subobjectStepBits
}

func (e *encoder) subobject(o *object, traits layout.Traits, base graph.Frame) {
	p := o.extras.part
	switch condition := p.effectiveCondition(); {
	case p.addedAt > base && condition.Admits(traits|layout.Initial):
		e.out.Bits(subobjectOpen, subobjectStepBits)
		if e.out.Bool(p.parent != p.root); p.parent != p.root {
			layout.WriteID(&e.out, p.parent.id)
		}
		e.whole(o, traits)
	case p.addedAt <= base && condition.Admits(traits) && o.store.table.ChangedSince(o.row, base, o.visible(traits)):
		e.out.Bits(subobjectUpdate, subobjectStepBits)
		e.out.Uvarint(uint64(o.store.number))
		layout.WriteID(&e.out, o.id)
		o.store.table.WriteUpdate(&e.out, o.row, base, o.visible(traits), &e.uses)
	}
}

// An encoding is the body of one record. It lasts until the cache is next used.
type encoding struct {
	kind recordKind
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
	frame   graph.Frame
	encoder encoder
}

const cacheBits = 11

type cacheEntry struct {
	key             cacheKey
	bitsAt, size    uint32
	usesAt, usesEnd uint32
	kind            recordKind
	any             bool
}

type cacheKey struct {
	epoch  uint64
	base   graph.Frame // 0 for an open
	index  uint32
	traits layout.Traits
}

func (c *encodingCache) get(o *object, traits layout.Traits, base, frame graph.Frame) encoding {
	const maxBytes = 4 << 20
	if e := &c.encoder; base == 0 && o.extras == nil && o.store.table.IsSmall() { // quicker than a look in the cache
		e.reset()
		e.open(o, traits, frame)
		return encoding{kind: recordOpen, any: true, size: e.out.Len(), bits: e.out.Data(), uses: e.uses}
	}
	if frame != c.frame || len(c.bits) > maxBytes {
		c.frame, c.bits, c.uses = frame, c.bits[:0], c.uses[:0]
		c.epoch++
	}
	key := cacheKey{c.epoch, base, o.actor.Index, traits}
	entry := &c.entries[(key.index+uint32(base)*0x3c6ef372+uint32(traits)<<24)*0x9e3779b1>>(32-cacheBits)]
	if entry.key != key {
		e := &c.encoder
		e.reset()
		*entry = cacheEntry{key: key, kind: recordOpen, any: true, bitsAt: uint32(len(c.bits)), usesAt: uint32(len(c.uses))}
		if base == 0 {
			e.open(o, traits, frame)
		} else {
			entry.kind, entry.any = e.update(o, traits, base, frame)
		}
		c.bits, c.uses = append(c.bits, e.out.Data()...), append(c.uses, e.uses...)
		entry.size, entry.usesEnd = uint32(e.out.Len()), uint32(len(c.uses))
	}
	return encoding{entry.kind, entry.any, int(entry.size), c.bits[entry.bitsAt:], c.uses[entry.usesAt:entry.usesEnd]}
}
