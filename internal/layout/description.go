package layout

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

// A Description is all that a decoder needs to know of a layout, fit for JSON.
// It holds no Go type names. docs/protocol-values.md gives the meaning of each part.
type Description struct {
	Fields []FieldDescription `json:"fields"`
}

// A FieldDescription describes a field of a layout, or a member of a struct.
type FieldDescription struct {
	Name      string `json:"name"`
	Promoted  string `json:"promoted,omitempty"` // Name without its embedded structs, if it has any
	Condition string `json:"condition,omitempty"`
	Handled   bool   `json:"handled,omitempty"`
	Facing    bool   `json:"facing,omitempty"` // it is tagged so
	// Update is how a change travels, if not whole: "elements" or "deltas".
	Update string          `json:"update,omitempty"`
	Type   TypeDescription `json:"type"`
}

// A TypeDescription describes the encoding of a value.
type TypeDescription struct {
	// Kind is the name of a [Kind], or "time", which in a node is a custom type.
	Kind string `json:"kind"`
	// Bits is the width of a number, or of one component of a quat. It is 0 for a varint.
	Bits int `json:"bits,omitempty"`
	// Signed is set if a varint can be negative.
	Signed bool `json:"signed,omitempty"`
	// Min and Max are in decimal, since JSON numbers lack 64 bits. For a stepped
	// float they count steps.
	Min  string  `json:"min,omitempty"`
	Max  string  `json:"max,omitempty"`
	Step float64 `json:"step,omitempty"`
	// Float is the size, 32 or 64, to which a decoded float is rounded.
	Float   int  `json:"float,omitempty"`
	Degrees bool `json:"degrees,omitempty"`
	// Smooth is set if a number is tagged so. It changes nothing on the wire.
	Smooth bool `json:"smooth,omitempty"`
	// Length is the number of elements of an array, or of floats in a position, vector or quat.
	Length int `json:"length,omitempty"`
	// Axes names those floats, if they are the fields of a struct.
	Axes []string `json:"axes,omitempty"`
	// Limit is the most bytes or elements.
	Limit int `json:"limit,omitempty"`
	// Weight is that of each element in a command, if it is more than its type implies.
	Weight int64 `json:"weight,omitempty"`
	// Codec labels a custom type's format: "replica" or "binary". In replays of format 1, a time is
	// a custom type with the codec "time".
	Codec string `json:"codec,omitempty"`
	// Zero is the encoding of a custom type's zero value.
	Zero []byte `json:"zero,omitempty"`

	Key    *TypeDescription   `json:"key,omitempty"`
	Elem   *TypeDescription   `json:"elem,omitempty"`
	Fields []FieldDescription `json:"fields,omitempty"`
}

// Describe returns the layout's description.
func (l *Layout) Describe() Description {
	d := Description{Fields: make([]FieldDescription, len(l.Fields))}
	for i, f := range l.Fields {
		d.Fields[i] = FieldDescription{
			Name:      f.Name,
			Condition: f.Condition.String(),
			Handled:   i == l.handled,
			Facing:    l.facing.tagged && i == l.facing.field,
			Update:    map[Form]string{FormCollection: "elements", FormChain: "deltas"}[f.Form],
			Type:      *f.Node.describe(),
		}
		if f.promoted != f.Name {
			d.Fields[i].Promoted = f.promoted
		}
	}
	return d
}

func (n *Node) describe() *TypeDescription {
	if n == nil {
		return nil
	}
	d := &TypeDescription{
		Kind: n.Kind.String(), Length: n.Length, Axes: append([]string(nil), n.Axes...), Limit: n.Limit,
		Key: n.Key.describe(), Elem: n.Elem.describe(),
	}
	for _, m := range n.Members {
		d.Fields = append(d.Fields, FieldDescription{Name: m.Name, Type: *m.describe()})
	}
	s := &n.Scalar
	if s.op >= opRaw32 {
		d.Float = 32 << (s.op & 1)
	}
	if !s.Varying && n.Kind != KindBool {
		d.Bits = int(s.Bits)
	}
	d.Signed = n.Kind.isScalar() && s.Varying && s.signed
	d.Smooth = n.blends && n.Kind <= KindStepped
	switch n.Kind {
	case KindInt:
		d.Min, d.Max = s.bounds()
	case KindFloat:
		d.Min, d.Max = describeBound(s.min, s.Wide()), describeBound(s.max, s.Wide())
	case KindStepped:
		d.Min, d.Max = s.bounds()
		d.Step = s.Step
	case KindPosition:
		d.Step = s.Step
	case KindAngle:
		d.Degrees = s.Turn() == 360
	case KindQuat:
		d.Bits = s.componentBits()
	case KindCustom:
		n.describeCodec(d)
	}
	return d
}

func (n *Node) describeCodec(d *TypeDescription) {
	if n.Codec.Name == timeCodec {
		d.Kind = timeCodec
		return
	}
	d.Codec = n.Codec.Name
	if zero, err := n.Codec.append(nil, n.Alloc()); err == nil { // a failure is reported where the codec is used
		d.Zero = zero
	}
}

// codec undoes describeCodec.
func (d *TypeDescription) codec() *Codec {
	if d.Kind == timeCodec || d.Codec == timeCodec {
		zero, _ := appendTime(nil, time.Time{}) // it is in UTC
		return &Codec{Name: timeCodec, Zero: zero}
	}
	return &Codec{Name: d.Codec, Zero: d.Zero}
}

// describeBound returns one end of a raw float's range, or "" if that is its type's own.
func describeBound(v float64, wide bool) string {
	if math.Abs(v) == math.MaxFloat64 || !wide && math.Abs(v) == math.MaxFloat32 {
		return ""
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// Outline says in words what a type is, without the types within it.
func (n *Node) Outline() string {
	s := &n.Scalar
	text := n.Kind.String()
	switch n.Kind {
	case KindInt:
		lo, hi := s.bounds()
		return fmt.Sprintf("int from %s to %s", lo, hi)
	case KindFloat:
		return fmt.Sprintf("float%d from %.6g to %.6g", s.Bits, s.min, s.max)
	case KindStepped:
		return fmt.Sprintf("float from %.6g to %.6g in steps of %g", s.units(int64(s.Lo)), s.units(int64(s.Lo+s.Span)), s.Step)
	case KindAngle:
		return fmt.Sprintf("angle of %d bits, with a turn of %.3g", s.Bits, s.Turn())
	case KindQuat:
		return fmt.Sprintf("quat of %s in %d bits", n.outlineAxes(), s.componentBits())
	case KindPosition:
		return fmt.Sprintf("position of %s in steps of %g", n.outlineAxes(), s.Step)
	case KindVector:
		return fmt.Sprintf("vector of %s, each a %s", n.outlineAxes(), n.Elem.Outline())
	case KindArray:
		return fmt.Sprintf("array of %d", n.Length)
	case KindCustom:
		text = fmt.Sprintf("%q encoding", n.Codec.Name)
	}
	if n.Limit > 0 {
		text += fmt.Sprintf(" of up to %d", n.Limit)
	}
	return text
}

func (n *Node) outlineAxes() string {
	if len(n.Axes) == 0 {
		return fmt.Sprint(n.Length, " axes")
	}
	return fmt.Sprintf("%q", n.Axes)
}
