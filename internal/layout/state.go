package layout

import (
	"cmp"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/internal/bitio"
)

// A State is one value of a [Shape]. It keeps each field as the bits in which it
// came, so writing it out again loses nothing. The zero State is the zero value.
type State struct {
	held []heldField // in order of index; the other fields are zero
}

type heldField struct {
	index   int
	point   point
	whole   snippet
	items   []snippet          // of a slice
	entries map[string]snippet // a key and its value, by the key's bits
}

// A snippet is the encoding of one value.
type snippet struct {
	data []byte
	bits int
}

// snip checks the next value, and returns its bits in the memory of old.
func (d decoder) snip(n *node, old snippet) snippet {
	start := *d.r
	d.loose(n)
	return d.since(start, old)
}

func (d decoder) since(start bitio.Reader, old snippet) snippet {
	if d.r.Err() != nil {
		return snippet{}
	}
	bits := d.r.Pos() - start.Pos()
	return snippet{start.Take(old.data[:0], bits), bits}
}

func (v *State) find(index int) (int, bool) {
	return slices.BinarySearchFunc(v.held, index, func(h heldField, index int) int { return cmp.Compare(h.index, index) })
}

// ReadOpen sets v to what [Table.WriteOpen] wrote against [ZeroRow]. An error fails r.
func (s *Shape) ReadOpen(r *bitio.Reader, v *State, names Names) {
	if r.Bool() {
		r.Fail(errMask) // no field needs zeroing
	}
	v.held = nil
	s.read(decoder{r: r, names: names}, v, nil, true)
}

// ReadUpdate applies what [Table.WriteWithoutDeltas] wrote, and returns the fields
// that it carried, in the memory of sent. An error fails r, and spoils v.
func (s *Shape) ReadUpdate(r *bitio.Reader, v *State, names Names, sent Mask) Mask {
	return s.read(decoder{r: r, names: names}, v, sent, false)
}

func (s *Shape) read(d decoder, v *State, sent Mask, open bool) Mask {
	sent = readMask(d.r, sent, len(s.fields))
	for i := range sent.All() {
		if d.r.Err() != nil {
			break
		}
		at, found := v.find(i)
		if !found {
			v.held = slices.Insert(v.held, at, heldField{index: i})
		}
		v.held[at].read(d, &s.fields[i], open)
	}
	return sent
}

func (h *heldField) read(d decoder, f *Field, open bool) {
	switch n := f.node; f.form {
	case formPosition:
		var width uint
		if !open {
			width = lowWidth(uint(d.r.Bits(widthCodeBits)))
		}
		h.point = h.point.nearest(n.readPoint(d.r, width), width)
	case formCollection:
		if byElement := !open && d.r.Bool(); n.kind == KindSlice {
			h.readItems(d, n, byElement)
		} else {
			h.readEntries(d, n, byElement)
		}
	case formChain:
		if !open && d.r.Bool() {
			d.r.Fail(ErrMismatch) // deltas mean nothing without the game's code
		}
		d.r.Uvarint() // the version, which only deltas need
		fallthrough
	default:
		h.whole = d.snip(n, h.whole)
	}
}

func (h *heldField) readItems(d decoder, n *node, byElement bool) {
	if !byElement {
		h.items = nil
		for left := d.r.Count(n.limit, 1); left > 0 && d.r.Err() == nil; left-- {
			h.items = append(h.items, d.snip(n.elem, snippet{}))
		}
		return
	}
	length, edits, before := d.r.Count(n.limit, 0), d.r.Count(n.limit, minVarintBits), len(h.items)
	if length > before+edits {
		d.r.Fail(ErrMismatch)
		return
	}
	h.items = append(h.items[:min(length, before)], make([]snippet, max(length-before, 0))...)
	for ; edits > 0 && d.r.Err() == nil; edits-- {
		if index := d.r.Uvarint(); index < uint64(length) {
			h.items[index] = d.snip(n.elem, h.items[index])
		} else {
			d.r.Fail(errIndex)
		}
	}
	if slices.ContainsFunc(h.items[min(length, before):], func(s snippet) bool { return s.bits == 0 }) {
		d.r.Fail(ErrMismatch)
	}
}

