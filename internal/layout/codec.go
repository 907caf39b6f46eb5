package layout

import (
	"bytes"
	"encoding"
	"fmt"
	"reflect"
	"time"
	"unsafe"
)

type replicaCodec interface {
	AppendReplica(b []byte) []byte
	ReadReplica(b []byte) error
}

type binaryCodec interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

type deltaReader interface{ ReadReplicaDelta(b []byte) error }

// A codec is the methods by which a type encodes itself.
type codec struct {
	name        string // "replica", "binary" or "time"
	typ         reflect.Type
	equal       reflect.Value // EqualReplica, or not valid
	appendDelta reflect.Value // AppendReplicaDelta, or not valid
}

// codecOf returns the codec of t, or nil if it has none.
func codecOf(t reflect.Type) (*codec, error) {
	if t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface {
		return nil, nil
	}
	self, buffer, failure := reflect.PointerTo(t), reflect.TypeFor[[]byte](), reflect.TypeFor[error]()
	c := &codec{name: "replica", typ: t}
	methods := []struct {
		name, needs, signature string
		in                     []reflect.Type
		out                    reflect.Type
		keep                   *reflect.Value
	}{
		{"AppendReplica", "ReadReplica", "(b []byte) []byte", []reflect.Type{self, buffer}, buffer, nil},
		{"ReadReplica", "AppendReplica", "(b []byte) error", []reflect.Type{self, buffer}, failure, nil},
		{"EqualReplica", "", "(old " + t.Name() + ") bool", []reflect.Type{self, t}, reflect.TypeFor[bool](), &c.equal},
		{"AppendReplicaDelta", "ReadReplicaDelta", "(b []byte, old " + t.Name() + ") []byte", []reflect.Type{self, buffer, t}, buffer, &c.appendDelta},
		{"ReadReplicaDelta", "AppendReplicaDelta", "(b []byte) error", []reflect.Type{self, buffer}, failure, nil},
	}
	if err := checkEmbedded(t); err != nil {
		return nil, err
	}
	for _, want := range methods {
		method, ok := self.MethodByName(want.name)
		if !ok {
			continue
		}
		if method.Type != reflect.FuncOf(want.in, []reflect.Type{want.out}, false) {
			return nil, fmt.Errorf("%s.%s has the wrong signature; make it %s%s", t, want.name, want.name, want.signature)
		}
		if _, ok := self.MethodByName(want.needs); !ok && want.needs != "" {
			return nil, fmt.Errorf("%s has %s but no %s; add it", t, want.name, want.needs)
		}
		if _, ok := t.MethodByName(want.name); ok && want.out == failure {
			return nil, fmt.Errorf("%s.%s has a value receiver, so what it reads is lost; give it a pointer receiver", t, want.name)
		}
		if want.keep != nil {
			*want.keep = method.Func
		}
	}
	switch {
	case self.Implements(reflect.TypeFor[replicaCodec]()):
	case t == reflect.TypeFor[time.Time]():
		c.name = "time"
	case t.Implements(reflect.TypeFor[binaryCodec]()):
		return nil, fmt.Errorf("%s.UnmarshalBinary has a value receiver, so what it reads is lost; give it a pointer receiver", t)
	case self.Implements(reflect.TypeFor[binaryCodec]()):
		c.name = "binary"
	case c.equal.IsValid() || c.hasDelta():
		return nil, fmt.Errorf("%s has part of a custom codec; add AppendReplica and ReadReplica", t)
	default:
		return nil, checkBinaryPair(t)
	}
	return c, nil
}

// checkBinaryPair refuses a struct that seems to count on MarshalBinary to carry
// its unexported fields, but lacks the pair of methods for that.
func checkBinaryPair(t reflect.Type) error {
	for _, method := range []string{"MarshalBinary", "AppendBinary", "UnmarshalBinary"} {
		_, ok := reflect.PointerTo(t).MethodByName(method)
		if name, hides := unsentField(t); ok && hides {
			return fmt.Errorf(`%s has %s, but its field %s travels only if it has both MarshalBinary() ([]byte, error) `+
				`and UnmarshalBinary([]byte) error; give it those, or tag that field rep:"-"`, t, method, name)
		}
	}
	return nil
}

