package layout

import (
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
)

// isPacked reports whether values are booleans or integers of one width, of which
// a sequence can be read many at a time.
func (n *Node) isPacked() bool { return n.Kind == KindBool || n.Kind == KindInt && !n.Scalar.Varying }

// readPacked decodes count packed values to p, and fails r if one is out of range.
func (n *Node) readPacked(r *bitio.Reader, p unsafe.Pointer, count int) {
	switch n.Size {
	case 1:
		unpack(r, &n.Scalar, unsafe.Slice((*uint8)(p), count))
	case 2:
		unpack(r, &n.Scalar, unsafe.Slice((*uint16)(p), count))
	case 4:
		unpack(r, &n.Scalar, unsafe.Slice((*uint32)(p), count))
	default:
		unpack(r, &n.Scalar, unsafe.Slice((*uint64)(p), count))
	}
}

func unpack[T uint8 | uint16 | uint32 | uint64](r *bitio.Reader, s *Scalar, dst []T) {
	width, lo := int(s.Bits), s.Lo
	perWord, mask := max(1, bitio.MaxCode/width), ^uint64(0)>>(64-width)
	var highest uint64
	for len(dst) > 0 && r.Err() == nil {
		batch := dst[:min(perWord, len(dst))]
		word := r.Bits(len(batch) * width)
		for i := range batch {
			highest = max(highest, word&mask)
			batch[i] = T(word&mask + lo)
			word >>= width & 63
		}
		dst = dst[len(batch):]
	}
	if highest > s.Span {
		r.Fail(errRange)
	}
}
