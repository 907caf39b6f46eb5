package mirror

import (
	"math"
	"slices"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// A Patch is an open or an update that has been parsed and checked. It is valid
// until its [Patches] is reset, and does not point into the packet.
type Patch struct {
	layout *layout.Layout
	arena  *Patches
	open   bool
	replay bool // it is in the form that replay files keep
	sent   layout.Mask
	zeroed layout.Mask    // of an open
	value  unsafe.Pointer // a struct that holds the fields that came whole
	moves  []layout.Move  // for each motion field
	parts  []part         // in the order of their fields

	bridge   *Bridge // if one parsed it
	arrivals []arrival

	fault  layout.CodecFault // of the field at hand
	faults []*layout.FieldError
}

// Faults returns the fields whose codecs have panicked, in parsing or applying
// the patch. A field that could not be decoded was left out of it; within an
// element of a collection, the value is zero. It also returns the values that a
// [Bridge] could not fit in their types.
func (p *Patch) Faults() []*layout.FieldError { return p.faults }

// takeFault ends the work on a field, and gives it any fault that the work met.
func (p *Patch) takeFault(field int) {
	if p.fault.Err != nil {
		p.addFault(field)
	}
}

func (p *Patch) addFault(field int) {
	name := p.layout.Fields[field].Name
	if !slices.ContainsFunc(p.faults, func(f *layout.FieldError) bool { return f.Field == name }) {
		p.faults = append(p.faults, &layout.FieldError{Field: name, Err: p.fault.Err})
	}
	p.fault.Err = nil
}

// noVersion is that of a field which has missed a change. It ignores deltas until it
// is sent whole.
const noVersion = math.MaxUint64

// drop leaves a field with deltas out of the patch.
func (p *Patch) drop(chain *part) {
	p.sent.Clear(chain.field)
	chain.version = noVersion
}

// A part is a collection or an array that came by element, or a field with deltas.
type part struct {
	field   int
	length  int           // of a slice
	edits   []elementEdit // of a collection or an array
	version uint64
	deltas  [][]byte // those that lead up to version; nil if the value came whole
}

// An elementEdit sets an element, or removes it if value is nil.
type elementEdit struct {
	index      int            // in a slice or an array
	key, value unsafe.Pointer // key is for a dictionary
}

// Patches is the memory of parsed patches. Its zero value is ready to use.
type Patches struct {
	patches []*Patch
	used    int
	edits   []elementEdit
	indexes []int // the keys in the events of slices
	pools   map[*layout.Node]*pool
	busy    []*pool // those with values in use
	last    *pool   // spares most lookups

	baseline bitio.Writer // for quantizing a baseline's fields
	reader   bitio.Reader
}

// A pool is values of one type, of which the first used are taken.
type pool struct {
	node   *layout.Node
	values []unsafe.Pointer
	used   int
}

// Reset makes all patches invalid, and keeps their memory for the next ones.
func (ps *Patches) Reset() {
	const mostKept = 4096 // so that one large update does not hold its memory for ever
	for _, p := range ps.busy {
		if p.used > mostKept {
			p.values, ps.edits, ps.indexes = nil, nil, nil
		}
		p.used = 0
	}
	ps.used, ps.edits, ps.indexes, ps.busy = 0, ps.edits[:0], ps.indexes[:0], ps.busy[:0]
}

// take returns a value of n's type that lasts until Reset. It may hold old content.
func (ps *Patches) take(n *layout.Node) unsafe.Pointer {
	p := ps.last
	if p == nil || p.node != n {
		p = ps.pools[n]
		if p == nil {
			if ps.pools == nil {
				ps.pools = map[*layout.Node]*pool{}
			}
			p = &pool{node: n}
			ps.pools[n] = p
		}
		ps.last = p
	}
	if p.used == 0 {
		ps.busy = append(ps.busy, p)
	}
	if p.used == len(p.values) {
		p.values = append(p.values, n.Alloc())
	}
	p.used++
	return p.values[p.used-1]
}

// keep returns a shallow copy of the value at p that lasts until Reset.
func (ps *Patches) keep(n *layout.Node, p unsafe.Pointer) unsafe.Pointer {
	kept := ps.take(n)
	n.Assign(kept, p)
	return kept
}

// complete gives an open a field that it did not carry: the baseline's value,
// quantized as the server has it, or zero if the field is hidden.
func (p *Patch) complete(i int, baseline unsafe.Pointer) {
	f, ps := &p.layout.Fields[i], p.arena
	n, dst := f.Node, f.In(p.value)
	fromBaseline := baseline != nil && !p.zeroed.Has(i)
	if f.Form.IsMotion() {
		p.completeMotion(f, baseline, fromBaseline)
		return
	}
	// A zero value survives the trip, so it need not make it.
	if fromBaseline && !n.Equal(f.In(baseline), f.In(p.layout.Zero), &p.fault) {
		ps.baseline.Reset()
		e := layout.Encoder{Writer: &ps.baseline}
		if e.TryEncode(n, f.In(baseline)) {
			ps.reader.Reset(ps.baseline.Data())
			(layout.Decoder{Reader: &ps.reader, Fault: &p.fault}).Decode(n, dst)
			if ps.reader.Err() == nil {
				return
			}
		}
		p.fault.NotePanic(e.Err)
	}
	n.Clear(dst)
}

func (p *Patch) completeMotion(f *layout.Field, baseline unsafe.Pointer, fromBaseline bool) {
	move, dst := &p.moves[f.Motion], f.In(p.value)
	*move = layout.Move{}
	f.Node.Clear(dst)
	if !fromBaseline {
		return
	}
	if steps, ok := f.QuantizeSteps(f.In(baseline)); ok {
		move.Steps = steps
		f.StoreSteps(dst, &steps)
	}
}

// NewPatch returns an open or an update without fields, for a caller that has
// values and not bits.
func (ps *Patches) NewPatch(l *layout.Layout, open bool) *Patch {
	return &Patch{layout: l, arena: ps, open: open, sent: layout.NewMask(len(l.Fields)), value: ps.take(l.Whole), moves: make([]layout.Move, l.Motions)}
}

// OpenOf returns an open that has some fields of v, and shares their memory.
func (ps *Patches) OpenOf(l *layout.Layout, v layout.Ptr, fields layout.Mask) *Patch {
	p := ps.NewPatch(l, true)
	copy(p.sent, fields)
	l.Whole.Assign(p.value, v.Addr())
	return p
}

// Set adds a whole field to a patch from [Patches.NewPatch]. Store must write the
// field's value to dst.
func (p *Patch) Set(field int, store func(dst unsafe.Pointer) error) error {
	f := &p.layout.Fields[field]
	if err := store(f.In(p.value)); err != nil {
		return layout.InField(f.Name, err)
	}
	p.sent.Set(field)
	if f.Form == layout.FormPosition {
		q, ok := f.Node.QuantizePoint(f.In(p.value))
		if !ok {
			q = layout.Point{}
		}
		f.Node.StorePoint(f.In(p.value), q)
	}
	return nil
}
