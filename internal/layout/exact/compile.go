package exact

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
)

// A Codec encodes the values of one Go type. It is safe for concurrent use.
type Codec struct {
	// Type describes what it writes.
	Type
	goType reflect.Type
	size   uintptr

	key, elem *Codec
	members   []member
	list      layout.MapView // nil for a Go map
	// byFields reads what was saved before a Binary type had its methods. It may be nil.
	byFields *Codec
}

func newCodec(kind Kind, t reflect.Type) *Codec {
	return &Codec{Type: Type{Kind: kind}, goType: t, size: t.Size()}
}

type member struct {
	name   string
	offset uintptr
	*Codec
}

type binaryCodec interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

type replicaCodec interface {
	AppendReplica(b []byte) []byte
	ReadReplica(b []byte) error
}

// Compile returns the codec of a type. An error names the field and the fix.
func Compile(t reflect.Type) (*Codec, error) { return (&compiler{home: t.PkgPath()}).compile(t) }

// CompileFields is [Compile] for a struct that is saved by its fields, whatever methods it has.
func CompileFields(t reflect.Type) (*Codec, error) { return (&compiler{home: t.PkgPath()}).byKind(t) }

// A compiler builds the codecs within one type.
type compiler struct {
	home string         // that type's package
	open []reflect.Type // the types being compiled, outermost first
}

func (c *compiler) compile(t reflect.Type) (*Codec, error) {
	switch {
	case layout.IsRef(t):
		return newCodec(Ref, t), nil
	case t == reflect.TypeFor[time.Time]():
		return newCodec(Time, t), nil
	}
	codec, err := c.byKind(t)
	switch {
	case hasOwn(t, reflect.TypeFor[binaryCodec]()):
		byMethods := newCodec(Binary, t)
		byMethods.byFields = codec
		return byMethods, nil
	case err != nil && hasOwn(t, reflect.TypeFor[replicaCodec]()): // it may round, so it is the last resort
		return newCodec(Custom, t), nil
	case err != nil && t.PkgPath() != "" && t.PkgPath() != c.home && isOpaque(t):
		return nil, unsavable("a " + t.String()) // its insides are not the game's to tag
	}
	return codec, err
}

// hasOwn reports whether a type has some methods that stand for all of it. Those that
// a struct inherits from one field do not.
func hasOwn(t, methods reflect.Type) bool {
	if !reflect.PointerTo(t).Implements(methods) {
		return false
	}
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if f.Anonymous && (f.Type.Implements(methods) || reflect.PointerTo(f.Type).Implements(methods)) {
				return false
			}
		}
	}
	return true
}

// isOpaque reports whether a type is a struct with unexported fields.
func isOpaque(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && slices.ContainsFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return !f.IsExported() })
}

func unsavable(what string) error {
	return fmt.Errorf(`%s cannot be saved; leave the field out with the tag save:"-", or give its type MarshalBinary and UnmarshalBinary`, what)
}

// byKind compiles a type with no regard to its methods.
func (c *compiler) byKind(t reflect.Type) (_ *Codec, err error) {
	if slices.Contains(c.open, t) || len(c.open) >= maxDepth {
		return nil, unsavable(fmt.Sprintf("a %v, which contains itself,", t))
	}
	c.open = append(c.open, t)
	defer func() { c.open = c.open[:len(c.open)-1] }()

	codec := newCodec(0, t)
	zero := reflect.Zero(t)
	list, isList := layout.AsList(t)
	switch kind := t.Kind(); {
	case isList:
		codec.list = list
		err = c.fillMap(codec, list.MapType())
	case kind == reflect.Bool:
		codec.Kind = Bool
	case zero.CanInt():
		codec.Kind, codec.Bits = Int, bitsOf(t)
	case zero.CanUint():
		codec.Kind, codec.Bits = Uint, bitsOf(t)
	case zero.CanFloat():
		codec.Kind, codec.Bits = Float, t.Bits()
	case kind == reflect.Complex64:
		return c.byKind(reflect.TypeFor[[2]float32]())
	case kind == reflect.Complex128:
		return c.byKind(reflect.TypeFor[[2]float64]())
	case kind == reflect.String:
		codec.Kind = String
	case kind == reflect.Pointer:
		err = c.fillElem(codec, Optional, t.Elem())
	case kind == reflect.Array:
		codec.Length = t.Len()
		err = c.fillElem(codec, Array, t.Elem())
	case kind == reflect.Slice:
		err = c.fillElem(codec, Slice, t.Elem())
	case kind == reflect.Map:
		err = c.fillMap(codec, t)
	case kind == reflect.Struct:
		err = c.fillStruct(codec)
	default:
		err = unsavable("a value of type " + t.String())
	}
	if err != nil {
		return nil, err
	}
	return codec, nil
}

// bitsOf returns the width of an integer, which is the same on every machine.
func bitsOf(t reflect.Type) int {
	if k := t.Kind(); k == reflect.Int || k == reflect.Uint || k == reflect.Uintptr {
		return 64
	}
	return t.Bits()
}

func (c *compiler) fillElem(codec *Codec, kind Kind, elem reflect.Type) (err error) {
	codec.elem, err = c.compile(elem)
	if err == nil {
		codec.Kind, codec.Elem = kind, &codec.elem.Type
	}
	return err
}

func (c *compiler) fillMap(codec *Codec, t reflect.Type) (err error) {
	codec.key, err = c.compile(t.Key())
	if err != nil {
		return err
	}
	codec.Key = &codec.key.Type
	return c.fillElem(codec, Map, t.Elem())
}

func (c *compiler) fillStruct(codec *Codec) error {
	codec.Kind = Struct
	var mistakes []error
	for f := range codec.goType.Fields() {
		inner, err := c.field(f)
		if err != nil {
			mistakes = append(mistakes, layout.InField(f.Name, err))
		}
		if err != nil && len(c.open) > 1 { // one is enough to name the outermost field
			return mistakes[0]
		}
		if inner != nil {
			codec.members = append(codec.members, member{f.Name, f.Offset, inner})
			codec.Fields = append(codec.Fields, Field{f.Name, &inner.Type})
		}
	}
	return errors.Join(mistakes...)
}

// field returns nil for one that is not saved.
func (c *compiler) field(f reflect.StructField) (*Codec, error) {
	isLock := f.Type == reflect.TypeFor[sync.Mutex]() || f.Type == reflect.TypeFor[sync.RWMutex]()
	switch tag := f.Tag.Get("save"); {
	case tag == "-" || f.Name == "_" || f.Type.Size() == 0 || isLock:
		return nil, nil
	case tag != "":
		return nil, fmt.Errorf(`its tag says save:%q, and the only such tag is save:"-"`, tag)
	}
	return c.compile(f.Type)
}

// value returns the value at p, settable even if it is an unexported field.
func (c *Codec) value(p unsafe.Pointer) reflect.Value { return reflect.NewAt(c.goType, p).Elem() }

// index returns the i'th of the values that start at p.
func (c *Codec) index(p unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(p, uintptr(i)*c.size)
}

func (c *Codec) mapType() reflect.Type {
	if c.list != nil {
		return c.list.MapType()
	}
	return c.goType
}
