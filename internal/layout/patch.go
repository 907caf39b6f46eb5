package layout

import (
	"errors"
	"math"
	"slices"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
)

// A Patch is an open or an update that has been parsed and checked. It is valid
// until its [Patches] is reset, and does not point into the packet.
type Patch struct {
	layout *Layout
	arena  *Patches
	open   bool
	sent   Mask
	zeroed Mask           // of an open
	value  unsafe.Pointer // a struct that holds the fields that came whole
	point  point          // the position's low bits, or all of it if width is 0
	width  uint
	parts  []part // in the order of their fields

	fault  codecFault // of the field at hand
	faults []*FieldError
}

// Faults returns the fields whose codecs have panicked, in parsing or applying
// the patch. A field that could not be decoded was left out of it; within an
// element of a collection, the value is zero.
func (p *Patch) Faults() []*FieldError { return p.faults }

// blame ends the work on a field, and gives it any fault that the work met.
func (p *Patch) blame(field int) {
	if p.fault.err != nil {
		p.addFault(field)
	}
}

func (p *Patch) addFault(field int) {
	name := p.layout.Fields[field].Name
	if !slices.ContainsFunc(p.faults, func(f *FieldError) bool { return f.Field == name }) {
		p.faults = append(p.faults, &FieldError{name, p.fault.err})
	}
	p.fault.err = nil
}

// noVersion is that of a field which has missed a change. It ignores deltas until it is sent whole.
const noVersion = math.MaxUint64

// drop leaves a field with deltas out of the patch.
func (p *Patch) drop(chain *part) {
	p.sent.Clear(chain.field)
	chain.version = noVersion
}

// A part is a collection that came by element, or a field with deltas.
type part struct {
	field   int
	length  int           // of a slice
	edits   []elementEdit // of a collection
	version uint64
	deltas  [][]byte // those that lead up to version; nil if the value came whole
}

// An elementEdit sets an element, or removes it if value is nil.
type elementEdit struct {
	index      int            // in a slice
	key, value unsafe.Pointer // key is for a dictionary
}

// Patches is the memory of parsed patches. Its zero value is ready to use.
type Patches struct {
	patches []*Patch
	used    int
	edits   []elementEdit
	indexes []int // the keys in the events of slices
	pools   map[*node]*pool
	busy    []*pool // those with values in use
	last    *pool   // spares most lookups

	baseline bitio.Writer // for quantizing a baseline's fields
	reader   bitio.Reader
}

