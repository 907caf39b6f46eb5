package layout

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
)

// A Shape is a layout that is known only by its [Description], as in a replay.
// It reads what the layout wrote into a [State], and needs no Go type. Its nodes
// have none, so they serve only the methods of a shape.
type Shape struct{ fields []Field }

// maxShapeDepth is how deep the types of a description may nest.
const maxShapeDepth = 64

var errDescription = errors.New("its type is not described as any can be")

// NewShape checks a description, which may come from anywhere.
func NewShape(d Description) (*Shape, error) {
	if len(d.Fields) > MaxFields {
		return nil, fmt.Errorf("it has %d fields, and the most is %d", len(d.Fields), MaxFields)
	}
	if err := checkNames(d.Fields); err != nil {
		return nil, err
	}
	s := &Shape{fields: make([]Field, len(d.Fields))}
	for i, fd := range d.Fields {
		n, err := describedNode(&fd.Type, 0)
		if err != nil {
			return nil, inField(fd.Name, err)
		}
		f := Field{Name: fd.Name, Kind: n.kind, node: n, form: formWhole}
		switch {
		case fd.Update == "" && n.kind == KindPosition:
			f.form = formPosition
		case fd.Update == "elements" && (n.kind == KindSlice || n.key != nil):
			f.form = formCollection
		case fd.Update == "deltas" && n.kind == KindCustom:
			f.form = formChain
		case fd.Update != "":
			return nil, inField(fd.Name, errDescription)
		}
		s.fields[i] = f
	}
	return s, nil
}

func checkNames(fields []FieldDescription) error {
	seen := map[string]bool{}
	for _, f := range fields {
		if seen[f.Name] {
			return inField(f.Name, errors.New("it is described twice"))
		}
		seen[f.Name] = true
	}
	return nil
}

func describedNode(d *TypeDescription, depth int) (n *node, err error) {
	if d == nil || depth > maxShapeDepth || d.Limit < 0 || d.Limit > highestLimit || d.Length < 0 || d.Length > highestLimit {
		return nil, errDescription
	}
	n = &node{length: d.Length, limit: d.Limit, axes: d.Axes, minBits: minVarintBits}
	for n.kind.String() != d.Kind {
		n.kind++
		if n.kind > KindCustom {
			return nil, fmt.Errorf("there is no kind %q", d.Kind)
		}
	}
	switch n.kind {
	case KindPosition, KindVector, KindQuat:
		if d.Length < 2 || d.Length > 4 || n.kind == KindPosition && d.Length == 4 || len(d.Axes) != 0 && len(d.Axes) != d.Length {
			return nil, errDescription
		}
	case KindMap, KindList:
		n.key, err = describedNode(d.Key, depth+1)
		if err != nil || !slices.Contains([]Kind{KindInt, KindString, KindRef}, n.key.kind) {
			return nil, errDescription
		}
	case KindCustom:
		n.codec = &codec{name: d.Codec}
	}
	switch n.kind {
	case KindStruct:
		return n, n.describeMembers(d, depth)
	case KindVector, KindArray, KindOptional, KindSlice, KindMap, KindList:
		return n, n.describeElem(d, depth)
	case KindString, KindBytes, KindName, KindRef, KindCustom:
		return n, nil
	}
	n.scalar, err = describedScalar(n.kind, d)
	if !n.scalar.varying {
		n.minBits = int(n.scalar.bits)
	}
	return n, err
}

func (n *node) describeMembers(d *TypeDescription, depth int) error {
	if err := checkNames(d.Fields); err != nil {
		return err
	}
	n.minBits = 0
	for _, f := range d.Fields {
		inner, err := describedNode(&f.Type, depth+1)
		if err != nil {
			return inField(f.Name, err)
		}
		// Without the members that hold nothing, all work is paid for in bits.
		if inner.minBits > 0 {
			n.members, n.minBits = append(n.members, member{name: f.Name, node: inner}), 1
		}
	}
	return nil
}

func (n *node) describeElem(d *TypeDescription, depth int) (err error) {
	n.elem, err = describedNode(d.Elem, depth+1)
	if err != nil {
		return err
	}
	n.minBits = 1
	if n.kind == KindArray && (n.length == 0 || n.elem.minBits == 0) {
		n.length, n.minBits = 0, 0
	}
	if n.kind == KindSlice && n.elem.minBits == 0 || n.kind == KindVector && n.elem.kind != KindStepped {
		return errDescription
	}
	return nil
}

// describedScalar returns a scalar that stores 64 bits, or a float of its own size.
func describedScalar(kind Kind, d *TypeDescription) (s scalar, err error) {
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

func (s *scalar) describeRange(d *TypeDescription) error {
	var ends [2]uint64
	for i, text := range []string{d.Min, d.Max} {
		if v, err := strconv.ParseInt(text, 10, 64); err == nil {
			ends[i] = uint64(v)
		} else if ends[i], err = strconv.ParseUint(text, 10, 64); err != nil {
			return errDescription
		}
	}
	s.setRange(ends[0], ends[1])
	s.varying, s.signed = d.Bits == 0, d.Signed
	if s.op == opUint64 && d.Min[0] == '-' {
		s.op = opInt64
	}
	if s.span == 0 || !s.varying && int(s.bits) != d.Bits {
		return errDescription
	}
	return nil
}
