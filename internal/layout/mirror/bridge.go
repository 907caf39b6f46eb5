package mirror

import (
	"math/bits"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/convert"
)

// A Bridge parses the opens and updates of a server whose class is not quite the
// client's. Its patches are of the client's layout. They hold arrivals, which
// bridge_apply.go turns into fields once the object's last state is at hand.
type Bridge struct {
	plan     *convert.Plan
	shared   []int       // the server's fields of which the client has some part
	defaults [][]arrival // by the server's field; nil if they are all zero
}

// An arrival is what the server said of one piece, in the client's types.
type arrival struct {
	*convert.Piece
	from  *layout.Field  // the server's
	value unsafe.Pointer // nil for zero, unless it came in another way
	move  *layout.Move   // of a motion field, in the server's steps
	part  *part          // of edits, or of a field with deltas
	fault error
}

// NewBridge takes a plan and the server's defaults, which must have been checked.
func NewBridge(plan *convert.Plan, defaults []byte) *Bridge {
	b := &Bridge{plan: plan}
	for i, pieces := range plan.Pieces {
		for _, piece := range pieces {
			if !piece.Skipped() {
				b.shared = append(b.shared, i)
				break
			}
		}
	}
	if len(defaults) == 0 {
		return b
	}
	budget, memory := convert.Budget(1<<62), new(Patches) // which is never reset
	r := b.begin(memory, true, bitio.NewReader(defaults), nil, &budget)
	for i := range plan.Remote.Fields {
		r.readWhole(i)
		b.defaults, r.patch.arrivals = append(b.defaults, r.patch.arrivals), nil
	}
	return b
}

// A bridgeReader parses one patch.
type bridgeReader struct {
	convert.Reader
	plan  *convert.Plan
	patch *Patch
}

func (b *Bridge) begin(ps *Patches, open bool, r *bitio.Reader, names layout.Names, budget *convert.Budget) bridgeReader {
	p := ps.begin(b.plan.Local, open)
	p.sent, p.bridge, p.arrivals = p.sent.Emptied(len(p.layout.Fields)), b, p.arrivals[:0]
	d := layout.Decoder{Reader: r, Names: names, Fault: &p.fault}
	return bridgeReader{convert.Reader{Decoder: d, Budget: budget}, b.plan, p}
}

// ReadOpen is [Patches.ReadOpen] for the server's layout. An error fails the stream.
func (b *Bridge) ReadOpen(ps *Patches, stream *bitio.Reader, names layout.Names, budget *convert.Budget) *Patch {
	r, fields := b.begin(ps, true, stream, names, budget), b.plan.Remote.Fields
	var zeroed layout.Mask
	if stream.Bool() {
		zeroed = layout.ReadMask(stream, nil, len(fields))
	}
	sent := layout.ReadMask(stream, nil, len(fields))
	for i := range sent.All() {
		if fields[i].Form == layout.FormChain {
			r.readChain(i, false)
		} else {
			r.readWhole(i)
		}
	}
	for _, i := range b.shared {
		switch {
		case sent.Has(i):
		case b.defaults != nil && !zeroed.Has(i):
			r.patch.arrivals = append(r.patch.arrivals, b.defaults[i]...)
		default:
			for _, piece := range b.plan.Pieces[i] {
				r.add(arrival{Piece: piece, from: &fields[i]})
			}
		}
	}
	return r.patch
}

// ReadUpdate is [Patches.ReadUpdate] for the server's layout. An error fails the stream.
func (b *Bridge) ReadUpdate(ps *Patches, stream *bitio.Reader, names layout.Names, height layout.Height, budget *convert.Budget) *Patch {
	r, groups := b.begin(ps, false, stream, names, budget), b.plan.Remote.Groups
	r.Height = height
	for g := range groups {
		for sent := groups[g].ReadSet(stream); sent != 0 && stream.Err() == nil; sent &= sent - 1 {
			r.readChange(64*g + bits.TrailingZeros64(sent))
		}
	}
	return r.patch
}

// add keeps an arrival, with the fault of reading it, unless the client lacks its piece.
func (r bridgeReader) add(a arrival) {
	a.fault, r.Fault.Err = r.Fault.Err, nil
	if !a.Skipped() {
		r.patch.arrivals = append(r.patch.arrivals, a)
	}
}

// decode reads a value into memory that lasts as long as the patch.
func (r bridgeReader) decode(v *convert.Value) (p unsafe.Pointer) {
	if !v.Skipped() {
		p = r.patch.arena.take(v.Local)
	}
	r.Read(v, p)
	return p
}

