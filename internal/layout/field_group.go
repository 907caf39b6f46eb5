package layout

import "github.com/repgraph/repgraph/internal/bitio"

// A FieldGroup is 64 fields of a layout, or the rest of them: one word of a [Mask].
// An update takes the groups in turn. It says which of a group's fields it has, and
// then gives those.
type FieldGroup struct {
	Len int
	// Usual is the motion fields that everyone sees. Most updates have just those, or
	// just the position.
	Usual uint64
	// Numbers is the scalars and the motion fields.
	Numbers  uint64
	position uint64 // or 0, if that is not usual or is all that is
}

func groupFields(fields []Field) []FieldGroup {
	groups := make([]FieldGroup, MaskWords(len(fields)))
	for i := range fields {
		f, g := &fields[i], &groups[i/64]
		g.Len++
		if f.Form == FormScalar || f.Form.IsMotion() {
			g.Numbers |= 1 << (i % 64)
		}
		if !f.Form.IsMotion() || f.Condition != (Condition{}) {
			continue
		}
		g.Usual |= 1 << (i % 64)
		if f.Form == FormPosition {
			g.position = 1 << (i % 64)
		}
	}
	for i := range groups {
		if g := &groups[i]; g.position == g.Usual {
			g.position = 0
		}
	}
	return groups
}

// CommonSet returns what [FieldGroup.WriteSet] writes for the usual fields or for the position
// alone, and zero for any others.
func (g *FieldGroup) CommonSet(fields uint64) bitio.Code {
	switch fields {
	case 0:
	case g.Usual:
		return bitio.NewCode(0b1, 1)
	case g.position:
		return bitio.NewCode(0b10, 2)
	}
	return 0
}

// WriteSet says which of the group's fields an update has. It has a bit for each common
// set that the group has, up to the first that is right, and then a mask if none is.
func (g *FieldGroup) WriteSet(w *bitio.Writer, fields uint64) {
	if set := g.CommonSet(fields); set != 0 {
		w.Code(set)
		return
	}
	w.Bits(0, int(min(g.Usual, 1)+min(g.position, 1)))
	Mask{fields}.Write(w, g.Len)
}

// ReadSet reads what [FieldGroup.WriteSet] wrote.
func (g *FieldGroup) ReadSet(r *bitio.Reader) uint64 {
	for _, common := range [...]uint64{g.Usual, g.position} {
		if common != 0 && r.Bool() {
			return common
		}
	}
	var fields [1]uint64
	Mask(fields[:]).read(r, g.Len)
	return fields[0]
}