// A pool is values of one type, of which the first used are taken.
type pool struct {
	node   *node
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
func (ps *Patches) take(n *node) unsafe.Pointer {
	p := ps.last
	if p == nil || p.node != n {
		p = ps.pools[n]
		if p == nil {
			if ps.pools == nil {
				ps.pools = map[*node]*pool{}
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
		p.values = append(p.values, n.alloc())
	}
	p.used++
	return p.values[p.used-1]
}

// keep returns a shallow copy of the value at p that lasts until Reset.
func (ps *Patches) keep(n *node, p unsafe.Pointer) unsafe.Pointer {
	kept := ps.take(n)
	n.assign(kept, p)
	return kept
}

// ReadOpen parses what [Table.WriteOpen] wrote. An error also fails r.
func (ps *Patches) ReadOpen(r *bitio.Reader, l *Layout, names Names) (*Patch, error) {
	return ps.read(decoder{r: r, names: names}, l, true)
}

// ReadUpdate parses what [Table.WriteUpdate] wrote. An error also fails r.
func (ps *Patches) ReadUpdate(r *bitio.Reader, l *Layout, names Names) (*Patch, error) {
	return ps.read(decoder{r: r, names: names}, l, false)
}

func (ps *Patches) read(d decoder, l *Layout, open bool) (*Patch, error) {
	if ps.used == len(ps.patches) {
		ps.patches = append(ps.patches, &Patch{arena: ps})
	}
	p := ps.patches[ps.used]
	ps.used++
	p.layout, p.open, p.value = l, open, ps.take(l.whole)
	p.parts, p.zeroed = p.parts[:0], p.zeroed[:0]
	p.faults, p.fault.err, d.fault = nil, nil, &p.fault
	if open && d.r.Bool() {
		p.zeroed = readMask(d.r, p.zeroed, len(l.Fields))
	}
	p.sent = readMask(d.r, p.sent, len(l.Fields))
	if d.r.Err() != nil {
		return nil, d.r.Err()
	}
	for i := range p.sent.All() {
		p.readField(d, i)
		if d.r.Err() != nil {
			return nil, inField(l.Fields[i].Name, d.r.Err())
		}
		if p.fault.err != nil {
			p.abandon(i)
		}
	}
	return p, nil
}

// abandon deals with the field just read, whose codec has panicked. A collection
// stays in the patch, since later updates build on its other elements.
func (p *Patch) abandon(field int) {
	switch p.layout.Fields[field].form {
	case formChain:
		p.drop(&p.parts[len(p.parts)-1])
	case formWhole:
		p.sent.Clear(field)
	}
	p.blame(field)
}

func (p *Patch) readField(d decoder, i int) {
	f := &p.layout.Fields[i]
	switch f.form {
	case formScalar:
		f.node.scalar.read(d.r, f.in(p.value))
	case formPosition:
		p.width = 0
		if !p.open {
			p.width = lowWidth(uint(d.r.Bits(widthCodeBits)))
		}
		p.point = f.node.readPoint(d.r, p.width)
	case formChain:
		p.parts = append(p.parts, p.readChain(d, i))
	default:
		if f.form == formCollection && !p.open && d.r.Bool() {
			p.parts = append(p.parts, p.arena.readEdits(d, i, f.node))
		} else {
			d.decode(f.node, f.in(p.value))
		}
	}
}

func (p *Patch) readChain(d decoder, i int) part {
	f := &p.layout.Fields[i]
	byDelta := !p.open && d.r.Bool()
	chain := part{field: i, version: d.r.Uvarint()}
	if !byDelta {
		d.decode(f.node, f.in(p.value))
		return chain
	}
	chain.deltas = make([][]byte, d.r.Count(maxDeltas, minVarintBits))
	for k := range chain.deltas {
		b := d.r.Bytes(nil, f.node.limit)
		chain.deltas[k] = b[:len(b):len(b)]
	}
	return chain
}

var errIndex = errors.New("an index is beyond the end of its slice")

func (ps *Patches) readEdits(d decoder, field int, n *node) part {
	start, length := len(ps.edits), 0
	if n.kind == KindSlice {
		length = d.r.Count(n.limit, 0)
	} else {
		for left := d.r.Count(n.limit+spareRemovals, n.key.minBits); left > 0 && d.r.Err() == nil; left-- {
			ps.edits = append(ps.edits, elementEdit{key: ps.decode(d, n.key)})
		}
	}
	for left := d.r.Count(n.limit, minVarintBits+n.elem.minBits); left > 0 && d.r.Err() == nil; left-- {
		var edit elementEdit
		if n.kind != KindSlice {
			edit.key = ps.decode(d, n.key)
		} else if index := d.r.Uvarint(); index < uint64(length) {
			edit.index = int(index)
		} else {
			d.r.Fail(errIndex)
		}
		edit.value = ps.decode(d, n.elem)
		ps.edits = append(ps.edits, edit)
	}
	return part{field: field, length: length, edits: ps.edits[start:]}
}

func (ps *Patches) decode(d decoder, n *node) unsafe.Pointer {
	p := ps.take(n)
	d.decode(n, p)
	return p
}

// complete gives an open a field that it did not carry: the baseline's value,
// quantized as the server has it, or zero if the field is hidden.
func (p *Patch) complete(i int, baseline unsafe.Pointer) {
	f, ps := &p.layout.Fields[i], p.arena
	n, dst := f.node, f.in(p.value)
	fromBaseline := baseline != nil && !p.zeroed.Has(i)
	if f.form == formPosition {
		p.point, p.width = point{}, 0
		if fromBaseline {
			p.point, _ = n.quantizePoint(f.in(baseline))
		}
		return
	}
	// A zero value survives the trip, so it need not make it.
	if fromBaseline && !n.equal(f.in(baseline), f.in(p.layout.zero), &p.fault) {
		ps.baseline.Reset()
		e := encoder{w: &ps.baseline}
		if e.encodeOK(n, f.in(baseline)) {
			ps.reader.Reset(ps.baseline.Data())
			(decoder{r: &ps.reader, fault: &p.fault}).decode(n, dst)
			if ps.reader.Err() == nil {
				return
			}
		}
		p.fault.notePanic(e.err)
	}
	n.clear(dst)
}
