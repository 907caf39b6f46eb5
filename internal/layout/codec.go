package layout

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"time"
	"unsafe"

	"github.com/repgraph/repgraph/internal/guard"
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

// timeCodec is the name of the codec of a [time.Time], and the kind that describes one.
const timeCodec = "time"

// A Codec is the methods by which a type encodes itself.
type Codec struct {
	Name        string // "replica", "binary" or "time"
	Zero        []byte // the encoding of the zero value, for a type that is only described
	typ         reflect.Type
	Equal       reflect.Value // EqualReplica, or not valid
	appendDelta reflect.Value // AppendReplicaDelta, or not valid
}

// codecOf returns the codec of t, or nil if it has none.
func codecOf(t reflect.Type) (*Codec, error) {
	if t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface {
		return nil, nil
	}
	if t == reflect.TypeFor[opaque]() {
		return &Codec{typ: t}, nil
	}
	self, buffer, failure := reflect.PointerTo(t), reflect.TypeFor[[]byte](), reflect.TypeFor[error]()
	c := &Codec{Name: "replica", typ: t}
	methods := []struct {
		name, needs, signature string
		in                     []reflect.Type
		out                    reflect.Type
		keep                   *reflect.Value
	}{
		{"AppendReplica", "ReadReplica", "(b []byte) []byte", []reflect.Type{self, buffer}, buffer, nil},
		{"ReadReplica", "AppendReplica", "(b []byte) error", []reflect.Type{self, buffer}, failure, nil},
		{"EqualReplica", "", "(old " + t.Name() + ") bool", []reflect.Type{self, t}, reflect.TypeFor[bool](), &c.Equal},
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
		c.Name = timeCodec
	case t.Implements(reflect.TypeFor[binaryCodec]()):
		return nil, fmt.Errorf("%s.UnmarshalBinary has a value receiver, so what it reads is lost; give it a pointer receiver", t)
	case self.Implements(reflect.TypeFor[binaryCodec]()):
		c.Name = "binary"
	case c.Equal.IsValid() || c.HasDelta():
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

// HasDelta reports whether the type can encode a change.
func (c *Codec) HasDelta() bool { return c.appendDelta.IsValid() }

func (c *Codec) receiver(p unsafe.Pointer) any { return reflect.NewAt(c.typ, p).Interface() }

// call runs one of the game's methods, and returns its error or its panic.
func (c *Codec) call(method func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = guard.Recovered("the codec of "+c.typ.String(), value)
		}
	}()
	return method()
}

// IsPanic reports whether an error is a panic in one of the game's methods.
func IsPanic(err error) bool {
	_, ok := errors.AsType[*guard.Panic](err)
	return ok
}

// append appends the encoding of the value at p to b.
func (c *Codec) append(b []byte, p unsafe.Pointer) ([]byte, error) {
	err := c.call(func() (err error) {
		switch v := c.receiver(p).(type) {
		case replicaCodec:
			b = v.AppendReplica(b)
		case *opaque:
			b = v.append(b, c.Zero)
		case *time.Time:
			b, err = appendTime(b, *v)
		case encoding.BinaryAppender:
			b, err = v.AppendBinary(b)
		default:
			var data []byte
			data, err = v.(binaryCodec).MarshalBinary()
			b = append(b, data...)
		}
		return err
	})
	return b, err
}

// appendTime is [time.Time.AppendBinary], mended for a zone west of UTC that is no
// whole number of minutes. Go writes its odd seconds as a negative byte but reads
// them as a positive one, so they borrow a minute.
func appendTime(b []byte, t time.Time) ([]byte, error) {
	b, err := t.AppendBinary(b)
	if _, east := t.Zone(); err == nil && east%60 < 0 {
		b = binary.BigEndian.AppendUint16(b[:len(b)-3], uint16(east/60-1))
		b = append(b, byte(east%60+60))
	}
	return b, err
}

// read decodes b, which the value may keep, to the zero value at p.
func (c *Codec) read(p unsafe.Pointer, b []byte) error {
	return c.call(func() error {
		switch v := c.receiver(p).(type) {
		case replicaCodec:
			return v.ReadReplica(b)
		case *opaque:
			v.read(b, c.Zero)
			return nil
		default:
			return v.(binaryCodec).UnmarshalBinary(b)
		}
	})
}

