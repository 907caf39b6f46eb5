package shadow

import (
	"bytes"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// arrayStamps let an update carry only those elements of a fixed array that have changed.
// It takes their bits from the encoding of the whole.
type arrayStamps struct {
	stamps []uint64
	sizes  []uint32 // in bits
	floor  uint64   // they cover every change after this frame
}

// stampElements compares the array at p with the cell's raw copy, which is of frame last.
// It overwrites e and scratch.
func (c *cell) stampElements(n *layout.Node, p unsafe.Pointer, last, frame uint64, e *layout.Encoder, scratch *blob) {
	if c.raw.count == 0 { // it is the first good value
		return
	}
	isNew := c.array == nil
	if isNew {
		c.array = &arrayStamps{make([]uint64, n.Length), make([]uint32, n.Length), last}
	}
	for i := range n.Length {
		element, old := n.Elem.Index(p, i), n.Elem.Index(c.raw.first, i)
		touched := !bytes.Equal(memory(element, n.Elem, 1), memory(old, n.Elem, 1))
		if touched || isNew {
			e.Reset()
			e.Encode(n.Elem, element)
			c.array.sizes[i] = uint32(e.Writer.Len())
		}
		if touched && encodesOtherwise(n.Elem, old, e, scratch) {
			c.array.stamps[i] = frame
		}
	}
}

// encodesOtherwise reports whether the value at old has other bits than the one that e has
// just encoded, whose memory differs. That of a float or a string can differ to no effect.
func encodesOtherwise(n *layout.Node, old unsafe.Pointer, e *layout.Encoder, scratch *blob) bool {
	if n.Kind == layout.KindInt || n.Kind == layout.KindBool {
		return true
	}
	scratch.set(e)
	e.Reset()
	return !e.TryEncode(n, old) || !scratch.holds(e)
}

// writeArray writes the elements that changed after baseline or, if that is no shorter, the whole.
func (c *cell) writeArray(w *bitio.Writer, n *layout.Node, baseline uint64, uses *[]uint32) {
	byElement := c.array != nil && baseline >= c.array.floor && c.array.sizeAfter(baseline, n.IndexBits()) < c.bits
	w.Bool(byElement)
	if !byElement {
		c.write(w, uses)
		return
	}
	var whole bitio.Reader
	whole.Reset(c.data)
	for i, stamp := range c.array.stamps {
		size := int(c.array.sizes[i])
		if stamp <= baseline {
			whole.Skip(size)
			continue
		}
		w.Bits(uint64(i)<<1|1, n.IndexBits()+1)
		for ; size > 0; size -= 64 {
			w.Bits(whole.Bits(min(size, 64)), min(size, 64))
		}
	}
	w.Bool(false)
	c.noteUses(uses)
}

func (a *arrayStamps) sizeAfter(baseline uint64, indexBits int) int {
	size := 1
	for i, stamp := range a.stamps {
		if stamp > baseline {
			size += 1 + indexBits + int(a.sizes[i])
		}
	}
	return size
}
