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

	// MinVarintBits is the size of the shortest varint.
	MinVarintBits = 5
)

// A compiler builds the nodes of one layout.
type compiler struct {
	open []reflect.Type // the types being compiled, outermost first
}

// compile returns the node for t, taking from options those that it uses.
func (c *compiler) compile(t reflect.Type, options *tag) (*Node, error) {
	if slices.Contains(c.open, t) {
		return nil, fmt.Errorf("%s contains itself; hold the parts in a list and link them by key, or use a Ref", t)
	}
	c.open = append(c.open, t)
	defer func() { c.open = c.open[:len(c.open)-1] }()

	n := &Node{Type: t, Size: t.Size(), flat: isFlat(t), MinBits: MinVarintBits}
	err := c.fill(n, options)
	switch n.Kind {
	case KindInt, KindFloat, KindStepped:
		n.blends = options.takeFlag("smooth")
	case KindAngle, KindQuat, KindPosition, KindVector:
		n.blends = true
	}
	if n.Kind.isScalar() && !n.Scalar.Varying {
		n.MinBits = int(n.Scalar.Bits)
	}
	if err == nil {
		n.weight = max(n.describedWeight(), n.memoryWeight())
	}
	return n, err
}

func (c *compiler) fill(n *Node, options *tag) (err error) {
	t := unwrap(n.Type)
	if t == reflect.TypeFor[ID]() {
		n.Kind, n.hasRefs, n.hasSymbols = KindRef, true, true
		return nil
	}
	list, isList := asKeyed(t)
	if !isList {
		list, isList = asStandInList(t)
	}
	if isList {
		n.Kind, n.Dict = KindList, list
		key, elem := list.types()
		return c.fillDictionary(n, key, elem, options)
	}
	if done, err := c.fillFloats(n, options); done {
		return err
	}
	n.Codec, err = codecOf(t)
	if n.Codec != nil || err != nil {
		n.Kind, n.Indirect = KindCustom, true
		n.Limit = options.takeInteger("max", defaultMaxBytes, 1, highestLimit)
		return cmp.Or(err, checkEncodedFields(t))
	}
	switch t.Kind() {
	case reflect.Bool:
		n.Kind = KindBool
		n.Scalar.setRange(0, 1)
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		n.Kind, n.Scalar = KindInt, integerScalar(t, options)
	case reflect.Float32, reflect.Float64:
		fillFloat(n, options)
	case reflect.String:
		n.Kind, n.Limit = KindString, options.takeInteger("max", defaultMaxString, 1, highestLimit)
		if options.takeFlag("name") {
			n.Kind, n.hasSymbols = KindName, true
		}
	case reflect.Struct:
		return c.fillStruct(n)
	case reflect.Array, reflect.Pointer, reflect.Slice:
		return c.fillSequence(n, options)
	case reflect.Map:
		n.Kind, n.Dict = KindMap, goMap{t}
		return c.fillDictionary(n, t.Key(), t.Elem(), options)
	case reflect.Interface:
		return fmt.Errorf(`the interface %s cannot replicate; use a struct with a pointer for each case, or skip it with rep:"-"`, t)
	default:
		return fmt.Errorf(`a %s cannot replicate; skip it with rep:"-"`, t.Kind())
	}
	return nil
}

// unwrap returns the Keyed, or the ID tagged layout:"ref", that is a struct's only
// field. It returns any other type as it is. The tag tells a Ref from a game's
// struct that keeps an ID to itself.
func unwrap(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Struct && t.NumField() == 1 {
		inner := t.Field(0)
		if _, ok := asKeyed(inner.Type); ok || inner.Type == reflect.TypeFor[ID]() && inner.Tag.Get("layout") == "ref" {
			return inner.Type
		}
	}
	return t
}

func fillFloat(n *Node, options *tag) {
	switch {
	case options.takeFlag("angle"):
		n.Kind, n.Scalar = KindAngle, angleScalar(n.Type, options)
	case options.has("step"):
		n.Kind, n.Scalar = KindStepped, steppedScalar(n.Type, options)
	default:
		n.Kind, n.Scalar = KindFloat, rawScalar(n.Type, options)
	}
}

