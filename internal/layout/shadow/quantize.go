package shadow

import (
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
)

// quantize gives each item the code of a scalar or a rotation. One whose value is bad gets
// the code that its row has. The common kinds have loops of their own, which make no call.
func (s *slot) quantize(items []Item) {
	scalar, kind := &s.node.Scalar, s.node.Kind
	isInteger := (kind == layout.KindInt || kind == layout.KindBool) && !scalar.OverflowsInt
	switch {
	case isInteger && s.node.Size == 1:
		quantizeIntegers[uint8](s, items)
	case isInteger && s.node.Size == 2:
		quantizeIntegers[uint16](s, items)
	case isInteger && s.node.Size == 4:
		quantizeIntegers[uint32](s, items)
	case kind == layout.KindStepped:
		quantizeFloats(s, items, scalar.Lo, scalar.Span)
	case kind == layout.KindAngle && !scalar.IsFineAngle():
		const wholeTurns = 1<<64 - layout.MaxQuanta // so the mask wraps the angle
		quantizeFloats(s, items, wholeTurns, 2*layout.MaxQuanta)
	default:
		for i := range items {
			code, ok := scalar.Quantize(unsafe.Add(items[i].value, s.offset))
			items[i].take(s, code, ok)
		}
	}
}

func (it *Item) take(s *slot, code uint64, ok bool) {
	it.code = code
	if !ok {
		it.code, it.Change = it.row.code(s), it.Change|badValue
	}
}

// quantizeIntegers subtracts in the field's own width, which makes its sign irrelevant.
func quantizeIntegers[T uint8 | uint16 | uint32](s *slot, items []Item) {
	offset, lo, span := s.offset, T(s.node.Scalar.Lo), s.node.Scalar.Span
	for i := range items {
		code := uint64(*(*T)(unsafe.Add(items[i].value, offset)) - lo)
		items[i].take(s, code, code <= span)
	}
}

func quantizeFloats(s *slot, items []Item, lo, span uint64) {
	offset, wide, scale, mask := s.offset, s.node.Scalar.Wide(), s.node.Scalar.Scale, s.mask
	for i := range items {
		code := uint64(layout.Quanta(layout.LoadFloat(unsafe.Add(items[i].value, offset), 0, wide), scale)) - lo
		items[i].take(s, code&mask, code <= span)
	}
}
