package shadow

import (
	"bytes"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// A blob is the encoding of one whole value, and the symbols that it depends on.
type blob struct {
	data []byte
	bits int
	uses []uint32
}

// holds reports whether b is what e has just encoded.
func (b *blob) holds(e *layout.Encoder) bool {
	return b.bits == e.Writer.Len() && bytes.Equal(b.data, e.Writer.Data())
}

// set copies what e has just encoded.
func (b *blob) set(e *layout.Encoder) {
	const small = 64
	data := e.Writer.Data()
	if cap(b.data) > 4*len(data)+small {
		b.data = nil
	}
	b.data, b.bits, b.uses = append(b.data[:0], data...), e.Writer.Len(), append(b.uses[:0], e.Uses...)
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
	text       string      // a string as last seen, which the raw copy needs kept alive
	collection *collection // in place of the blob
	history    *history    // for a codec with its own equality or deltas
}

func (t *Table) blankCell(c *cell, s *slot, frame uint64) {
	if s.form == layout.FormCollection {
		c.collection = &collection{floor: frame}
		return
	}
	t.encoder.Reset()
	t.encoder.Encode(s.node, unsafe.Add(t.layout.Zero, s.offset))
	c.set(&t.encoder)
	if codec := s.node.Codec; codec != nil && (codec.Equal.IsValid() || s.form == layout.FormChain) {
		c.history = &history{floor: frame}
	}
}

// commitCell brings a cell up to date with the field at p, and reports whether it changed.
func (t *Table) commitCell(c *cell, s *slot, p unsafe.Pointer, frame uint64) (bool, error) {
	if s.form == layout.FormCollection {
		return c.collection.commit(s.node, p, frame, &t.pending, &t.encoder)
	}
	if s.node.Kind == layout.KindString || s.node.Kind == layout.KindName {
		c.text = *(*string)(p)
	}
	e := &t.encoder
	if !c.encodeAndCompare(s.node, p, e) {
		return false, e.Err
	}
	if c.history != nil {
		if err := c.history.advance(s, e, frame); err != nil {
			return false, err
		}
	}
	c.set(e)
	return true, nil
}

// encodeAndCompare encodes the value at p with e, and reports whether it is good and new.
func (c *cell) encodeAndCompare(n *layout.Node, p unsafe.Pointer, e *layout.Encoder) bool {
	e.Reset()
	if !e.TryEncode(n, p) {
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
	same, err := n.Codec.Same(p, c.history.held)
	e.Fail(err)
	return !same && err == nil
}

func (t *Table) compareCell(c *cell, s *slot, p unsafe.Pointer) bool {
	if s.form == layout.FormCollection {
		return t.pending.compare(c.collection, s.node, p, layout.Bookmark{}, &t.encoder) == nil && t.pending.hasChanges(c.collection)
	}
	return c.encodeAndCompare(s.node, p, &t.encoder)
}

func (c *cell) equal(other *cell) bool {
	if c.collection != nil {
		return c.collection.equal(other.collection)
	}
	return c.blob.equal(&other.blob)
}
