package layout

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
)

// maxDescribedDepth is how deep the types of a description may nest.
const maxDescribedDepth = 64

var errDescription = errors.New("its type is not described as any can be")

// DescribedFields returns the fields of a description, which may come from
// anywhere. Their nodes have no Go type, and their forms are those of a replay.
func DescribedFields(d Description) ([]Field, error) {
	if len(d.Fields) > MaxFields {
		return nil, fmt.Errorf("it has %d fields, and the most is %d", len(d.Fields), MaxFields)
	}
	if err := checkNames(d.Fields); err != nil {
		return nil, err
	}
	fields := make([]Field, len(d.Fields))
	for i, fd := range d.Fields {
		n, err := describedNode(&fd.Type, 0)
		if err != nil {
			return nil, InField(fd.Name, err)
		}
		f := Field{Name: fd.Name, Kind: n.Kind, Node: n, Form: FormWhole}
		switch {
		case fd.Update == "" && n.Kind == KindPosition:
			f.Form = FormPosition
		case fd.Update == "elements" && (n.Kind == KindSlice || n.Key != nil):
			f.Form = FormCollection
		case fd.Update == "deltas" && fd.Type.Kind == KindCustom.String():
			f.Form = FormChain
		case fd.Update != "":
			return nil, InField(fd.Name, errDescription)
		}
		fields[i] = f
	}
	return fields, nil
}

// DescribedLayout returns the layout of a description as it travels on the wire. It
// has no Go type, so it serves only to read and write bits, in package convert.
func DescribedLayout(d Description) (*Layout, error) {
	fields, err := DescribedFields(d)
	if err != nil {
		return nil, err
	}
	l := &Layout{position: -1, handled: -1}
	for i := range fields {
		f := &fields[i]
		f.Condition, err = ParseCondition(d.Fields[i].Condition)
		if err != nil {
			return nil, InField(f.Name, err)
		}
		switch f.Kind {
		case KindPosition:
			if l.position >= 0 {
				return nil, InField(f.Name, errors.New("it is a second position"))
			}
			l.position = i
		case KindVector:
			f.Form = FormVector
		case KindAngle, KindQuat:
			f.Form, f.Rotation = FormRotation, rotationFormat(f.Node)
		case KindArray:
			f.Form = FormArray
		}
		if f.Form.IsMotion() {
			f.Motion = l.Motions
			l.Motions++
		}
		if d.Fields[i].Handled {
			l.handled = i
		}
		if err := l.noteFacing(f, d.Fields[i].Facing); err != nil {
			return nil, InField(f.Name, err)
		}
		l.Fields = fields[:i+1]
		l.weight += f.Node.fixedWeight()
	}
	l.Groups = groupFields(fields)
	return l, nil
}

func checkNames(fields []FieldDescription) error {
	seen := map[string]bool{}
	for _, f := range fields {
		if seen[f.Name] {
			return InField(f.Name, errors.New("it is described twice"))
		}
		seen[f.Name] = true
	}
	return nil
}

func describedNode(d *TypeDescription, depth int) (n *Node, err error) {
	if d == nil || depth > maxDescribedDepth || d.Limit < 0 || d.Limit > highestLimit || d.Length < 0 || d.Length > highestLimit {
		return nil, errDescription
	}
	n = &Node{Length: d.Length, Limit: d.Limit, Axes: d.Axes, MinBits: MinVarintBits}
	kind := d.Kind
	if kind == timeCodec {
		kind = KindCustom.String()
	}
	for n.Kind.String() != kind {
		n.Kind++
		if n.Kind > KindCustom {
			return nil, fmt.Errorf("there is no kind %q", d.Kind)
		}
	}
	switch n.Kind {
	case KindPosition, KindVector, KindQuat:
		if d.Length < 2 || d.Length > 4 || n.Kind == KindPosition && d.Length == 4 || len(d.Axes) != 0 && len(d.Axes) != d.Length {
			return nil, errDescription
		}
	case KindMap, KindList:
		n.Key, err = describedNode(d.Key, depth+1)
		if err != nil || !slices.Contains([]Kind{KindInt, KindString, KindRef}, n.Key.Kind) {
			return nil, errDescription
		}
	case KindCustom:
		n.Codec = d.codec()
	}
	switch n.Kind {
	case KindStruct:
		return n, n.describeMembers(d, depth)
	case KindVector, KindArray, KindOptional, KindSlice, KindMap, KindList:
		return n, n.describeElem(d, depth)
	case KindString, KindBytes, KindName, KindRef, KindCustom:
		return n, nil
	}
	n.Scalar, err = describedScalar(n.Kind, d)
	if !n.Scalar.Varying {
		n.MinBits = int(n.Scalar.Bits)
	}
	return n, err
}

