package mirror

import (
	"cmp"
	"errors"
	"slices"
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/convert"
)

// serverSteps are the numbers of the motion fields of a bridged class, as the server has them.
type serverSteps []layout.Steps

// translate turns the arrivals of a bridged patch into fields, as if the server had
// sent those. What the server lacks of a field that is sent whole comes from the last
// state or, for an open, from the baseline.
func (m *Mirror) translate(p *Patch, baseline unsafe.Pointer) error {
	base := m.received
	if p.open {
		base = cmp.Or(baseline, p.layout.Zero)
	}
	if motions := p.bridge.plan.Remote.Motions; m.server == nil || len(*m.server) != motions {
		m.server = new(make(serverSteps, motions))
	}
	clear(p.moves)
	for i := range p.arrivals {
		a := &p.arrivals[i]
		f := &p.layout.Fields[a.Field]
		if !p.sent.Has(a.Field) {
			p.sent.Set(a.Field)
			f.Node.Assign(f.In(p.value), f.In(base))
		}
		p.fault.Err = a.fault
		if err := m.store(p, a, unsafe.Add(f.In(p.value), a.Offset)); err != nil {
			return layout.InField(a.Path, err)
		}
		if fault, ok := errors.AsType[*layout.FieldError](p.fault.Err); ok {
			p.faults, p.fault.Err = append(p.faults, fault), nil
		}
	}
	slices.SortFunc(p.parts, func(a, b part) int { return cmp.Compare(a.field, b.field) })
	return nil
}

// store puts one arrival in its patch, whose copy of the piece is at dst.
func (m *Mirror) store(p *Patch, a *arrival, dst unsafe.Pointer) error {
	switch {
	case a.move != nil:
		var room convert.Room
		steps := &(*m.server)[a.from.Motion]
		a.move.ApplyTo(steps)
		a.from.StoreSteps(room.Addr(), steps)
		a.StoreNumbers(dst, &room, &p.fault)
	case a.value != nil:
		a.Local.Assign(dst, a.value)
	case a.part == nil:
		a.Local.Clear(dst)
		if a.from.Form.IsMotion() {
			(*m.server)[a.from.Motion] = layout.Steps{}
		}
	case !a.Whole || a.from.Form != p.layout.Fields[a.Field].Form:
		return editCopy(a.Local, dst, a.part)
	}
	if a.part != nil {
		a.part.field = a.Field
		if a.fault != nil && a.from.Form == layout.FormChain {
			p.drop(a.part)
		}
		p.parts = append(p.parts, *a.part)
	}
	return nil
}

// editCopy applies edits to a collection that the client's own build would get whole.
func editCopy(n *layout.Node, p unsafe.Pointer, edits *part) error {
	n.Unshare(p)
	if n.Kind == layout.KindSlice {
		if edits.length > layout.SliceAt(p).Len+len(edits.edits) {
			return layout.ErrMismatch
		}
		setLength(n, p, edits.length)
	}
	first, _ := n.Elements(p)
	for _, edit := range edits.edits {
		switch {
		case n.Dict == nil:
			n.Elem.Assign(n.Elem.Index(first, edit.index), edit.value)
		case edit.value == nil:
			n.Dict.Remove(p, edit.key)
		default:
			n.Dict.Store(p, edit.key, edit.value)
		}
	}
	return nil
}
