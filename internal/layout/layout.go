package layout

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unsafe"
)

// MaxFields is the most fields that a layout may have, after flattening.
const MaxFields = 4096

// A Layout is a compiled struct type. It never changes, and is safe for concurrent use.
type Layout struct {
	// Type is the struct type.
	Type reflect.Type
	// Fields are the replicated fields, flattened, in order of declaration.
	Fields []Field
	// Groups divides them for updates.
	Groups []FieldGroup
	// Motions is the number of motion fields.
	Motions int

	Whole    *Node // the struct as one value, whose members are the fields
	Zero     unsafe.Pointer
	weight   int64 // of a command with these arguments, without the elements that they point to
	position int   // the index of that field, or -1
	handled  int   // likewise
	facing   facing
	posed    []int // the fields of a pose
	visible  [allTraits + 1]Mask
}

// A Field is a part of a struct that is compared, stamped and sent by itself.
type Field struct {
	// Name is the path from the struct, such as "Stats.Health". An embedded
	// struct is part of the path, under the name of its type.
	Name string
	// Condition includes those of the structs around the field.
	Condition Condition
	Kind      Kind
	Type      reflect.Type
	// Key and Elem are the types in the element events of a collection that is
	// sent by element, and otherwise nil. The key of a slice is int.
	Key, Elem reflect.Type
	// HasRefs is set if a reference can be anywhere within the field.
	HasRefs bool

	promoted string // Name without its embedded structs
	withheld bool   // it, or a struct around it, is tagged to=never
	Offset   uintptr
	Node     *Node
	Form     Form
	Motion   int            // its index among the motion fields, if it is one
	Rotation RotationFormat // of an angle or a quat
}

// A Form is how a field is kept in a row and sent in an update.
type Form uint8

// The forms.
const (
	FormScalar     Form = iota // a code in the row
	FormPosition               // steps in the row, sent as a move
	FormVector                 // likewise
	FormRotation               // a code in the row, sent as a move
	FormWhole                  // encoded bits, in a cell
	FormArray                  // encoded bits and a stamp for each element, in a cell
	FormCollection             // stamped elements, in a cell
	FormChain                  // encoded bits and the latest deltas, in a cell
)

// IsMotion reports whether an update can carry the field as a [Move].
func (f Form) IsMotion() bool { return f >= FormPosition && f <= FormRotation }

// In returns the address of the field within the struct at v.
func (f *Field) In(v unsafe.Pointer) unsafe.Pointer { return unsafe.Add(v, f.Offset) }

// Compile returns the layout of a struct type. An error names the field and the fix.
func Compile(t reflect.Type) (*Layout, error) {
	if t == nil || t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%v is not a struct; wrap it in one", t)
	}
	l := &Layout{Type: t, position: -1, handled: -1}
	l.Whole = &Node{Kind: KindStruct, Type: t, Size: t.Size(), flat: isFlat(t)}
	l.Zero = l.Whole.Alloc()
	if err := l.flatten(t, Field{}); err != nil {
		return nil, err
	}
	if err := checkOutermost(l); err != nil {
		return nil, err
	}
	if len(l.Fields) > MaxFields {
		return nil, fmt.Errorf("%s has %d fields, and the most is %d; tag some nested structs atomic", t, len(l.Fields), MaxFields)
	}
	l.weight = l.Whole.fixedWeight()
	l.Groups = groupFields(l.Fields)
	for traits := range allTraits + 1 {
		l.visible[traits] = l.maskFor(traits)
	}
	return l, nil
}

// flatten adds the fields of struct t, which lies at outer.
func (l *Layout) flatten(t reflect.Type, outer Field) error {
	return eachField(t, func(sf reflect.StructField, options *tag) error {
		f := Field{
			Name:      joinPath(outer.Name, sf.Name),
			Condition: outer.Condition.And(options.condition),
			Type:      sf.Type,
			promoted:  joinPath(outer.promoted, sf.Name),
			withheld:  outer.withheld || options.never,
			Offset:    outer.Offset + sf.Offset,
		}
		if !flattens(sf.Type, options) {
			return l.add(f, options)
		}
		if sf.Anonymous {
			f.promoted = outer.promoted
		}
		before := len(l.Fields)
		err := l.flatten(sf.Type, f)
		if err == nil && len(l.Fields) == before && sf.Type.Size() > 0 && (sf.IsExported() || options.condition != Condition{}) {
			return errNoFields(sf.Type)
		}
		return err
	})
}

