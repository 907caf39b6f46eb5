package layout

import "github.com/repgraph/repgraph/internal/bitio"

// IsPublic reports whether every connection gets the field when its object enters.
func (f *Field) IsPublic() bool { return f.Condition.refused&^anyOf(Initial).refused == 0 }

// WritePublic encodes, without symbols, the fields of v that every connection
// gets when its object enters. The bits say nothing of the others, so a digest
// of them may be shown to anyone.
func (l *Layout) WritePublic(w *bitio.Writer, v Ptr) error {
	e := Encoder{Writer: w}
	for i := range l.Fields {
		if f := &l.Fields[i]; f.IsPublic() && !e.TryEncode(f.Node, f.In(v.p)) {
			return InField(f.Name, e.Err)
		}
	}
	return nil
}
