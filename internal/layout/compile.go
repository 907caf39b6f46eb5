package layout

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
)

// The limits that apply where a tag gives none, and the highest that it may give.
const (
	defaultMaxString = 1 << 20
	defaultMaxBytes  = 1 << 24
	defaultCount     = 1 << 20
	highestLimit     = 1<<28 - 1

	minVarintBits = 5
)

// A compiler builds the nodes of one layout.
type compiler struct {
	open []reflect.Type // the types being compiled, outermost first
}

// compile returns the node for t, taking from options those that it uses.
func (c *compiler) compile(t reflect.Type, options *tag) (*node, error) {
	if slices.Contains(c.open, t) {
		return nil, fmt.Errorf("%s contains itself; hold the parts in a list and link them by key, or use a Ref", t)
	}
	c.open = append(c.open, t)
	defer func() { c.open = c.open[:len(c.open)-1] }()

	n := &node{typ: t, size: t.Size(), flat: isFlat(t), minBits: minVarintBits}
	err := c.fill(n, options)
	if n.kind.isScalar() && !n.scalar.varying {
		n.minBits = int(n.scalar.bits)
	}
	if err == nil {
		n.weight = max(n.describedWeight(), n.memoryWeight())
	}
	return n, err
}

func (c *compiler) fill(n *node, options *tag) (err error) {
	t := unwrap(n.typ)
	if isID(t) {
		n.kind, n.hasRefs, n.hasSymbols = KindRef, true, true
		return nil
	}
	if list, ok := asKeyed(t); ok {
		n.kind, n.dict = KindList, list
		key, elem := list.types()
		return c.fillDictionary(n, key, elem, options)
	}
	if done, err := c.fillFloats(n, options); done {
		return err
	}
	n.codec, err = codecOf(t)
	if n.codec != nil || err != nil {
		n.kind, n.indirect = KindCustom, true
		n.limit = options.integer("max", defaultMaxBytes, 1, highestLimit)
		return cmp.Or(err, checkEncodedFields(t))
	}
	switch t.Kind() {
	case reflect.Bool:
		n.kind = KindBool
		n.scalar.setRange(0, 1)
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		n.kind, n.scalar = KindInt, integerScalar(t, options)
	case reflect.Float32, reflect.Float64:
		fillFloat(n, options)
	case reflect.String:
		n.kind, n.limit = KindString, options.integer("max", defaultMaxString, 1, highestLimit)
		if options.flag("name") {
			n.kind, n.hasSymbols = KindName, true
		}
	case reflect.Struct:
		return c.fillStruct(n)
	case reflect.Array, reflect.Pointer, reflect.Slice:
		return c.fillSequence(n, options)
	case reflect.Map:
		n.kind, n.dict = KindMap, goMap{t}
		return c.fillDictionary(n, t.Key(), t.Elem(), options)
	case reflect.Interface:
		return fmt.Errorf(`the interface %s cannot replicate; use a struct with a pointer for each case, or skip it with rep:"-"`, t)
	default:
		return fmt.Errorf(`a %s cannot replicate; skip it with rep:"-"`, t.Kind())
	}
	return nil
}

// unwrap returns the Keyed, or the unexported ID, that is a struct's only field.
// It returns any other type as it is.
func unwrap(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Struct && t.NumField() == 1 {
		inner := t.Field(0)
		if _, ok := asKeyed(inner.Type); ok || inner.Type == reflect.TypeFor[ID]() && !inner.IsExported() {
			return inner.Type
		}
	}
	return t
}

func fillFloat(n *node, options *tag) {
	switch {
	case options.flag("angle"):
		n.kind, n.scalar = KindAngle, angleScalar(n.typ, options)
	case options.has("step"):
		n.kind, n.scalar = KindStepped, steppedScalar(n.typ, options)
	default:
		n.kind, n.scalar = KindFloat, rawScalar(n.typ, options)
	}
}