func joinPath(outer, name string) string { return strings.TrimPrefix(outer+"."+name, ".") }

// flattens reports whether a field is a struct whose own fields are sent one by one.
func flattens(t reflect.Type, options *tag) bool {
	if t.Kind() != reflect.Struct || unwrap(t) != t || len(options.options) > 0 {
		return false
	}
	_, keyed := asKeyed(t)
	codec, err := codecOf(t)
	return !keyed && codec == nil && err == nil
}

func (l *Layout) add(f Field, options *tag) (err error) {
	if reflect.Zero(f.Type).CanUint() && !options.has("min") && !options.has("max") && options.takeFlag("handled") {
		if l.handled >= 0 {
			return fmt.Errorf("%s is tagged handled already; keep one", l.Fields[l.handled].Name)
		}
		l.handled, f.Condition = len(l.Fields), f.Condition.And(anyOf(Owner))
	}
	if err := checkAudience(&f, l.handled == len(l.Fields)); err != nil {
		return err
	}
	atomic := options.takeFlag("atomic")
	isFacing := options.takeFlag("facing")
	f.Node, err = new(compiler).compile(f.Type, options)
	if err != nil {
		return err
	}
	n := f.Node
	f.Kind, f.HasRefs, f.Form = n.Kind, n.hasRefs, FormWhole
	if n.Kind == KindPosition || n.Kind == KindAngle || n.Kind == KindQuat {
		l.posed = append(l.posed, len(l.Fields))
	}
	switch {
	case l.handled == len(l.Fields) && n.Kind != KindInt:
		return errors.New("the handled field must be a plain unsigned integer; use uint32")
	case n.Kind == KindPosition && l.position >= 0:
		return fmt.Errorf("%s is the position already; tag this one vector", l.Fields[l.position].Name)
	case n.Kind == KindPosition:
		f.Form, l.position = FormPosition, len(l.Fields)
	case n.Kind == KindVector:
		f.Form = FormVector
	case n.Kind == KindAngle || n.Kind == KindQuat:
		f.Form, f.Rotation = FormRotation, rotationFormat(n)
	case n.Kind.isScalar():
		f.Form = FormScalar
	case n.Kind == KindArray:
		f.Form = FormArray
	case atomic:
	case n.Kind == KindSlice:
		f.Form, f.Key, f.Elem = FormCollection, reflect.TypeFor[int](), n.Elem.Type
	case n.Dict != nil:
		f.Form, f.Key, f.Elem = FormCollection, n.Key.Type, n.Elem.Type
	case n.Kind == KindCustom && n.Codec.HasDelta():
		f.Form = FormChain
	}
	if err := l.noteFacing(&f, isFacing); err != nil {
		return err
	}
	if f.Form.IsMotion() {
		f.Motion = l.Motions
		l.Motions++
	}
	l.Fields = append(l.Fields, f)
	l.Whole.Members = append(l.Whole.Members, Member{f.Name, f.Offset, n})
	l.Whole.absorb(n)
	return nil
}

// maskFor returns the fields that admit traits, in a mask shared with any
// lower traits that see the same.
func (l *Layout) maskFor(traits Traits) Mask {
	mask := NewMask(len(l.Fields))
	for i := range l.Fields {
		if l.Fields[i].Condition.Admits(traits) {
			mask.Set(i)
		}
	}
	for _, earlier := range l.visible[:traits] {
		if earlier.Equal(mask) {
			return earlier
		}
	}
	return mask
}

