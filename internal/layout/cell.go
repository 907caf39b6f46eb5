package layout

import (
	"bytes"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
)

// A blob is the encoding of one whole value, and the symbols that it depends on.
type blob struct {
	data []byte
	bits int
	uses []uint32
}

// holds reports whether b is what e has just encoded.
func (b *blob) holds(e *encoder) bool { return b.bits == e.w.Len() && bytes.Equal(b.data, e.w.Data()) }

// set copies what e has just encoded.
func (b *blob) set(e *encoder) {
	const small = 64
	data := e.w.Data()
	if cap(b.data) > 4*len(data)+small {
		b.data = nil
	}
	b.data, b.bits, b.uses = append(b.data[:0], data...), e.w.Len(), append(b.uses[:0], e.uses...)
}

func (b *blob) equal(other *blob) bool {
	return b.bits == other.bits && bytes.Equal(b.data, other.data)
}

func (b *blob) write(w *bitio.Writer, uses *[]uint32) {
	w.Append(b.data, b.bits)
	if uses != nil && len(b.uses) > 0 {
		*uses = append(*uses, b.uses...)
	}
}

// A cell is the shadow of a field that has no fixed size.
type cell struct {
	blob
	text       string      // a string as last seen, which the sieve needs kept alive
	collection *collection // in place of the blob
	history    *history    // for a codec with its own equality or deltas
}

func (t *Table) blankCell(c *cell, s *slot, frame uint64) {
	if s.form == formCollection {
		c.collection = &collection{floor: frame}
		return
	}
	t.encoder.reset()
	t.encoder.encode(s.node, unsafe.Add(t.layout.zero, s.offset))
	c.set(&t.encoder)
	if codec := s.node.codec; codec != nil && (codec.equal.IsValid() || s.form == formChain) {
		c.history = &history{floor: frame}
	}
}

// commitCell brings a cell up to date with the field at p, and reports whether it changed.
func (t *Table) commitCell(c *cell, s *slot, p unsafe.Pointer, frame uint64) (bool, error) {
	if s.form == formCollection {
		return c.collection.commit(s.node, p, frame, &t.stage, &t.encoder)
	}
	if s.node.kind == KindString || s.node.kind == KindName {
		c.text = *(*string)(p)
	}
	e := &t.encoder
	if !c.differs(s.node, p, e) {
		return false, e.err
	}
	if c.history != nil {
		if err := c.history.advance(s, e, frame); err != nil {
			return false, err
		}
	}
	c.set(e)
	return true, nil
}

// differs encodes the value at p with e, and reports whether it is good and new.
func (c *cell) differs(n *node, p unsafe.Pointer, e *encoder) bool {
	e.reset()
	if !e.encodeOK(n, p) {
		return false
	}
	switch h := c.history; {
	case h == nil:
		return !c.holds(e)
	case h.held == nil:
		return true
	case c.holds(e):
		return false
	}
	same, err := n.codec.same(p, c.history.held)
	e.fail(err)
	return !same && err == nil
}

func (t *Table) cellDiffers(c *cell, s *slot, p unsafe.Pointer) bool {
	if s.form == formCollection {
		return t.stage.compare(c.collection, s.node, p, bookmark{}, &t.encoder) == nil && t.stage.changes(c.collection)
	}
	return c.differs(s.node, p, &t.encoder)
}

func (c *cell) equal(other *cell) bool {
	if c.collection != nil {
		return c.collection.equal(other.collection)
	}
	return c.blob.equal(&other.blob)
}
