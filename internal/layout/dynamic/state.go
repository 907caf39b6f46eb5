package dynamic

import (
	"cmp"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// A State is one value of a [Shape]. It keeps each field as the bits in which it
// came, so writing it out again loses nothing. The zero State is the zero value.
type State struct {
	held []heldField // in order of index; the other fields are zero
}

type heldField struct {
	index   int
	point   layout.Point
	whole   snippet
	items   []snippet          // of a slice
	entries map[string]snippet // a key and its value, by the key's bits
}

// A snippet is the encoding of one value.
type snippet struct {
	data []byte
	bits int
}

// readSnippet checks the next value, and returns its bits in the memory of old.
func readSnippet(d layout.Decoder, n *layout.Node, old snippet) snippet {
	start := *d.Reader
	readLoose(d, n)
	return snippetSince(d, start, old)
}

func snippetSince(d layout.Decoder, start bitio.Reader, old snippet) snippet {
	if d.Reader.Err() != nil {
		return snippet{}
	}
	bits := d.Reader.Pos() - start.Pos()
	return snippet{start.Take(old.data[:0], bits), bits}
}

func (v *State) find(index int) (int, bool) {
	return slices.BinarySearchFunc(v.held, index, func(h heldField, index int) int { return cmp.Compare(h.index, index) })
}

// ReadOpen sets v to what shadow.Table.WriteOpen wrote against shadow.ZeroRow. An
// error fails r.
func (s *Shape) ReadOpen(r *bitio.Reader, v *State, names layout.Names) {
	if r.Bool() {
		r.Fail(layout.ErrMask) // no field needs zeroing
	}
	v.held = nil
	s.read(layout.Decoder{Reader: r, Names: names}, v, nil, true)
}

// ReadUpdate applies what shadow.Table.WriteReplayUpdate wrote, and returns the fields
// that it carried, in the memory of sent. An error fails r, and spoils v.
func (s *Shape) ReadUpdate(r *bitio.Reader, v *State, names layout.Names, sent layout.Mask) layout.Mask {
	return s.read(layout.Decoder{Reader: r, Names: names}, v, sent, false)
}

func (s *Shape) read(d layout.Decoder, v *State, sent layout.Mask, open bool) layout.Mask {
	sent = layout.ReadMask(d.Reader, sent, len(s.fields))
	for i := range sent.All() {
		if d.Reader.Err() != nil {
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

func (h *heldField) read(d layout.Decoder, f *layout.Field, open bool) {
	switch n := f.Node; f.Form {
	case layout.FormPosition:
		var width uint
		if !open {
			width = layout.LowWidth(uint(d.Reader.Bits(layout.WidthCodeBits)))
		}
		h.point = h.point.Nearest(n.ReadPoint(d.Reader, width), width)
	case layout.FormCollection:
		if byElement := !open && d.Reader.Bool(); n.Kind == layout.KindSlice {
			h.readItems(d, n, byElement)
		} else {
			h.readEntries(d, n, byElement)
		}
	case layout.FormChain:
		if !open && d.Reader.Bool() {
			d.Reader.Fail(layout.ErrMismatch) // deltas mean nothing without the game's code
		}
		d.Reader.Uvarint() // the version, which only deltas need
		fallthrough
	default:
		h.whole = readSnippet(d, n, h.whole)
	}
}

func (h *heldField) readItems(d layout.Decoder, n *layout.Node, byElement bool) {
	if !byElement {
		h.items = nil
		for left := d.Reader.Count(n.Limit, 1); left > 0 && d.Reader.Err() == nil; left-- {
			h.items = append(h.items, readSnippet(d, n.Elem, snippet{}))
		}
		return
	}
	length, edits, before := d.Reader.Count(n.Limit, 0), d.Reader.Count(n.Limit, layout.MinVarintBits), len(h.items)
	if length > before+edits {
		d.Reader.Fail(layout.ErrMismatch)
		return
	}
	h.items = append(h.items[:min(length, before)], make([]snippet, max(length-before, 0))...)
	for ; edits > 0 && d.Reader.Err() == nil; edits-- {
		if index := d.Reader.Uvarint(); index < uint64(length) {
			h.items[index] = readSnippet(d, n.Elem, h.items[index])
		} else {
			d.Reader.Fail(layout.ErrIndex)
		}
	}
	if slices.ContainsFunc(h.items[min(length, before):], func(s snippet) bool { return s.bits == 0 }) {
		d.Reader.Fail(layout.ErrMismatch)
	}
}

func (h *heldField) readEntries(d layout.Decoder, n *layout.Node, byElement bool) {
	if !byElement || h.entries == nil {
		h.entries = map[string]snippet{}
	}
	if byElement {
		for left := d.Reader.Count(n.Limit+layout.SpareRemovals, 1); left > 0 && d.Reader.Err() == nil; left-- {
			delete(h.entries, string(readSnippet(d, n.Key, snippet{}).data))
		}
	}
	for left := d.Reader.Count(n.Limit, 1); left > 0 && d.Reader.Err() == nil; left-- {
		start := *d.Reader
		key := readSnippet(d, n.Key, snippet{})
		readLoose(d, n.Elem)
		h.entries[string(key.data)] = snippetSince(d, start, snippet{})
	}
	if len(h.entries) > n.Limit {
		d.Reader.Fail(n.CountFault(len(h.entries)))
	}
}

// WriteOpen writes what [Shape.ReadOpen] reads as v.
func (s *Shape) WriteOpen(w *bitio.Writer, v *State) {
	sent := layout.NewMask(len(s.fields))
	for _, h := range v.held {
		sent.Set(h.index)
	}
	w.Bool(false)
	sent.Write(w, len(s.fields))
	for i := range v.held {
		f := &s.fields[v.held[i].index]
		if f.Form == layout.FormChain {
			w.Uvarint(0)
		}
		v.held[i].writeWhole(w, f)
	}
}

func (h *heldField) writeWhole(w *bitio.Writer, f *layout.Field) {
	switch f.Form {
	case layout.FormPosition:
		f.Node.WritePoint(w, h.point)
	case layout.FormCollection:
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
func (s *Shape) loose(v *State, field int, names layout.Names) any {
	at, found := v.find(field)
	if !found {
		return nil
	}
	h, f := &v.held[at], &s.fields[field]
	data := h.whole.data
	switch f.Form {
	case layout.FormPosition:
		return loosePoint(f.Node, h.point)
	case layout.FormCollection:
		var w bitio.Writer
		h.writeWhole(&w, f)
		data = w.Data()
	}
	return readLoose(layout.Decoder{Reader: bitio.NewReader(data), Names: names}, f.Node)
}

// Values returns the fields in a mask or, with nil, all of them: by name, and fit for JSON.
func (s *Shape) Values(v *State, fields layout.Mask, names layout.Names) map[string]any {
	const longestZeroArray = 1024
	values := map[string]any{}
	for i, f := range s.fields {
		if fields != nil && !fields.Has(i) {
			continue
		}
		values[f.Name] = s.loose(v, i, names)
		if values[f.Name] == nil {
			values[f.Name] = looseZero(f.Node, longestZeroArray)
		}
	}
	return values
}
