package mirror

import (
	"slices"
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
)

// A Mirror holds what was last received for one object, apart from the game's
// struct, which the game may edit. Its zero value awaits a first open.
type Mirror struct {
	layout   *layout.Layout
	received unsafe.Pointer
	steps    []layout.Steps // of each motion field
	opened   bool
	// lacksNumbers says that those have since gone to the value alone.
	lacksNumbers bool
	versions     map[int]uint64 // of the fields with deltas
	server       *serverSteps   // of a bridged class
}

// Reset makes the mirror await the first open of another object.
func (m *Mirror) Reset() {
	if m.opened {
		m.layout.Whole.Clear(m.received)
	}
	m.opened, m.lacksNumbers = false, false
	clear(m.versions)
}

// Received returns the state last received, which must not be changed. It is
// nil before the first open.
func (m *Mirror) Received() layout.Ptr {
	if !m.opened {
		return layout.Ptr{}
	}
	return layout.PtrAt(m.received)
}

// Sample copies the replicated fields last received to dst, so that no later patch
// changes them. If before is not nil, it is the sample from before p was applied, and
// dst shares its memory for the fields that p left alone.
func (m *Mirror) Sample(dst, before layout.Ptr, p *Patch) {
	var reported layout.CodecFault // a codec that fails here did so in Apply
	for i := range m.layout.Fields {
		f := &m.layout.Fields[i]
		if before.IsNil() || p.open || p.sent.Has(i) {
			f.Node.Store(f.In(dst.Addr()), f.In(m.received), &reported)
		} else {
			f.Node.Assign(f.In(dst.Addr()), f.In(before.Addr()))
		}
	}
}

// Apply stores in value the fields of p that differ from those last received,
// and appends them to changes, if that is not nil. Of a collection, it stores
// only the elements that differ. On an error, nothing has changed. A panic in a
// codec is no error: see [Patch.Faults].
//
// An open stands for a whole state: baseline (nil for the zero value), with the
// hidden fields zeroed and the open's own fields on top. A first open stores
// and lists every field, and takes those that do not replicate from baseline.
func (m *Mirror) Apply(p *Patch, value, baseline layout.Ptr, changes *Changes) error {
	if m.opened && m.layout != p.layout || !m.opened && !p.open {
		return layout.ErrMismatch
	}
	if m.lacksNumbers {
		m.takeNumbers(value)
	}
	if p.bridge != nil {
		if err := m.translate(p, baseline.Addr()); err != nil {
			return err
		}
	}
	for i := range p.parts {
		if err := m.prepare(p, &p.parts[i]); err != nil {
			return layout.InField(p.layout.Fields[p.parts[i].field].Name, err)
		}
	}
	if p.open {
		m.applyOpen(p, value.Addr(), baseline.Addr(), changes)
		return nil
	}
	parts := p.parts
	for i := range p.sent.All() {
		var own *part
		for ; len(parts) > 0 && parts[0].field <= i; parts = parts[1:] {
			if parts[0].field == i {
				own = &parts[0]
			}
		}
		if changed, differs := m.applyField(p, i, own, value.Addr(), changes); changed {
			changes.addField(i, differs)
		}
		p.takeFault(i)
	}
	m.noteVersions(p)
	return nil
}

// prepare checks that a part can follow what the mirror holds, and turns deltas
// into the whole value. It changes only the patch.
func (m *Mirror) prepare(p *Patch, part *part) error {
	f := &p.layout.Fields[part.field]
	if f.Kind == layout.KindSlice && part.length > layout.SliceAt(f.In(m.received)).Len+len(part.edits) {
		return layout.ErrMismatch
	}
	if part.deltas == nil {
		return nil
	}
	held := m.versions[part.field]
	if held == noVersion {
		p.drop(part)
		return nil
	}
	if held > part.version || part.version-held > uint64(len(part.deltas)) {
		return layout.ErrMismatch
	}
	f.Node.Store(f.In(p.value), f.In(m.received), &p.fault)
	for _, delta := range part.deltas[len(part.deltas)-int(part.version-held):] {
		if p.fault.Err != nil {
			break
		}
		err := f.Node.Codec.ReadDelta(f.In(p.value), delta)
		if err != nil && !layout.IsPanic(err) {
			return err
		}
		p.fault.Note(err)
	}
	if p.fault.Err != nil {
		p.drop(part)
		p.takeFault(part.field)
	}
	return nil
}

func (m *Mirror) noteVersions(p *Patch) {
	for i := range p.parts {
		if part := &p.parts[i]; p.layout.Fields[part.field].Form == layout.FormChain {
			if m.versions == nil {
				m.versions = map[int]uint64{}
			}
			m.versions[part.field] = part.version
		}
	}
}

func (m *Mirror) applyOpen(p *Patch, value, baseline unsafe.Pointer, changes *Changes) {
	l, first := p.layout, !m.opened
	for i := range l.Fields {
		if !p.sent.Has(i) {
			p.complete(i, baseline)
			p.takeFault(i)
		}
	}
	if first {
		if m.layout != l {
			m.layout, m.received, m.steps = l, l.Whole.Alloc(), slices.Grow(m.steps[:0], l.Motions)[:l.Motions]
		}
		if baseline == nil {
			baseline = l.Zero
		}
		l.Whole.Assign(value, baseline)
	}
	for i := range l.Fields {
		if first {
			changes.addField(i, m.applyFirst(p, i, value, changes))
		} else if changed, differs := m.applyField(p, i, nil, value, changes); changed {
			changes.addField(i, differs)
		}
		p.takeFault(i)
	}
	m.opened = true
	m.noteVersions(p)
}

// applyFirst stores a field of a first open in value, which still shares memory
// with the baseline, and reports whether it differs from that.
func (m *Mirror) applyFirst(p *Patch, i int, value unsafe.Pointer, changes *Changes) (differs bool) {
	f := &p.layout.Fields[i]
	n, next, held := f.Node, f.In(p.value), f.In(value)
	if f.Form.IsMotion() {
		m.steps[f.Motion] = p.moves[f.Motion].Steps
	}
	differs = !n.Equal(held, next, &p.fault)
	if f.Form == layout.FormCollection {
		n.Clear(held)
		m.applyField(p, i, nil, value, changes)
	} else {
		n.Assign(f.In(m.received), next)
		n.Store(held, next, &p.fault)
	}
	return differs
}

// applyField reports whether a field differs from the last received, and from what
// value held.
func (m *Mirror) applyField(p *Patch, i int, part *part, value unsafe.Pointer, changes *Changes) (changed, differs bool) {
	f := &p.layout.Fields[i]
	n, next, last, held := f.Node, f.In(p.value), f.In(m.received), f.In(value)
	switch {
	case f.Form == layout.FormCollection:
		merge := merger{node: n, field: i, last: last, held: held, arena: p.arena, fault: &p.fault}
		return merge.merge(part, next, changes)
	case f.Form.IsMotion():
		move, steps := &p.moves[f.Motion], &m.steps[f.Motion]
		move.ApplyTo(steps)
		if move.Partial {
			f.StoreSteps(next, steps)
		}
	case f.Form == layout.FormArray && part != nil:
		n.Assign(next, last)
		for _, edit := range part.edits {
			n.Elem.Assign(n.Elem.Index(next, edit.index), edit.value)
		}
	}
	if n.Equal(last, next, &p.fault) {
		return false, false
	}
	differs = !n.Equal(held, next, &p.fault)
	n.Assign(last, next) // what next points to is fresh, and nothing will write to it
	n.Store(held, next, &p.fault)
	return true, differs
}
