package layout

import "unsafe"

// RunLength is the most rows in a [Run].
const RunLength = 64

// A Run is rows of one table that are committed and encoded together, a field at
// a time. What is known of a field then stays in registers for the whole run,
// and each value is encoded while it is in hand: it takes less than half the
// time of [Table.CommitPlain] and [Table.WriteUpdate], with the same results.
type Run struct {
	Len   int
	Items [RunLength]RunItem
}

// A RunItem is one row of a [Run], and what became of it.
type RunItem struct {
	row   record
	value unsafe.Pointer

	// X, Y and Z are [Table.Position], if it moved.
	X, Y, Z float64
	// Bits and Size are its update, and From the earliest base that gives the
	// same. Size is above 56 if the update must be left to WriteUpdate.
	Bits uint64
	From uint64
	Size uint32

	Change Change
	// Unfinished says that it has a bad value, so [Table.Commit] must go on.
	Unfinished bool
}

const unpackable = 64

// TakesRuns reports whether the layout is of a position and a few numbers.
func (t *Table) TakesRuns() bool { return t.takesRuns }

func (t *Table) suitsRuns() bool {
	for i := range t.slots {
		if s := &t.slots[i]; s.load == noLoad || s.form == formScalar && s.width == 0 {
			return false
		}
	}
	return len(t.slots) <= maxPlainMask && len(t.sieve.words) == 0
}

// Join adds a row to a run that has room. It reports false, and does not, if the
// row is new or had a bad value.
func (t *Table) Join(run *Run, row Row, v Ptr) bool {
	r := t.record(row)
	if r.stamp(0) == 0 || len(t.faults) > 0 && t.faults[row] != nil {
		return false
	}
	it := &run.Items[run.Len%RunLength]
	it.row, it.value, it.Bits, it.From = r, v.p, 0, 0
	it.Size, it.Change, it.Unfinished = uint32(len(t.slots)), 0, false
	run.Len++
	return true
}

// CommitRun commits a run's rows, and encodes the visible fields that changed
// after base. Different goroutines may do so for different rows.
func (t *Table) CommitRun(run *Run, frame, base uint64, visible Mask) {
	items := run.Items[:run.Len]
	for i := range t.slots {
		s := &t.slots[i]
		if s.form == formPosition {
			t.commitPositions(items, s, frame)
			if visible.Has(i) {
				packPositions(items, s, base)
			}
			continue
		}
		var codes [RunLength]uint64
		loadCodes(&codes, items, s)
		if commitCodes(items, &codes, s, frame); visible.Has(i) {
			packCodes(items, &codes, s, base)
		}
	}
}

func (t *Table) commitPositions(items []RunItem, s *slot, frame uint64) {
	divisor, factor := s.scale, 1.0 // as in scalar.units
	if !t.wholeScale {
		divisor, factor = 1, s.node.scalar.step
	}
	for i := range items {
		it := &items[i]
		switch it.row.commitPosition(s, it.value, frame) {
		case badPosition:
			it.Unfinished = true
		case Changed | Moved:
			q := it.row.track(s)
			it.Change |= Changed | Moved
			it.X, it.Y, it.Z = float64(q.x)/divisor*factor, float64(q.y)/divisor*factor, float64(q.z)/divisor*factor
		}
	}
}

func packPositions(items []RunItem, s *slot, base uint64) {
	for i := range items {
		it := &items[i]
		stamp := it.row.stamp(s.index)
		if stamp <= base {
			it.From = max(it.From, stamp)
			continue
		}
		move, same := it.row.move(s, base)
		it.Bits |= move.bits<<(it.Size&63) | 1<<(s.index&63)
		if it.Size += uint32(move.n); move.n == 0 {
			it.Size = unpackable
		}
		it.From = max(it.From, same.From)
	}
}

// loadCodes is the first half of commitNumbers, for one field of many rows.
func loadCodes(codes *[RunLength]uint64, items []RunItem, s *slot) {
	offset, lo, scale := s.offset, s.lo, s.scale
	switch s.load {
	case load8:
		loadIntegers[uint8](codes, items, offset, lo)
	case load16:
		loadIntegers[uint16](codes, items, offset, lo)
	case load32:
		loadIntegers[uint32](codes, items, offset, lo)
	case load64:
		loadIntegers[uint64](codes, items, offset, lo)
	case loadFloat32:
		loadFloats[float32](codes, items, offset, lo, scale)
	default:
		loadFloats[float64](codes, items, offset, lo, scale)
	}
}

func loadIntegers[T uint8 | uint16 | uint32 | uint64](codes *[RunLength]uint64, items []RunItem, offset uintptr, lo uint64) {
	for i := range items {
		codes[i%RunLength] = uint64(*(*T)(unsafe.Add(items[i].value, offset)) - T(lo))
	}
}

func loadFloats[T float32 | float64](codes *[RunLength]uint64, items []RunItem, offset uintptr, lo uint64, scale float64) {
	for i := range items {
		codes[i%RunLength] = uint64(quanta(float64(*(*T)(unsafe.Add(items[i].value, offset))), scale)) - lo
	}
}

// commitCodes is the second half. Whether a field has changed is hard to
// predict, so it takes no branch on that.
func commitCodes(items []RunItem, codes *[RunLength]uint64, s *slot, frame uint64) {
	span, mask, shift, at, index := s.span, s.mask, s.shift&63, s.at, s.index
	for i := range items {
		it, code := &items[i], codes[i%RunLength]
		if code > span {
			it.Unfinished = true
			continue
		}
		word, stamp := it.row.word(at), it.row.word(index)
		difference := (code ^ *word>>shift) & mask
		stamped, change := *stamp, it.Change
		if difference != 0 {
			stamped, change = frame, change|Changed
		}
		*word ^= difference << shift
		*stamp, it.Change = stamped, change
	}
}

func packCodes(items []RunItem, codes *[RunLength]uint64, s *slot, base uint64) {
	mask, width, index, flag := s.mask, uint32(s.width), s.index, uint64(1)<<(s.index&63)
	for i := range items {
		it := &items[i]
		if stamp := it.row.stamp(index); stamp <= base {
			it.From = max(it.From, stamp)
		} else {
			it.Bits |= codes[i%RunLength]&mask<<(it.Size&63) | flag
			it.Size += width
		}
	}
}
