package shadow

import (
	"math"
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
)

// BatchSize is the most rows in a [Batch].
const BatchSize = 64

// A Batch is rows of one table that are committed and encoded together, a field at
// a time. What is known of a field then stays in registers for the whole batch,
// and each value is encoded while it is in hand: it takes a fraction of the
// time of [Table.CommitNumeric] and [Table.WriteUpdate], with the same results.
type Batch struct {
	Len   int
	Items [BatchSize]BatchItem
}

// A BatchItem is one row of a [Batch], and what became of it.
type BatchItem struct {
	row   rowData
	value unsafe.Pointer

	// X, Y and Z are [Table.Position], if it moved.
	X, Y, Z float64
	Encoding
}

// An Encoding is what committing a [BatchItem] found.
type Encoding struct {
	// Bits and Size are its update, and From the earliest baseline that gives the
	// same. Size is above 56 if the update must be left to WriteUpdate.
	Bits uint64
	From uint64
	Size uint32

	Change Change
	// Unfinished says that it has a bad value, so [Table.Commit] must go on.
	Unfinished bool
}

const unpackable = 64

// CanBatch reports whether the layout is of a position and a few numbers.
func (t *Table) CanBatch() bool { return t.canBatch }

func (t *Table) suitsBatches() bool {
	for i := range t.slots {
		if s := &t.slots[i]; s.load == noLoad || s.form == layout.FormScalar && s.width == 0 {
			return false
		}
	}
	return len(t.slots) <= layout.MaxDenseMask
}

// HasFaults reports whether [Table.HasFault] is true of any row.
func (t *Table) HasFaults() bool { return len(t.faults) > 0 }

// HasFault reports whether a row's last commit met a bad value.
func (t *Table) HasFault(row Row) bool { return len(t.faults) > 0 && t.faults[row] != nil }

// AddToBatch adds a row to a batch that has room. The row must have been committed
// before, and have no fault.
func (t *Table) AddToBatch(batch *Batch, row Row, v layout.Ptr) {
	it := &batch.Items[uint(batch.Len)%BatchSize]
	it.row, it.value = t.data(row), v.Addr()
	it.Encoding = Encoding{Size: uint32(len(t.slots))}
	batch.Len++
}

// CommitBatch commits a batch's rows, and encodes the visible fields that changed
// after baseline. Different goroutines may do so for different rows.
func (t *Table) CommitBatch(batch *Batch, frame, baseline uint64, visible layout.Mask) {
	items := batch.Items[:batch.Len]
	for i := range t.slots {
		s, baseline := &t.slots[i], baseline
		if !visible.Has(i) {
			baseline = hidden
		}
		if s.form == layout.FormPosition {
			t.commitPositions(items, s, frame, baseline)
			continue
		}
		var codes [BatchSize]uint64
		loadCodes(&codes, items, s)
		commitCodes(items, &codes, s, frame, baseline)
	}
}

// hidden is the baseline of a field that is committed, but is no part of the update.
const hidden = math.MaxUint64

func (t *Table) commitPositions(items []BatchItem, s *slot, frame, baseline uint64) {
	moves := t.moves
	usual := t.useKernels && moves.begin(frame, baseline)
	for i := 0; i < len(items); i++ {
		if usual {
			i += movesKernel(&moves, items[i:])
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
			it.X, it.Y, it.Z = moves.units(q.X), moves.units(q.Y), moves.units(q.Z)
		}
		if baseline != hidden {
			it.packPosition(s, baseline)
		}
	}
}

func (it *BatchItem) packPosition(s *slot, baseline uint64) {
	stamp := it.row.stamp(s.index)
	if stamp <= baseline {
		it.From = max(it.From, stamp)
		return
	}
	move, same := it.row.move(s, baseline)
	it.Bits |= move.bits<<(it.Size&63) | 1<<(s.index&63)
	it.Size += uint32(move.n)
	if move.n == 0 {
		it.Size = unpackable
	}
	it.From = max(it.From, same.From)
}

// loadCodes is the first half of commitNumbers, for one field of many rows.
func loadCodes(codes *[BatchSize]uint64, items []BatchItem, s *slot) {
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

func loadIntegers[T uint8 | uint16 | uint32 | uint64](codes *[BatchSize]uint64, items []BatchItem, offset uintptr, lo uint64) {
	for i := range items {
		codes[i&(BatchSize-1)] = uint64(*(*T)(unsafe.Add(items[i].value, offset)) - T(lo))
	}
}

func loadFloats[T float32 | float64](codes *[BatchSize]uint64, items []BatchItem, offset uintptr, lo uint64, scale float64) {
	for i := range items {
		codes[i&(BatchSize-1)] = uint64(layout.Quanta(float64(*(*T)(unsafe.Add(items[i].value, offset))), scale)) - lo
	}
}

// commitCodes is the second half, and packs what it commits. Whether a field has
// changed lately is easy to predict, but not whether it has just now, so there
// is no branch on that.
func commitCodes(items []BatchItem, codes *[BatchSize]uint64, s *slot, frame, baseline uint64) {
	for i, code := range codes[:len(items)] {
		it := &items[i]
		if code > s.span {
			it.Unfinished = true
			continue
		}
		word, stamp := it.row.word(s.at), it.row.word(s.index)
		difference := (code ^ *word>>(s.shift&63)) & s.mask
		if difference == 0 && *stamp <= baseline {
			if baseline != hidden {
				it.From = max(it.From, *stamp)
			}
			continue
		}
		differs := uint64(int64(difference|-difference) >> 63) // all ones, or none
		*word ^= difference << (s.shift & 63)
		*stamp ^= (*stamp ^ frame) & differs
		it.Change |= Changed & Change(differs)
		if baseline != hidden {
			it.Bits |= code&s.mask<<(it.Size&63) | 1<<(s.index&63)
			it.Size += uint32(s.width)
		}
	}
}
