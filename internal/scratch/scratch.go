// Package scratch gives back the room that a reused slice took at a peak.
package scratch

import "slices"

// Interval is how many frames lie between two looks at a slice. Room that is needed
// more often than that is thus made again at most once in so many frames.
const Interval = 256

// worthKeeping is the capacity up to which a frame's slice is always kept.
const worthKeeping = 1024

// Emptied returns a slice that has served a frame, emptied for the next. Now and
// then it lets go of one that the frame has mostly left unused.
func Emptied[T any](s []T, frame uint64) []T {
	if frame%Interval == 0 && cap(s) > worthKeeping && len(s) < cap(s)/4 {
		return nil
	}
	return s[:0]
}

// Fitted returns a slice, or a copy with room for a few more if it has much to spare.
func Fitted[T any](s []T) []T {
	const few, small = 16, 64
	room := len(s) + len(s)/8 + few
	if cap(s) <= max(small, room+room/2) {
		return s
	}
	return append(slices.Grow([]T(nil), room), s...)
}
