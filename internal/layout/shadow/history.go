package shadow

import (
	"slices"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// A history is what the server keeps of a custom value beside its encoding.
type history struct {
	held    unsafe.Pointer // the value as clients decode it; nil before the first good one
	version uint64         // counts the changes
	deltas  []delta        // the latest changes, oldest first
	floor   uint64         // the deltas cover every change after this frame
}

type delta struct {
	frame uint64
	data  []byte
}

// advance records a change to the value that e has just encoded.
func (h *history) advance(s *slot, e *layout.Encoder, frame uint64) error {
	n := s.node
	next := n.Alloc()
	r := bitio.NewReader(e.Writer.Data())
	(layout.Decoder{Reader: r}).Decode(n, next)
	if r.Err() != nil {
		return layout.UnreadableError(r.Err())
	}
	if s.form == layout.FormChain {
		if err := h.link(n, next, frame); err != nil {
			return err
		}
		h.version++
	}
	h.held = next
	return nil
}

func (h *history) link(n *layout.Node, next unsafe.Pointer, frame uint64) (err error) {
	var data []byte
	follows := h.held != nil && n.Codec.HasDelta() // a stand-in has no deltas
	if follows {
		data, err = n.Codec.Delta(next, h.held)
		if err != nil {
			return err
		}
	}
	if !follows || len(data) > n.Limit {
		h.deltas, h.floor = nil, frame
		return nil
	}
	if len(h.deltas) == layout.MaxDeltas {
		h.floor = h.deltas[0].frame
		h.deltas = slices.Delete(h.deltas, 0, 1)
	}
	h.deltas = append(h.deltas, delta{frame, data})
	return nil
}

func (h *history) writeWhole(w *bitio.Writer, whole *blob) {
	w.Uvarint(h.version)
	whole.write(w, nil)
}

// writeUpdate writes the deltas after baseline or, if they are gone or no shorter,
// the whole value.
func (h *history) writeUpdate(w *bitio.Writer, whole *blob, baseline uint64) {
	count, size := 0, 0
	for _, d := range h.deltas {
		if d.frame > baseline {
			count++
			size += bitio.UvarintLen(uint64(len(d.data))) + 8*len(d.data)
		}
	}
	byDelta := baseline >= h.floor && size < whole.bits
	w.Bool(byDelta)
	if !byDelta {
		h.writeWhole(w, whole)
		return
	}
	w.Uvarint(h.version)
	w.Uvarint(uint64(count))
	for _, d := range h.deltas[len(h.deltas)-count:] {
		w.Bytes(d.data)
	}
}