// fillFloats handles a position, a vector or a quat, and reports whether n is one.
func (c *compiler) fillFloats(n *Node, options *tag) (done bool, err error) {
	float, length, axes := floatsOf(n.Type)
	switch {
	case (length == 2 || length == 3) && len(c.open) == 1 && options.takeFlag("position"):
		n.Kind, n.Scalar = KindPosition, unboundedSteps(float, options, math.MaxInt32)
	case length >= 2 && length <= 4 && options.takeFlag("vector"):
		if !options.has("step") {
			return true, errors.New("a vector needs a step; add one, as in step=0.01")
		}
		n.Kind = KindVector
		n.Elem, err = c.compile(reflect.TypeOf(zeroFloat(float)), options)
		n.MinBits = length * n.Elem.MinBits
	case length == 4 && options.takeFlag("quat"):
		n.Kind, n.Scalar = KindQuat, quatScalar(float, options)
	default:
		return false, nil
	}
	n.Length, n.Axes = length, axes
	return true, cmp.Or(err, checkAxes(n.Type))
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

func (c *compiler) fillStruct(n *Node) error {
	n.Kind, n.MinBits = KindStruct, 0
	err := eachField(n.Type, func(f reflect.StructField, options *tag) error {
		if options.condition != (Condition{}) {
			return errors.New("it is part of a value that is sent whole, so it cannot have its own condition; move the condition to the outer field")
		}
		options.takeFlag("atomic")
		inner, err := c.compile(f.Type, options)
		if err != nil {
			return err
		}
		n.Members = append(n.Members, Member{f.Name, f.Offset, inner})
		n.MinBits += inner.MinBits
		n.absorb(inner)
		return nil
	})
	if err == nil && len(n.Members) == 0 && n.Size > 0 {
		return errNoFields(n.Type)
	}
	return err
}

// fillSequence handles an array, a pointer or a slice.
func (c *compiler) fillSequence(n *Node, options *tag) (err error) {
	t := n.Type
	switch {
	case t.Kind() == reflect.Array:
		n.Kind, n.Length = KindArray, t.Len()
	case t.Kind() == reflect.Pointer:
		n.Kind, n.Indirect, n.MinBits = KindOptional, true, 1
	case t.Elem() == reflect.TypeFor[byte]():
		n.Kind, n.Indirect = KindBytes, true
		n.Limit = options.takeInteger("max", defaultMaxBytes, 1, highestLimit)
		return nil
	default:
		n.Kind, n.Indirect = KindSlice, true
		n.Limit = options.takeInteger("count", defaultCount, 1, highestLimit)
	}
	n.Elem, err = c.compile(t.Elem(), options)
	if err != nil {
		return err
	}
	n.absorb(n.Elem)
	if n.Kind == KindArray {
		n.MinBits = n.Length * n.Elem.MinBits
	}
	if n.Kind == KindSlice && n.Elem.MinBits == 0 {
		return fmt.Errorf("the elements of %s hold nothing; replicate their number as an integer", t)
	}
	return nil
}

func (c *compiler) fillDictionary(n *Node, key, elem reflect.Type, options *tag) (err error) {
	n.Indirect, n.Limit = true, options.takeInteger("count", defaultCount, 1, highestLimit)
	n.Key, err = c.compile(key, &tag{})
	if err != nil || !slices.Contains([]Kind{KindInt, KindString, KindRef}, n.Key.Kind) {
		return fmt.Errorf("%s cannot be a key; use an integer, a string or a Ref", key)
	}
	if s := &n.Key.Scalar; n.Key.Kind == KindInt && s.Bits > 8 {
		s.Varying, n.Key.MinBits = true, MinVarintBits // keys are mostly small
	}
	n.Elem, err = c.compile(elem, options)
	if err != nil {
		return err
	}
	n.absorb(n.Key)
	n.absorb(n.Elem)
	return nil
}
