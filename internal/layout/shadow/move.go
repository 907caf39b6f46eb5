package shadow

import (
	"math/bits"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// This file encodes moves. A move has enough low bits of each number to cover the farthest
// that it can have gone in some frames: those from the baseline to its stamp.

// widthFor returns the fewest low bits that cover a distance in either direction.
func widthFor(distance uint64) uint { return uint(bits.Len64(2*distance | 1)) }

func lowBits(number int64, width uint) uint64 { return uint64(number) & (1<<(width&63) - 1) }

// widthCode returns the code of the narrowest [layout.LowWidth] that will do, or [layout.WholeCode].
func (b *speedBound) widthCode(frames uint64) uint {
	const byWidth = 0x7766655432100000 // a digit for each
	if !b.covers(frames) {
		return layout.WholeCode
	}
	return uint(uint64(byWidth) >> (4 * min(widthFor(b.speed.over(frames)), 15) & 63) & 7)
}

// heightCode returns the code of the narrowest [layout.HeightWidth] that will do, and that width.
func (t *track) heightCode(frames uint64, width uint) (code, heightWidth uint) {
	switch climb := t.height.over(frames); {
	case climb == 0:
		return 3, 0
	case climb>>((width-4)&63) == 0:
		return 2, width - 3
	case climb>>((width-3)&63) == 0:
		return 1, width - 2
	}
	return 0, width
}

// encodeMoves sets each item's code to the move of a motion field. That is zero if the field
// must go whole, or has not changed since baseline.
func (t *Table) encodeMoves(s *slot, items []Item, baseline uint64) {
	if s.form == layout.FormRotation {
		encodeRotations(s, items, baseline)
	} else {
		encodePoints(s, items, baseline, t.height)
	}
}

func encodePoints(s *slot, items []Item, baseline uint64, height layout.Height) {
	for i := range items {
		it := &items[i]
		track, frames := it.row.track(s), it.row.stamp(s.index)-baseline
		code := track.widthCode(frames)
		width := layout.LowWidth(code)
		if width == 0 || width >= uint(s.width) {
			it.code = 0
			continue
		}
		x, y, z, w := it.row.point(s)
		var rest uint64 // the axes after x
		size := layout.WidthCodeBits + uint(s.axes)*width
		switch s.axes {
		case 3:
			heightCode, heightWidth := track.heightCode(frames, width)
			if height == layout.HeightY {
				rest = lowBits(y, heightWidth) | lowBits(z, width)<<(heightWidth&63)
			} else {
				rest = lowBits(y, width) | lowBits(z, heightWidth)<<(width&63)
			}
			low := (lowBits(x, width)|rest<<(width&63))<<layout.HeightCodeBits | uint64(heightCode)
			it.code = uint64(bitio.NewCode(low<<layout.WidthCodeBits|uint64(code), size+layout.HeightCodeBits+heightWidth-width))
			continue
		case 4:
			rest = lowBits(y, width) | (lowBits(z, width)|lowBits(w, width)<<width)<<width
		default:
			rest = lowBits(y, width)
		}
		it.code = uint64(bitio.NewCode((lowBits(x, width)|rest<<width)<<layout.WidthCodeBits|uint64(code), size))
	}
}

func encodeRotations(s *slot, items []Item, baseline uint64) {
	f := &s.field.Rotation
	for i := range items {
		it := &items[i]
		bound, frames := it.row.rotation(s), it.row.stamp(s.index)-baseline
		code, span := 0, 2*bound.speed.over(frames)
		for code < len(f.Widths) && span>>(f.Widths[code]&63) != 0 {
			code++
		}
		if code >= len(f.Widths) || !bound.covers(frames) {
			it.code = 0
			continue
		}
		width, numbers := uint(f.Widths[code]), int64(it.row.code(s))
		low, size := lowBits(numbers, width), width
		if f.Numbers == 3 {
			x, each := numbers>>(f.Skip&63), f.Bits&63
			low, size = lowBits(x, width)|(lowBits(x>>each, width)|lowBits(x>>each>>each, width)<<(width&63))<<(width&63), 3*width
		}
		it.code = uint64(bitio.NewCode(uint64(code)|low<<(f.CodeBits&63), uint(f.CodeBits)+size))
	}
}

// EncodeUsual is a fast path for [Table.WriteUpdate], for items that have just been committed.
// Where an item's update from baseline is a move of each usual field, and fits in one code, that
// is its Update. It is the same for every audience that the layout's own conditions make.
func (t *Table) EncodeUsual(items []Item, baseline uint64) {
	for i := range items {
		it := &items[i]
		it.Update = 0
		if t.hasUsualUpdates && it.row.stamp(t.restStampAt) <= baseline {
			it.Update = bitio.NewCode(1, 1)
		}
	}
	for _, s := range t.motionSlots {
		t.encodeMoves(s, items, baseline)
		for i := range items {
			it, move := &items[i], bitio.Code(items[i].code)
			if it.Update == 0 || move == 0 || it.Update.Len()+move.Len() > bitio.MaxCode {
				it.Update = 0
			} else {
				it.Update = it.Update.Then(move)
			}
		}
	}
}
