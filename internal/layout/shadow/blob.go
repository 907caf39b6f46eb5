package shadow

import (
	"bytes"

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
	b.copy(&blob{e.Writer.Data(), e.Writer.Len(), e.Uses}, nil)
}

// copy takes another's value, and keeps its bytes in some room if they fit there.
func (b *blob) copy(from *blob, room []byte) {
	const small = 64
	if len(from.data) <= len(room) || cap(b.data) > 4*len(from.data)+small {
		b.data = room
	}
	b.data, b.bits, b.uses = append(b.data[:0], from.data...), from.bits, append(b.uses[:0], from.uses...)
}

func (b *blob) equal(other *blob) bool {
	return b.bits == other.bits && bytes.Equal(b.data, other.data)
}

func (b *blob) write(w *bitio.Writer, uses *[]uint32) {
	w.Append(b.data, b.bits)
	b.noteUses(uses)
}

func (b *blob) noteUses(uses *[]uint32) {
	if uses != nil && len(b.uses) > 0 {
		*uses = append(*uses, b.uses...)
	}
}