// fillFloats handles a position, a vector or a quat, and reports whether n is one.
func (c *compiler) fillFloats(n *node, options *tag) (done bool, err error) {
	float, length, axes := floatsOf(n.typ)
	switch {
	case (length == 2 || length == 3) && len(c.open) == 1 && options.flag("position"):
		n.kind, n.scalar = KindPosition, unboundedSteps(float, options, math.MaxInt32)
	case length >= 2 && length <= 4 && options.flag("vector"):
		if !options.has("step") {
			return true, errors.New("a vector needs a step; add one, as in step=0.01")
		}
		n.kind = KindVector
		n.elem, err = c.compile(reflect.TypeOf(zeroFloat(float)), options)
		n.minBits = length * n.elem.minBits
	case length == 4 && options.flag("quat"):
		n.kind, n.scalar = KindQuat, quatScalar(float, options)
	default:
		return false, nil
	}
	n.length, n.axes = length, axes
	return true, cmp.Or(err, checkAxes(n.typ))
}

// zeroFloat returns a float of t's size that has none of its methods.
func zeroFloat(t reflect.Type) any {
	if t.Kind() == reflect.Float32 {
		return float32(0)
	}
	return float64(0)
}

// floatsOf takes apart a struct or array that is nothing but floats of one
// size. For any other type, length is 0.
func floatsOf(t reflect.Type) (float reflect.Type, length int, axes []string) {
	isFloat := func(t reflect.Type) bool { return t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64 }
	if t.Kind() == reflect.Array && isFloat(t.Elem()) {
		return t.Elem(), t.Len(), nil
	}
	if t.Kind() != reflect.Struct {
		return nil, 0, nil
	}
	for f := range t.Fields() {
		if !isFloat(f.Type) || float != nil && f.Type.Kind() != float.Kind() {
			return nil, 0, nil
		}
		float, axes = f.Type, append(axes, f.Name)
	}
	return float, len(axes), axes
}

func (c *compiler) fillStruct(n *node) error {
	n.kind, n.minBits = KindStruct, 0
	err := eachField(n.typ, func(f reflect.StructField, options *tag) error {
		if options.condition != (Condition{}) {
			return errors.New("it is part of a value that is sent whole, so it cannot have its own condition; move the condition to the outer field")
		}
		options.flag("atomic")
		inner, err := c.compile(f.Type, options)
		if err != nil {
			return err
		}
		n.members = append(n.members, member{f.Name, f.Offset, inner})
		n.minBits += inner.minBits
		n.absorb(inner)
		return nil
	})
	if err == nil && len(n.members) == 0 && n.size > 0 {
		return errNoFields(n.typ)
	}
	return err
}

// fillSequence handles an array, a pointer or a slice.
func (c *compiler) fillSequence(n *node, options *tag) (err error) {
	t := n.typ
	switch {
	case t.Kind() == reflect.Array:
		n.kind, n.length = KindArray, t.Len()
	case t.Kind() == reflect.Pointer:
		n.kind, n.indirect, n.minBits = KindOptional, true, 1
	case t.Elem() == reflect.TypeFor[byte]():
		n.kind, n.indirect = KindBytes, true
		n.limit = options.integer("max", defaultMaxBytes, 1, highestLimit)
		return nil
	default:
		n.kind, n.indirect = KindSlice, true
		n.limit = options.integer("count", defaultCount, 1, highestLimit)
	}
	n.elem, err = c.compile(t.Elem(), options)
	if err != nil {
		return err
	}
	n.absorb(n.elem)
	if n.kind == KindArray {
		n.minBits = n.length * n.elem.minBits
	}
	if n.kind == KindSlice && n.elem.minBits == 0 {
		return fmt.Errorf("the elements of %s hold nothing; replicate their number as an integer", t)
	}
	return nil
}

func (c *compiler) fillDictionary(n *node, key, elem reflect.Type, options *tag) (err error) {
	n.indirect, n.limit = true, options.integer("count", defaultCount, 1, highestLimit)
	n.key, err = c.compile(key, &tag{})
	if err != nil || !slices.Contains([]Kind{KindInt, KindString, KindRef}, n.key.kind) {
		return fmt.Errorf("%s cannot be a key; use an integer, a string or a Ref", key)
	}
	if s := &n.key.scalar; n.key.kind == KindInt && s.bits > 8 {
		s.varying, n.key.minBits = true, minVarintBits // keys are mostly small
	}
	n.elem, err = c.compile(elem, options)
	if err != nil {
		return err
	}
	n.absorb(n.key)
	n.absorb(n.elem)
	return nil
}
