package layout

import (
	"math"
	"unsafe"
)

// RunLength is the most rows in a [Run].
const RunLength = 64

// A Run is rows of one table that are committed and encoded together, a field at
// a time. What is known of a field then stays in registers for the whole run,
// and each value is encoded while it is in hand: it takes a fraction of the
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
	Encoding
}

// An Encoding is what committing a [RunItem] found.
type Encoding struct {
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
	return len(t.slots) <= maxPlainMask
}

// HasFaults reports whether [Table.HasFault] is true of any row.
func (t *Table) HasFaults() bool { return len(t.faults) > 0 }

// HasFault reports whether a row's last commit met a bad value.
func (t *Table) HasFault(row Row) bool { return len(t.faults) > 0 && t.faults[row] != nil }

// Join adds a row to a run that has room. The row must have been committed
// before, and have no fault.
func (t *Table) Join(run *Run, row Row, v Ptr) {
	it := &run.Items[uint(run.Len)%RunLength]
	it.row, it.value = t.record(row), v.p
	it.Encoding = Encoding{Size: uint32(len(t.slots))}
	run.Len++
}

// CommitRun commits a run's rows, and encodes the visible fields that changed
// after base. Different goroutines may do so for different rows.
func (t *Table) CommitRun(run *Run, frame, base uint64, visible Mask) {
	items := run.Items[:run.Len]
	for i := range t.slots {
		s, base := &t.slots[i], base
		if !visible.Has(i) {
			base = hidden
		}
		if s.form == formPosition {
			t.commitPositions(items, s, frame, base)
			continue
		}
		var codes [RunLength]uint64
		loadCodes(&codes, items, s)
		commitCodes(items, &codes, s, frame, base)
	}
}

// hidden is the base of a field that is committed, but is no part of the update.
const hidden = math.MaxUint64

func (t *Table) commitPositions(items []RunItem, s *slot, frame, base uint64) {
	walk := t.walk
	usual := walk.begin(frame, base)
	for i := 0; i < len(items); i++ {
		if usual {
			i += walkKernel(&walk, items[i:])
			if i == len(items) {
				return
			}
		}
		it := &items[i]
		switch it.row.commitPosition(s, it.value, frame) {
		case badPosition:
			it.Unfinished = true
		case Changed | Moved:
			q := it.row.track(s)
			it.Change |= Changed | Moved
			it.X, it.Y, it.Z = walk.units(q.x), walk.units(q.y), walk.units(q.z)
		}
		if base != hidden {
			it.packPosition(s, base)
		}
	}
}

func (it *RunItem) packPosition(s *slot, base uint64) {
	stamp := it.row.stamp(s.index)
	if stamp <= base {
		it.From = max(it.From, stamp)
		return
	}
	move, same := it.row.move(s, base)
	it.Bits |= move.bits<<(it.Size&63) | 1<<(s.index&63)
	it.Size += uint32(move.n)
	if move.n == 0 {
		it.Size = unpackable
	}
	it.From = max(it.From, same.From)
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
		codes[i&(RunLength-1)] = uint64(*(*T)(unsafe.Add(items[i].value, offset)) - T(lo))
	}
}

func loadFloats[T float32 | float64](codes *[RunLength]uint64, items []RunItem, offset uintptr, lo uint64, scale float64) {
	for i := range items {
		codes[i&(RunLength-1)] = uint64(quanta(float64(*(*T)(unsafe.Add(items[i].value, offset))), scale)) - lo
	}
}

// commitCodes is the second half, and packs what it commits. Whether a field has
// changed lately is easy to predict, but not whether it has just now, so there
// is no branch on that.
func commitCodes(items []RunItem, codes *[RunLength]uint64, s *slot, frame, base uint64) {
	for i, code := range codes[:len(items)] {
		it := &items[i]
		if code > s.span {
			it.Unfinished = true
			continue
		}
		word, stamp := it.row.word(s.at), it.row.word(s.index)
		difference := (code ^ *word>>(s.shift&63)) & s.mask
		if difference == 0 && *stamp <= base {
			if base != hidden {
				it.From = max(it.From, *stamp)
			}
			continue
		}
		differs := uint64(int64(difference|-difference) >> 63) // all ones, or none
		*word ^= difference << (s.shift & 63)
		*stamp ^= (*stamp ^ frame) & differs
		it.Change |= Changed & Change(differs)
		if base != hidden {
			it.Bits |= code&s.mask<<(it.Size&63) | 1<<(s.index&63)
			it.Size += uint32(s.width)
		}
	}
}
