package shadow

import (
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
)

// A cell is the shadow of a field that has no fixed size.
type cell struct {
	raw        rawValues   // as last seen, if its slot has a shallow part
	collection *collection // in place of the blob
	blob
	history *history     // for a codec with its own equality or deltas
	array   *arrayStamps // for an array that has changed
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

// isUntouched reports whether the field at p is sure to be as it was at its last good
// commit. It only reads, and runs none of the game's code.
func (c *cell) isUntouched(s *slot, p unsafe.Pointer) bool {
	if s.shallow != nil {
		return c.raw.holds(s, p)
	}
	list, isList := s.node.Dict.(layout.KeyedDictionary)
	return isList && c.collection != nil && list.IsUnedited(p, c.collection.seen)
}

// commitCell brings a cell up to date with the field at p, and reports whether it changed.
func (t *Table) commitCell(row Row, s *slot, p unsafe.Pointer, frame uint64) (changed bool, err error) {
	c := t.cell(row, s)
	if s.form == layout.FormCollection {
		changed, err = c.collection.commit(s.node, p, t.trusted(c), frame, &t.pending, &t.encoder)
	} else {
		changed, err = t.commitBlob(c, s, p, frame)
	}
	if err != nil || s.shallow == nil {
		return changed, err
	}
	if changed && s.form == layout.FormArray {
		c.stampElements(s.node, p, t.data(row).stamp(s.index), frame, &t.encoder, &t.pending.key)
	}
	c.raw.set(s, p)
	return changed, nil
}

// resizing returns Resized, unless the cell's last change was just like those before.
func (c *cell) resizing() Change {
	if c.collection != nil && c.collection.churn.isSteady() {
		return 0
	}
	return Resized
}

// trusted returns what spares a commit from looking at all of a collection.
func (t *Table) trusted(c *cell) lastSeen {
	if !t.skipsUntouched {
		return lastSeen{bookmark: c.collection.seen}
	}
	return lastSeen{c.collection.seen, c.raw}
}

func (t *Table) commitBlob(c *cell, s *slot, p unsafe.Pointer, frame uint64) (changed bool, err error) {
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
		return t.pending.compare(c.collection, s.node, p, lastSeen{}, &t.encoder) == nil && t.pending.hasChanges(c.collection)
	}
	return c.encodeAndCompare(s.node, p, &t.encoder)
}

func (c *cell) equal(other *cell) bool {
	if c.collection != nil {
		return c.collection.equal(other.collection)
	}
	return c.blob.equal(&other.blob)
}