func (n *Node) describeMembers(d *TypeDescription, depth int) error {
	if err := checkNames(d.Fields); err != nil {
		return err
	}
	n.MinBits = 0
	for _, f := range d.Fields {
		inner, err := describedNode(&f.Type, depth+1)
		if err != nil {
			return InField(f.Name, err)
		}
		// Without the members that hold nothing, all work is paid for in bits.
		if inner.MinBits > 0 {
			n.Members, n.MinBits = append(n.Members, Member{Name: f.Name, Node: inner}), 1
		}
	}
	return nil
}

func (n *Node) describeElem(d *TypeDescription, depth int) (err error) {
	n.Elem, err = describedNode(d.Elem, depth+1)
	if err != nil {
		return err
	}
	n.MinBits, n.weight = 1, max(n.describedWeight(), d.Weight)
	if n.Kind == KindArray && (n.Length == 0 || n.Elem.MinBits == 0) {
		n.Length, n.MinBits = 0, 0
	}
	if n.Kind == KindSlice && n.Elem.MinBits == 0 || n.Kind == KindVector && n.Elem.Kind != KindStepped {
		return errDescription
	}
	return nil
}

// describedScalar returns a scalar that stores 64 bits, or a float of its own size.
func describedScalar(kind Kind, d *TypeDescription) (s Scalar, err error) {
	float, options := reflect.TypeFor[float64](), &tag{options: map[string]string{"bits": strconv.Itoa(d.Bits)}}
	if d.Float == 32 {
		float = reflect.TypeFor[float32]()
	}
	switch kind {
	case KindBool:
		s.op = opUint64
		s.setRange(0, 1)
	case KindInt:
		s.op = opUint64
		err = s.describeRange(d)
	case KindFloat:
		if d.Min != "" {
			options.options["min"] = d.Min
		}
		if d.Max != "" {
			options.options["max"] = d.Max
		}
		s = rawScalar(float, options)
	case KindStepped, KindPosition:
		options.options["step"] = strconv.FormatFloat(d.Step, 'g', -1, 64)
		s = unboundedSteps(float, options, math.MaxInt32)
		if kind == KindStepped {
			err = s.describeRange(d)
		}
	case KindAngle:
		if d.Degrees {
			options.options["degrees"] = ""
		}
		s = angleScalar(float, options)
	case KindQuat:
		s = quatScalar(float, options)
		if d.Length != 4 {
			err = errDescription
		}
	}
	return s, errors.Join(err, options.err)
}

func (s *Scalar) describeRange(d *TypeDescription) error {
	var ends [2]uint64
	for i, text := range []string{d.Min, d.Max} {
		if v, err := strconv.ParseInt(text, 10, 64); err == nil {
			ends[i] = uint64(v)
		} else if v, err := strconv.ParseUint(text, 10, 64); err == nil {
			ends[i] = v
		} else {
			return errDescription
		}
	}
	s.setRange(ends[0], ends[1])
	s.Varying, s.signed = d.Bits == 0, d.Signed || d.Bits != 0 && d.Min[0] == '-'
	if s.op == opUint64 && d.Min[0] == '-' {
		s.op = opInt64
	}
	if s.Span == 0 || !s.Varying && int(s.Bits) != d.Bits {
		return errDescription
	}
	return nil
}