// ReadDelta applies a delta to the value at p.
func (c *Codec) ReadDelta(p unsafe.Pointer, b []byte) error {
	if !c.HasDelta() {
		return errOpaqueDelta
	}
	return c.call(func() error { return c.receiver(p).(deltaReader).ReadReplicaDelta(b) })
}

// Same reports whether the type's own EqualReplica finds no change from old to p.
func (c *Codec) Same(p, old unsafe.Pointer) (same bool, err error) {
	if !c.Equal.IsValid() {
		return false, nil
	}
	err = c.call(func() error {
		same = c.Equal.Call([]reflect.Value{reflect.NewAt(c.typ, p), at(c.typ, old)})[0].Bool()
		return nil
	})
	return same, err
}

// Delta returns the bytes that turn old into the value at p.
func (c *Codec) Delta(p, old unsafe.Pointer) (data []byte, err error) {
	err = c.call(func() error {
		args := []reflect.Value{reflect.NewAt(c.typ, p), reflect.ValueOf([]byte(nil)), at(c.typ, old)}
		data = bytes.Clone(c.appendDelta.Call(args)[0].Bytes())
		return nil
	})
	return data, err
}

// buffer returns an empty buffer, to be put back in n.spare.
func (n *Node) buffer() *[]byte {
	if b, ok := n.spare.Get().(*[]byte); ok {
		*b = (*b)[:0]
		return b
	}
	return new([]byte)
}

// encoded returns the encoding of the custom value at p, in a buffer to be put back
// in n.spare.
func (n *Node) encoded(p unsafe.Pointer) (*[]byte, error) {
	b := n.buffer()
	var err error
	*b, err = n.Codec.append(*b, p)
	return b, err
}

// A CodecFault keeps the first failure of a codec in work that goes on regardless.
type CodecFault struct{ Err error }

// Note keeps err, unless there is a failure already.
func (f *CodecFault) Note(err error) {
	if f.Err == nil {
		f.Err = err
	}
}

// NotePanic is note for an encoding. One that returns an error is of a bad
// value, which is reported where it is sent.
func (f *CodecFault) NotePanic(err error) {
	if IsPanic(err) {
		f.Note(err)
	}
}

// ReadState is codec.read for a value of an object's state. A server sends no
// bytes for one that it has never been able to encode, so where the codec
// refuses those, they stand for zero.
func (n *Node) ReadState(p unsafe.Pointer, b []byte) error {
	err := n.Codec.read(p, b)
	if err != nil {
		n.Clear(p)
	}
	if len(b) == 0 {
		return nil
	}
	return err
}

// equalCustom compares encodings. EqualReplica is for the server alone: if it
// has a tolerance, a client that used it would drift.
func (n *Node) equalCustom(a, b unsafe.Pointer, fault *CodecFault) bool {
	first, errFirst := n.encoded(a)
	defer n.spare.Put(first)
	second, errSecond := n.encoded(b)
	defer n.spare.Put(second)
	fault.NotePanic(errFirst)
	fault.NotePanic(errSecond)
	return errFirst == nil && errSecond == nil && bytes.Equal(*first, *second)
}

// detachCustom copies a value through its codec, which is all that knows its
// insides. A value that does not survive the trip stays as it is.
func (n *Node) detachCustom(p unsafe.Pointer, fault *CodecFault) {
	if n.Codec.Name == timeCodec || n.Type == reflect.TypeFor[opaque]() { // what those point to never changes
		return
	}
	b, err := n.Codec.append(nil, p)
	if err != nil {
		fault.NotePanic(err)
		return
	}
	own := n.Alloc()
	if err := n.Codec.read(own, b); err != nil {
		fault.Note(UnreadableError(err))
		return
	}
	n.Assign(p, own)
}

// UnreadableError is the error for a codec that refuses its own bytes.
func UnreadableError(cause error) error {
	return fmt.Errorf("its codec cannot read what it wrote: %w", cause)
}
