package shadow

import (
	"math/bits"
	"slices"

	"github.com/kelindar/bitmap"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/prefetch"
	"github.com/repgraph/repgraph/internal/scratch"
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
// The methods that write bits or return a position only read, so any number may run at
// once. Every other method needs the table to itself, unless it says otherwise.
type Table struct {
	// A row is stride words: a stamp for each field, then the numbers and their speeds,
	// then the raw copy if there is one.
	pages
	layout *layout.Layout
	height layout.Height
	// restStampAt is the index in a row of the latest stamp outside the motion fields.
	restStampAt int
	// commonStampAt is that of the latest among those that are not private.
	commonStampAt int
	private       layout.Mask // the fields that only an owner or a group sees
	motion        layout.Mask

	slots              []slot
	position           *slot // or nil
	motionSlots        []*slot
	hasUsualUpdates    bool // it has motion fields, all of them usual, and one group
	scalars, cellSlots []*slot
	rawWords           []rawWord
	skipsUntouched     bool
	usesKernels        bool
	hasChains          bool

	cells []cell // for each row, one for each of cellSlots

	faults     map[Row]layout.Mask // the fields whose latest value was bad
	zeroFaults layout.Mask         // the fields whose zero value is bad
	report     func(field string, err error)

	rows    int
	free    []Row
	encoder layout.Encoder
	pending pendingEdits
}

// NewTable returns an empty table. With nil symbols, names travel as ordinary
// strings. Report, if not nil, is told when a field's value turns bad.
func NewTable(l *layout.Layout, symbols layout.Symbols, report func(field string, err error)) *Table {
	t := &Table{
		layout: l, motion: layout.NewMask(len(l.Fields)), private: layout.NewMask(len(l.Fields)), skipsUntouched: true, usesKernels: hasKernels,
		faults: map[Row]layout.Mask{}, encoder: layout.Encoder{Writer: new(bitio.Writer), Symbols: symbols},
	}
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
	take := func(words int) int {
		size += words
		return size - words
	}
	codes, used := 0, uint8(64) // the word that codes are filling, and its bits taken
	pack := func(s *slot) {
		if used+s.node.Scalar.Bits > 64 {
			codes, used = take(1), 0
		}
		s.at, s.shift = codes, used
		used += s.node.Scalar.Bits
	}
	t.slots = make([]slot, len(fields))
	for i := range fields {
		s := &t.slots[i]
		*s = newSlot(&fields[i], i)
		switch s.form {
		case layout.FormPosition:
			t.position, s.trackAt = s, take(positionWords)
		case layout.FormVector:
			s.trackAt, s.at = take(vectorWords), take(int(s.axes))
		case layout.FormRotation:
			s.trackAt = take(rotationWords)
			pack(s)
		case layout.FormScalar:
			t.scalars = append(t.scalars, s)
			pack(s)
		default:
			t.cellSlots, s.at = append(t.cellSlots, s), len(t.cellSlots)
			t.hasChains = t.hasChains || s.form == layout.FormChain
		}
		if s.form.IsMotion() {
			t.motion.Set(i)
			t.motionSlots = append(t.motionSlots, s)
		} else {
			t.restStampAt = i
		}
		if s.isPrivate {
			t.private.Set(i)
		}
	}
	if len(fields)-t.layout.Motions != 1 { // a lone field's own stamp will do
		t.restStampAt = take(1)
	}
	t.commonStampAt = t.restStampAt
	if t.private.Count() > 0 {
		t.commonStampAt = take(1)
	}
	t.hasUsualUpdates = len(t.motion) == 1 && t.motion[0] != 0 && t.motion[0] == t.layout.Groups[0].Usual
	for _, s := range t.motionSlots {
		t.prepareMoves(s)
	}
	t.rawWords = rawWordsOf(t.scalars, t.layout.Type.Size(), size)
	take(len(t.rawWords))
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
	t.reserve(t.rows)
	t.cells = append(t.cells, make([]cell, len(t.cellSlots))...)
	return Row(t.rows - 1)
}

// Free gives a row back, and drops all that it held.
func (t *Table) Free(row Row) {
	clear(t.wordsOf(row))
	clear(t.cellsOf(row))
	delete(t.faults, row)
	t.free = append(t.free, row)
}

// Trim gives back the room of the free rows at the end of the table. It has the lowest
// of the others used first, so that a later Trim finds more.
func (t *Table) Trim() {
	var free bitmap.Bitmap
	for _, row := range t.free {
		free.Set(uint32(row))
	}
	for free.Contains(uint32(t.rows - 1)) {
		t.rows--
		free.Remove(uint32(t.rows))
	}
	t.free = make([]Row, 0, free.Count())
	free.Range(func(row uint32) { t.free = append(t.free, Row(row)) })
	slices.Reverse(t.free)
	t.cells = scratch.Fitted(t.cells[:t.rows*len(t.cellSlots)])
	t.release(t.rows)
}

func (t *Table) cell(row Row, s *slot) *cell { return &t.cells[int(row)*len(t.cellSlots)+s.at] }

// Position returns a row's position as clients will see it, before any rounding
// to float32. Axes that the layout lacks are 0.
func (t *Table) Position(row Row) (x, y, z float64) {
	if t.position == nil {
		return 0, 0, 0
	}
	return t.position.node.Units(&t.data(row).position(t.position).point)
}

// Prefetch starts loading a row.
func (t *Table) Prefetch(row Row) {
	prefetch.Slice(t.wordsOf(row)[:min(t.stride, 16*lineWords)])
}
