package shadow

import (
	"math/bits"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/prefetch"
)

// A Row is one object's place in a [Table].
type Row uint32

// ZeroRow is in every table, and holds the zero value of its type. It serves as
// a baseline; it must not be committed or freed.
const ZeroRow Row = 0

const lineWords = 8 // the words in a cache line

// A Table is the server's shadow of all objects of one layout: their values as
// last committed, quantized, and for each field the frame of its last change.
//
// WriteOpen, WriteUpdate and Position only read, so any number may run at once.
// Every other method needs the table to itself.
type Table struct {
	// A row is stride words: a stamp for each field, then the position's track and
	// the scalars' packed codes, then the raw copy if there is one.
	words      []uint64
	stride     int
	slots      []slot
	raw        rawCopy
	position   *slot // or nil
	hasHistory bool
	useKernels bool // the processor has what the assembly needs
	mostPacked int  // the most fields of an update that starts in a packer
	canBatch   bool
	moves      usualMoveArgs
	others     []*slot // all but the position
	touched    []*slot // room for the raw comparison's result

	cells     []cell // for the fields that have no fixed size
	cellCount int    // per row

	faults map[Row]layout.Mask // the fields whose latest value was bad
	failed layout.Mask         // those found bad by the commit under way
	report func(field string, err error)

	zeroFaults layout.Mask // the fields whose zero value is bad

	layout  *layout.Layout
	rows    int
	free    []Row
	encoder layout.Encoder
	pending pendingEdits
}

// NewTable returns an empty table. With nil symbols, names travel as ordinary
// strings. Report, if not nil, is told when a field's value turns bad.
func NewTable(l *layout.Layout, symbols layout.Symbols, report func(field string, err error)) *Table {
	t := &Table{layout: l, faults: map[Row]layout.Mask{}, encoder: layout.Encoder{Writer: new(bitio.Writer), Symbols: symbols}}
	t.failed = layout.NewMask(len(l.Fields))
	t.useKernels, t.mostPacked = hasKernels, 64
	t.arrange()
	t.Commit(t.Add(), layout.PtrAt(l.Zero), 1)
	t.zeroFaults = t.faults[ZeroRow]
	delete(t.faults, ZeroRow) // so that commits need not look in the map
	t.report = report
	return t
}

// arrange gives each field its place in a row.
func (t *Table) arrange() {
	fields := t.layout.Fields
	size := len(fields)
	codes, used := 0, uint8(64) // the word that scalars are filling, and its bits taken
	for i := range fields {
		s := newSlot(&fields[i], i)
		switch s.form {
		case layout.FormPosition:
			s.at, size = size, size+trackWords
		case layout.FormScalar:
			if used+s.node.Scalar.Bits > 64 {
				codes, size, used = size, size+1, 0
			}
			s.at, s.shift = codes, used
			used += s.node.Scalar.Bits
		default:
			s.at = t.cellCount
			t.cellCount++
			t.hasHistory = t.hasHistory || s.form != layout.FormWhole
		}
		t.slots = append(t.slots, s)
	}
	for i := range t.slots {
		if s := &t.slots[i]; s.form == layout.FormPosition {
			t.position, t.moves = s, newUsualMoveArgs(s)
		} else {
			t.others = append(t.others, s)
		}
	}
	t.canBatch = t.suitsBatches()
	if !t.canBatch && (size > lineWords || t.cellCount > 0) {
		t.raw = newRawCopy(t.others, t.layout.Type.Size(), size)
		t.touched = make([]*slot, 0, len(fields))
		size += len(t.raw.words)
	}
	// No row straddles more cache lines than it must.
	t.stride = (size + lineWords - 1) / lineWords * lineWords
	if size < lineWords {
		t.stride = 1 << bits.Len(uint(max(size, 1)-1))
	}
}

// Layout returns the layout of the table's objects.
func (t *Table) Layout() *layout.Layout { return t.layout }

// Add returns an empty row, which must be committed before it is read.
func (t *Table) Add() Row {
	if n := len(t.free); n > 0 {
		row := t.free[n-1]
		t.free = t.free[:n-1]
		return row
	}
	t.rows++
	if t.rows*t.stride > len(t.words) {
		words := make([]uint64, (t.rows+t.rows/2)*t.stride+lineWords)
		words = words[-uintptr(unsafe.Pointer(&words[0]))/8%lineWords:] // start on a cache line
		words = words[:len(words)/t.stride*t.stride]                    // so that a row that starts in bounds ends in bounds
		copy(words, t.words)
		t.words = words
	}
	t.cells = append(t.cells, make([]cell, t.cellCount)...)
	return Row(t.rows - 1)
}

// Free gives a row back, and drops all that it held.
func (t *Table) Free(row Row) {
	clear(t.words[int(row)*t.stride:][:t.stride])
	clear(t.cells[int(row)*t.cellCount:][:t.cellCount])
	delete(t.faults, row)
	t.free = append(t.free, row)
}

func (t *Table) data(row Row) rowData { return rowData{unsafe.Pointer(&t.words[int(row)*t.stride])} }

func (t *Table) cell(row Row, s *slot) *cell { return &t.cells[int(row)*t.cellCount+s.at] }

// Position returns a row's position as clients will see it, before any rounding
// to float32. Axes that the layout lacks are 0.
func (t *Table) Position(row Row) (x, y, z float64) {
	if t.position == nil {
		return 0, 0, 0
	}
	q := t.data(row).track(t.position)
	return t.moves.units(q.X), t.moves.units(q.Y), t.moves.units(q.Z)
}

// HasHistory reports whether an update can hold more than present values: the
// keys removed from a collection, or a codec's deltas.
func (t *Table) HasHistory() bool { return t.hasHistory }

// IsSmall reports whether a row is all in one cache line.
func (t *Table) IsSmall() bool { return t.stride <= lineWords && t.cellCount == 0 }

// Prefetch starts loading a row.
func (t *Table) Prefetch(row Row) {
	prefetch.Slice(t.words[int(row)*t.stride:][:min(t.stride, 16*lineWords)])
}

// ChangedSince reports whether a visible field changed after frame baseline.
func (t *Table) ChangedSince(row Row, baseline uint64, visible layout.Mask) bool {
	r := t.data(row)
	for field := range visible.All() {
		if field < len(t.slots) && r.stamp(field) > baseline {
			return true
		}
	}
	return false
}

// faultsOf returns the fields whose value at the row's last commit was bad.
func (t *Table) faultsOf(row Row) layout.Mask {
	if row == ZeroRow {
		return t.zeroFaults
	}
	return t.faults[row]
}