// checkEmbedded refuses a struct that inherits a codec, which would silently
// leave out the struct's other fields.
func checkEmbedded(t reflect.Type) error {
	if t.Kind() != reflect.Struct {
		return nil
	}
	for f := range t.Fields() {
		inner := f.Type
		if inner.Kind() != reflect.Pointer && inner.Kind() != reflect.Interface {
			inner = reflect.PointerTo(inner)
		}
		encodes := inner.Implements(reflect.TypeFor[replicaCodec]()) || inner.Implements(reflect.TypeFor[binaryCodec]())
		if f.Anonymous && encodes && (t.NumField() > 1 || inner == f.Type) {
			return fmt.Errorf("%s embeds %s, whose codec would stand for the whole struct; give that field a name", t, f.Type)
		}
	}
	return nil
}

func (c *codec) hasDelta() bool { return c.appendDelta.IsValid() }

func (c *codec) receiver(p unsafe.Pointer) any { return reflect.NewAt(c.typ, p).Interface() }

// append appends the encoding of the value at p to b.
func (c *codec) append(b []byte, p unsafe.Pointer) ([]byte, error) {
	switch v := c.receiver(p).(type) {
	case replicaCodec:
		return v.AppendReplica(b), nil
	case encoding.BinaryAppender:
		return v.AppendBinary(b)
	default:
		data, err := v.(binaryCodec).MarshalBinary()
		return append(b, data...), err
	}
}

// read decodes b, which the value may keep, to the zero value at p.
func (c *codec) read(p unsafe.Pointer, b []byte) (err error) {
	defer catch(&err)
	if v, ok := c.receiver(p).(replicaCodec); ok {
		return v.ReadReplica(b)
	}
	return c.receiver(p).(binaryCodec).UnmarshalBinary(b)
}

func (c *codec) readDelta(p unsafe.Pointer, b []byte) (err error) {
	defer catch(&err)
	return c.receiver(p).(deltaReader).ReadReplicaDelta(b)
}

// catch turns a panic into an error. A decoder that trusts its input's length
// must not let a packet stop the process.
func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("a custom codec panicked: %v", cause)
	}
}

// same reports whether the type's own EqualReplica finds no change from old to p.
func (c *codec) same(p, old unsafe.Pointer) bool {
	return c.equal.IsValid() &&
		c.equal.Call([]reflect.Value{reflect.NewAt(c.typ, p), reflect.NewAt(c.typ, old).Elem()})[0].Bool()
}

// delta returns the bytes that turn old into the value at p.
func (c *codec) delta(p, old unsafe.Pointer) []byte {
	args := []reflect.Value{reflect.NewAt(c.typ, p), reflect.ValueOf([]byte(nil)), reflect.NewAt(c.typ, old).Elem()}
	return bytes.Clone(c.appendDelta.Call(args)[0].Bytes())
}

// buffer returns an empty buffer, to be put back in n.spare.
func (n *node) buffer() *[]byte {
	if b, ok := n.spare.Get().(*[]byte); ok {
		*b = (*b)[:0]
		return b
	}
	return new([]byte)
}

// encoded returns the encoding of the custom value at p, in a buffer to be put back in n.spare.
func (n *node) encoded(p unsafe.Pointer) (*[]byte, error) {
	b := n.buffer()
	var err error
	*b, err = n.codec.append(*b, p)
	return b, err
}

// equalCustom compares encodings. EqualReplica is for the server alone: if it
// has a tolerance, a client that used it would drift.
func (n *node) equalCustom(a, b unsafe.Pointer) bool {
	first, errFirst := n.encoded(a)
	defer n.spare.Put(first)
	second, errSecond := n.encoded(b)
	defer n.spare.Put(second)
	return errFirst == nil && errSecond == nil && bytes.Equal(*first, *second)
}

// detachCustom copies a value through its codec, which is all that knows its
// insides. A value that does not survive the trip stays as it is.
func (n *node) detachCustom(p unsafe.Pointer) {
	if n.codec.name == "time" { // what a Time points to never changes
		return
	}
	own := n.alloc()
	if b, err := n.codec.append(nil, p); err == nil && n.codec.read(own, b) == nil {
		n.assign(p, own)
	}
}
