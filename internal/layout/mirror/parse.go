package mirror

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// ReadOpen parses what shadow.Table.WriteOpen wrote. An error also fails r.
func (ps *Patches) ReadOpen(r *bitio.Reader, l *layout.Layout, names layout.Names) (*Patch, error) {
	p := ps.begin(l, true)
	if r.Bool() {
		p.zeroed = layout.ReadMask(r, p.zeroed, len(l.Fields))
	}
	p.sent = layout.ReadMask(r, p.sent, len(l.Fields))
	return p.readGroups(layout.Decoder{Reader: r, Names: names, Fault: &p.fault})
}

// ReadUpdate parses what shadow.Table.WriteUpdate wrote. An error also fails r.
func (ps *Patches) ReadUpdate(r *bitio.Reader, l *layout.Layout, names layout.Names, height layout.Height) (*Patch, error) {
	p := ps.begin(l, false)
	p.sent = p.sent.Emptied(len(l.Fields))
	d := layout.Decoder{Reader: r, Names: names, Height: height, Fault: &p.fault}
	for group := range l.Groups {
		p.sent[group] = l.Groups[group].ReadSet(r)
		if err := p.readFields(d, group); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// ReadReplayUpdate parses what shadow.Table.WriteReplayUpdate wrote. An error also fails r.
func (ps *Patches) ReadReplayUpdate(r *bitio.Reader, l *layout.Layout, names layout.Names) (*Patch, error) {
	p := ps.begin(l, false)
	p.replay, p.sent = true, layout.ReadMask(r, p.sent, len(l.Fields))
	return p.readGroups(layout.Decoder{Reader: r, Names: names, Fault: &p.fault})
}

func (p *Patch) readGroups(d layout.Decoder) (*Patch, error) {
	for group := range p.layout.Groups {
		if err := p.readFields(d, group); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (ps *Patches) begin(l *layout.Layout, open bool) *Patch {
	if ps.used == len(ps.patches) {
		ps.patches = append(ps.patches, &Patch{arena: ps})
	}
	p := ps.patches[ps.used]
	ps.used++
	p.layout, p.open, p.replay, p.value = l, open, false, ps.take(l.Whole)
	p.parts, p.zeroed, p.moves = p.parts[:0], p.zeroed[:0], slices.Grow(p.moves[:0], l.Motions)[:l.Motions]
	p.faults, p.fault.Err, p.bridge = nil, nil, nil
	return p
}

// readFields parses those of one group's fields that were sent.
func (p *Patch) readFields(d layout.Decoder, group int) error {
	if d.Reader.Err() != nil {
		return d.Reader.Err()
	}
	for fields := p.sent[group]; fields != 0; fields &= fields - 1 {
		i := 64*group + bits.TrailingZeros64(fields)
		p.readField(d, i)
		if d.Reader.Err() != nil {
			return layout.InField(p.layout.Fields[i].Name, d.Reader.Err())
		}
		if p.fault.Err != nil {
			p.abandon(i)
		}
	}
	return nil
}

// abandon deals with the field just read, whose codec has panicked. A collection
// stays in the patch, since later updates build on its other elements.
func (p *Patch) abandon(field int) {
	switch p.layout.Fields[field].Form {
	case layout.FormChain:
		p.drop(&p.parts[len(p.parts)-1])
	case layout.FormWhole, layout.FormArray:
		p.sent.Clear(field)
	}
	p.takeFault(field)
}

func (p *Patch) readField(d layout.Decoder, i int) {
	switch f := &p.layout.Fields[i]; {
	case f.Form.IsMotion():
		p.readMotion(d, f)
	case f.Form == layout.FormChain:
		p.parts = append(p.parts, p.readChain(d, i))
	case f.Form == layout.FormCollection && !p.open && d.Reader.Bool():
		p.parts = append(p.parts, p.arena.readEdits(d, i, f.Node))
	case f.Form == layout.FormArray && !p.open && !p.replay && d.Reader.Bool():
		p.parts = append(p.parts, p.arena.readArrayEdits(d, i, f.Node))
	default:
		d.Decode(f.Node, f.In(p.value))
	}
}

func (p *Patch) readMotion(d layout.Decoder, f *layout.Field) {
	move := &p.moves[f.Motion]
	switch {
	case p.open:
		*move = f.ReadWhole(d.Reader)
	case p.replay:
		*move = f.ReadReplayMove(d.Reader)
	default:
		*move = f.ReadMove(d.Reader, d.Height)
	}
	if !move.Partial {
		f.StoreSteps(f.In(p.value), &move.Steps)
	}
}

func (p *Patch) readChain(d layout.Decoder, i int) part {
	f := &p.layout.Fields[i]
	byDelta := !p.open && d.Reader.Bool()
	chain := part{field: i, version: d.Reader.Uvarint()}
	if !byDelta {
		d.Decode(f.Node, f.In(p.value))
		return chain
	}
	chain.deltas = readDeltas(d.Reader, f.Node)
	return chain
}

func readDeltas(r *bitio.Reader, n *layout.Node) [][]byte {
	deltas := make([][]byte, r.Count(layout.MaxDeltas, layout.MinVarintBits))
	for k := range deltas {
		deltas[k] = slices.Clip(r.Bytes(nil, n.Limit))
	}
	return deltas
}

func (ps *Patches) readEdits(d layout.Decoder, field int, n *layout.Node) part {
	start, length := len(ps.edits), 0
	if n.Kind == layout.KindSlice {
		length = d.Reader.Count(n.Limit, 0)
	} else {
		for left := d.Reader.Count(n.Limit+layout.SpareRemovals, n.Key.MinBits); left > 0 && d.Reader.Err() == nil; left-- {
			ps.edits = append(ps.edits, elementEdit{key: ps.decode(d, n.Key)})
		}
	}
	for left := d.Reader.Count(n.Limit, layout.MinVarintBits+n.Elem.MinBits); left > 0 && d.Reader.Err() == nil; left-- {
		var edit elementEdit
		if n.Kind != layout.KindSlice {
			edit.key = ps.decode(d, n.Key)
		} else if index := d.Reader.Uvarint(); index < uint64(length) {
			edit.index = int(index)
		} else {
			d.Reader.Fail(layout.ErrIndex)
		}
		edit.value = ps.decode(d, n.Elem)
		ps.edits = append(ps.edits, edit)
	}
	return part{field: field, length: length, edits: ps.edits[start:]}
}

func (ps *Patches) readArrayEdits(d layout.Decoder, field int, n *layout.Node) part {
	start := len(ps.edits)
	for next := 0; d.Reader.Bool(); {
		index := int(d.Reader.Bits(n.IndexBits()))
		if index < next || index >= n.Length {
			d.Reader.Fail(layout.ErrIndex)
			break
		}
		ps.edits = append(ps.edits, elementEdit{index: index, value: ps.decode(d, n.Elem)})
		next = index + 1
	}
	return part{field: field, edits: ps.edits[start:]}
}

func (ps *Patches) decode(d layout.Decoder, n *layout.Node) unsafe.Pointer {
	p := ps.take(n)
	d.Decode(n, p)
	return p
}