func (r bridgeReader) readWhole(field int) {
	f, pieces := &r.plan.Remote.Fields[field], r.plan.Pieces[field]
	if f.Form.IsMotion() {
		r.add(arrival{Piece: pieces[0], from: f, move: new(f.ReadWhole(r.Decoder.Reader))})
		return
	}
	for i := 0; i < len(pieces) && r.Decoder.Reader.Err() == nil; i++ {
		r.add(arrival{Piece: pieces[i], from: f, value: r.decode(pieces[i].Value)})
	}
}

func (r bridgeReader) readChange(field int) {
	stream, f, pieces := r.Decoder.Reader, &r.plan.Remote.Fields[field], r.plan.Pieces[field]
	switch {
	case f.Form.IsMotion():
		r.add(arrival{Piece: pieces[0], from: f, move: new(f.ReadMove(stream, r.Height))})
	case f.Form == layout.FormChain:
		r.readChain(field, stream.Bool())
	case f.Form == layout.FormWhole || !stream.Bool():
		r.readWhole(field)
	case len(pieces) == 0: // an array that holds nothing has no element to change
		stream.Fail(layout.ErrIndex)
	case f.Form == layout.FormArray:
		r.add(arrival{Piece: pieces[0], from: f, part: r.readArrayEdits(pieces[0].Value)})
	default:
		r.add(arrival{Piece: pieces[0], from: f, part: r.readEdits(pieces[0].Value)})
	}
}

func (r bridgeReader) readChain(field int, byDelta bool) {
	stream, piece := r.Decoder.Reader, r.plan.Pieces[field][0]
	a := arrival{Piece: piece, from: &r.plan.Remote.Fields[field], part: &part{version: stream.Uvarint()}}
	if byDelta {
		a.part.deltas = readDeltas(stream, piece.Remote)
	} else {
		a.value = r.decode(piece.Value)
	}
	r.add(a)
}

func (r bridgeReader) readEdits(v *convert.Value) *part {
	stream, n, edits := r.Decoder.Reader, v.Remote, new(part)
	if n.Kind == layout.KindSlice {
		edits.length = stream.Count(n.Limit, 0)
	} else {
		for left := stream.Count(n.Limit+layout.SpareRemovals, 1); left > 0 && stream.Err() == nil; left-- {
			if key := r.readKey(v); key != nil {
				edits.edits = append(edits.edits, elementEdit{key: key})
			}
		}
	}
	for left := stream.Count(n.Limit, 1); left > 0 && stream.Err() == nil; left-- {
		edit, wanted := elementEdit{}, !v.Skipped()
		if n.Kind != layout.KindSlice {
			edit.key = r.readKey(v)
			wanted = edit.key != nil
		} else if index := stream.Uvarint(); index < uint64(edits.length) {
			edit.index = int(index)
		} else {
			stream.Fail(layout.ErrIndex)
		}
		r.readEdit(v, edits, edit, wanted)
	}
	return edits
}

func (r bridgeReader) readArrayEdits(v *convert.Value) *part {
	stream, edits := r.Decoder.Reader, new(part)
	for next := 0; stream.Bool(); {
		index := int(stream.Bits(v.Remote.IndexBits()))
		if index < next || index >= v.Remote.Length {
			stream.Fail(layout.ErrIndex)
			break
		}
		r.readEdit(v, edits, elementEdit{index: index}, !v.Skipped() && index < v.Local.Length)
		next = index + 1
	}
	return edits
}

// readKey returns nil for the key of an element that the client cannot hold.
func (r bridgeReader) readKey(v *convert.Value) unsafe.Pointer {
	if v.Skipped() {
		convert.Skip(r.Decoder, v.Remote.Key)
		return nil
	}
	if key := r.patch.arena.take(v.Local.Key); r.ReadKey(v, key) {
		return key
	}
	return nil
}

// readEdit reads the element that an edit sets, and adds the edit if it is wanted.
func (r bridgeReader) readEdit(v *convert.Value, edits *part, edit elementEdit, wanted bool) {
	if !wanted {
		convert.Skip(r.Decoder, v.Remote.Elem)
		return
	}
	edit.value = r.patch.arena.take(v.Local.Elem)
	r.ReadElement(v, edit.value, len(edits.edits))
	edits.edits = append(edits.edits, edit)
}