// Visible returns the fields whose conditions admit t. The mask must not be
// changed. Traits that see the same fields get the very same mask, so the
// address of its first word identifies an audience.
func (l *Layout) Visible(t Traits) Mask { return l.visible[t&allTraits] }

// HasPosition reports whether a field is tagged position.
func (l *Layout) HasPosition() bool { return l.position >= 0 }

// Dimensions returns the number of axes of the position: 2, 3, or 0 if there is none.
func (l *Layout) Dimensions() int {
	if l.position < 0 {
		return 0
	}
	return l.Fields[l.position].Node.Length
}

// HasRefs reports whether a reference can be anywhere within a value.
func (l *Layout) HasRefs() bool { return l.Whole.hasRefs }

// HasSymbols reports whether a name or a reference can be anywhere within a value.
func (l *Layout) HasSymbols() bool { return l.Whole.hasSymbols }

// HasHandled reports whether a field is tagged handled.
func (l *Layout) HasHandled() bool { return l.handled >= 0 }

// IsHandled reports whether a field is the one that is tagged handled.
func (l *Layout) IsHandled(field int) bool { return field == l.handled }

// SetHandled stores in the handled field of v, if there is one, as many low
// bits of number as it holds.
func (l *Layout) SetHandled(v Ptr, number uint64) {
	if l.handled >= 0 {
		f := &l.Fields[l.handled]
		f.Node.Scalar.store(f.In(v.p), number)
	}
}

// Lookup returns the index of the field with a dotted name, or those of all
// fields within the struct with that name. As in Go, the name may leave out
// embedded structs.
func (l *Layout) Lookup(name string) ([]int, error) {
	var exact, promoted []int
	var known []string
	for i, f := range l.Fields {
		if strings.HasPrefix(f.Name+".", name+".") {
			exact = append(exact, i)
		} else if strings.HasPrefix(f.promoted+".", name+".") {
			promoted = append(promoted, i)
		} else if strings.HasPrefix(name, f.Name+".") {
			return nil, fmt.Errorf("%q is part of a field that is sent whole; use %q", name, f.Name)
		}
		known = append(known, f.Name)
	}
	if exact != nil {
		return exact, nil
	}
	if promoted != nil {
		return promoted, nil
	}
	return nil, fmt.Errorf("no replicated field %q%s", name, advice(name, known))
}

// Value returns a field of v, settable.
func (l *Layout) Value(field int, v Ptr) reflect.Value {
	f := &l.Fields[field]
	return f.Node.Value(f.In(v.p))
}

// Refs calls visit for each reference within a field of v that is not empty.
func (l *Layout) Refs(field int, v Ptr, visit func(ID)) {
	f := &l.Fields[field]
	f.Node.refs(f.In(v.p), visit)
}

// Assign sets dst to src, as Go's assignment does.
func (l *Layout) Assign(dst, src Ptr) { l.Whole.Assign(dst.p, src.p) }

// Copy sets dst to src, so that their replicated fields share no memory that
// can be written to. Other fields are copied as by assignment. So is a value
// whose codec fails, and Copy then returns a [*FieldError] for the first.
func (l *Layout) Copy(dst, src Ptr) (fault error) {
	l.Whole.Assign(dst.p, src.p)
	if l.Whole.flat || !l.Whole.Indirect {
		return nil
	}
	for i := range l.Fields {
		var failed CodecFault
		f := &l.Fields[i]
		f.Node.detach(f.In(dst.p), &failed)
		if failed.Err != nil && fault == nil {
			fault = &FieldError{f.Name, failed.Err}
		}
	}
	return fault
}

// Equal reports whether a field is exactly the same in a and b. A nil
// collection equals an empty one, and a value whose codec fails equals none.
func (l *Layout) Equal(field int, a, b Ptr) bool {
	f := &l.Fields[field]
	return f.Node.Equal(f.In(a.p), f.In(b.p), new(CodecFault))
}

// PoseFields returns the indexes of the fields that a prediction eases: the
// position, the angles and the quaternions. The slice must not be changed.
func (l *Layout) PoseFields() []int { return l.posed }