func (h *heldField) readEntries(d decoder, n *node, byElement bool) {
	if !byElement || h.entries == nil {
		h.entries = map[string]snippet{}
	}
	if byElement {
		for left := d.r.Count(n.limit+spareRemovals, 1); left > 0 && d.r.Err() == nil; left-- {
			delete(h.entries, string(d.snip(n.key, snippet{}).data))
		}
	}
	for left := d.r.Count(n.limit, 1); left > 0 && d.r.Err() == nil; left-- {
		start := *d.r
		key := d.snip(n.key, snippet{})
		d.loose(n.elem)
		h.entries[string(key.data)] = d.since(start, snippet{})
	}
	if len(h.entries) > n.limit {
		d.r.Fail(n.countFault(len(h.entries)))
	}
}

// WriteOpen writes what [Shape.ReadOpen] reads as v.
func (s *Shape) WriteOpen(w *bitio.Writer, v *State) {
	sent := NewMask(len(s.fields))
	for _, h := range v.held {
		sent.Set(h.index)
	}
	w.Bool(false)
	sent.write(w, len(s.fields))
	for i := range v.held {
		f := &s.fields[v.held[i].index]
		if f.form == formChain {
			w.Uvarint(0)
		}
		v.held[i].writeWhole(w, f)
	}
}

func (h *heldField) writeWhole(w *bitio.Writer, f *Field) {
	switch f.form {
	case formPosition:
		f.node.writePoint(w, h.point)
	case formCollection:
		w.Uvarint(uint64(len(h.items) + len(h.entries)))
		for _, item := range h.items {
			w.Append(item.data, item.bits)
		}
		for _, key := range slices.Sorted(maps.Keys(h.entries)) {
			w.Append(h.entries[key].data, h.entries[key].bits)
		}
	default:
		w.Append(h.whole.data, h.whole.bits)
	}
}

// loose returns a field's loose value, or nil if it is zero for never being sent.
func (s *Shape) loose(v *State, field int, names Names) any {
	at, found := v.find(field)
	if !found {
		return nil
	}
	h, f := &v.held[at], &s.fields[field]
	data := h.whole.data
	switch f.form {
	case formPosition:
		return f.node.loosePoint(h.point)
	case formCollection:
		var w bitio.Writer
		h.writeWhole(&w, f)
		data = w.Data()
	}
	return decoder{r: bitio.NewReader(data), names: names}.loose(f.node)
}

// Values returns the fields in a mask or, with nil, all of them: by name, and fit for JSON.
func (s *Shape) Values(v *State, fields Mask, names Names) map[string]any {
	const longestZeroArray = 1024
	values := map[string]any{}
	for i, f := range s.fields {
		if fields != nil && !fields.Has(i) {
			continue
		}
		values[f.Name] = s.loose(v, i, names)
		if values[f.Name] == nil {
			values[f.Name] = f.node.looseZero(longestZeroArray)
		}
	}
	return values
}

// WriteWithoutDeltas is [Table.WriteUpdate] for a reader that lacks the game's
// codecs: a custom value always goes whole. It reports whether any field changed.
func (t *Table) WriteWithoutDeltas(w *bitio.Writer, row Row, base uint64, visible Mask, uses *[]uint32) bool {
	if t.cellCount == 0 || !slices.ContainsFunc(t.layout.Fields, func(f Field) bool { return f.form == formChain }) {
		_, changed := t.WriteUpdate(w, row, base, visible, uses)
		return changed
	}
	sent := NewMask(len(t.slots))
	for i := range visible.All() {
		if t.record(row).stamp(i) > base {
			sent.Set(i)
		}
	}
	sent.write(w, len(t.slots))
	for i := range sent.All() {
		if s := &t.slots[i]; s.form == formChain {
			c := t.cell(row, s)
			w.Bool(false)
			c.history.writeWhole(w, &c.blob)
		} else {
			t.writeAlone(w, row, s, base, uses)
		}
	}
	return sent.Count() > 0
}
