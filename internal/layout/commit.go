package layout

import "unsafe"

// A Change says what a commit found.
type Change uint8

// The flags of a Change.
const (
	Changed Change = 1 << iota // some field changed, perhaps the position
	Moved                      // the position changed
)

// Commit quantizes v, compares it with the row, and stamps the fields that
// differ with frame. Frames start at 1 and never go back. A row may be
// committed again in the same frame until that frame has been encoded.
//
// A field with a bad value keeps its last good one, and is reported once until
// it is good again. A first commit stamps every field; a bad one is then the
// valid value nearest to zero.
func (t *Table) Commit(row Row, v Ptr, frame uint64) Change {
	words := t.row(row)
	if words[0] == 0 || len(t.faults) > 0 && t.faults[row] != nil {
		return t.commitAll(row, v.p, frame)
	}
	fields := t.every
	if len(t.sieve.words) > 0 {
		fields = t.sieve.sift(t.sifted, words, v.p)
	}
	return t.commitFields(row, words, fields, v.p, frame)
}

func (t *Table) commitFields(row Row, words []uint64, fields []int32, v unsafe.Pointer, frame uint64) Change {
	var change Change
	for _, i := range fields {
		s := &t.slots[i]
		p := unsafe.Add(v, s.offset)
		switch s.form {
		case formScalar:
			code, ok := s.scalar.quantize(p)
			if !ok {
				t.fault(row, s, p, nil)
			} else if difference := code ^ s.code(words); difference != 0 {
				words[s.at] ^= difference << (s.shift & 63)
				words[i] = frame
				change |= Changed
			}
		case formPosition:
			q, ok := s.node.quantizePoint(p)
			if track := t.trackOf(words); !ok {
				t.fault(row, s, p, nil)
			} else if step := q.distance(track.point); step != 0 {
				track.point, track.pace = q, track.pace.after(step, words[i], frame)
				words[i] = frame
				change |= Changed | Moved
			}
		default:
			if changed, err := t.commitCell(t.cell(row, s), s, p, frame); err != nil {
				t.fault(row, s, p, err)
			} else if changed {
				words[i] = frame
				change |= Changed
			}
		}
	}
	return change
}

// commitAll looks at every field, for a row that is new or has a bad field.
func (t *Table) commitAll(row Row, v unsafe.Pointer, frame uint64) Change {
	words := t.row(row)
	first := words[0] == 0
	if first {
		t.blank(row, frame)
	}
	t.sieve.sift(t.sifted, words, v)
	clear(t.failed)
	change := t.commitFields(row, words, t.every, v, frame)
	if t.failed.Count() > 0 {
		copy(t.faults[row], t.failed)
	} else if len(t.faults) > 0 {
		delete(t.faults, row)
	}
	if first {
		change = Changed
		if t.layout.HasPosition() {
			t.trackOf(words).pace = 0
			change |= Moved
		}
	}
	return change
}

// blank sets each field of a new row to the valid value nearest to zero.
func (t *Table) blank(row Row, frame uint64) {
	words := t.row(row)
	words[0] = frame // even if there is no field
	for i := range t.slots {
		s := &t.slots[i]
		words[i] = frame
		switch s.form {
		case formPosition:
		case formScalar:
			words[s.at] |= s.scalar.blank() << s.shift
		default:
			t.blankCell(t.cell(row, s), s, frame)
		}
	}
}

// fault records that the field at p is bad, and reports it if that is news.
// For a scalar or a position, err is nil, and is only built if it is needed.
func (t *Table) fault(row Row, s *slot, p unsafe.Pointer, err error) {
	field := int(s.index)
	t.failed.Set(field)
	if t.faults[row].Has(field) {
		return
	}
	if t.faults[row] == nil {
		t.faults[row] = NewMask(len(t.slots))
	}
	t.faults[row].Set(field)
	switch s.form {
	case formScalar:
		err = s.scalar.fault(s.node.value(p))
	case formPosition:
		err = s.node.pointFault(p)
	}
	if t.report != nil {
		t.report(t.layout.Fields[field].Name, err)
	}
}

// Differs returns the first field in which v has a good value that the row
// lacks. It changes no row, and ignores the marks of keyed lists.
func (t *Table) Differs(row Row, v Ptr) (field string, differs bool) {
	words := t.row(row)
	for i := range t.slots {
		s := &t.slots[i]
		p := unsafe.Add(v.p, s.offset)
		switch {
		case words[i] == 0:
			differs = true
		case s.form == formScalar:
			code, ok := s.scalar.quantize(p)
			differs = ok && code != s.code(words)
		case s.form == formPosition:
			q, ok := s.node.quantizePoint(p)
			differs = ok && q != t.trackOf(words).point
		default:
			differs = t.cellDiffers(t.cell(row, s), s, p)
		}
		if differs {
			return t.layout.Fields[i].Name, true
		}
	}
	return "", false
}
