package exact

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/repgraph/repgraph/internal/guard"
	"github.com/repgraph/repgraph/internal/layout"
)

// Append appends the encoding of a value to b. It fails only if one of the game's methods does.
func (c *Codec) Append(b []byte, value layout.Ptr) ([]byte, error) { return c.append(b, value.Addr()) }

func (c *Codec) append(b []byte, p unsafe.Pointer) ([]byte, error) {
	switch c.Kind {
	case Bool:
		return append(b, *(*byte)(p)), nil
	case Int:
		return binary.AppendVarint(b, c.loadInt(p)), nil
	case Uint, Ref:
		if c.Bits == 8 {
			return append(b, *(*byte)(p)), nil
		}
		return binary.AppendUvarint(b, c.loadUint(p)), nil
	case Float:
		if c.Bits == 32 {
			return binary.LittleEndian.AppendUint32(b, *(*uint32)(p)), nil
		}
		return binary.LittleEndian.AppendUint64(b, *(*uint64)(p)), nil
	case String:
		return AppendBytes(b, *(*string)(p)), nil
	case Time:
		return appendTime(b, *(*time.Time)(p)), nil
	case Binary, Custom:
		return c.appendByMethod(b, p)
	case Optional:
		if target := *(*unsafe.Pointer)(p); target != nil {
			return c.elem.append(append(b, 1), target)
		}
	case Array:
		if c.Length > 0 {
			return c.elem.appendMany(b, p, c.Length)
		}
	case Slice:
		if s := layout.SliceAt(p); s.Data != nil {
			return c.elem.appendMany(binary.AppendUvarint(b, uint64(s.Len)+1), s.Data, s.Len)
		}
	case Map:
		return c.appendMap(b, p)
	case Struct:
		if len(c.members) > 0 {
			return c.appendMembers(b, p)
		}
	}
	return append(b, 0), nil // it is nil, or holds nothing
}

// AppendBytes appends a length, and then that many bytes.
func AppendBytes[T string | []byte](b []byte, data T) []byte {
	return append(binary.AppendUvarint(b, uint64(len(data))), data...)
}

func appendTime(b []byte, t time.Time) []byte {
	_, offset := t.Zone()
	b = binary.AppendVarint(b, t.Unix())
	b = binary.AppendUvarint(b, uint64(t.Nanosecond()))
	b = binary.AppendVarint(b, int64(offset))
	return AppendBytes(b, t.Location().String())
}

func (c *Codec) appendByMethod(b []byte, p unsafe.Pointer) ([]byte, error) {
	var data []byte
	err := c.callMethod(p, func(receiver any) (err error) {
		if c.Kind == Custom {
			data = receiver.(replicaCodec).AppendReplica(nil)
			return nil
		}
		data, err = receiver.(binaryCodec).MarshalBinary()
		return err
	})
	return AppendBytes(b, data), err
}

// callMethod gives call a pointer to the value at p, and returns its error or its panic.
func (c *Codec) callMethod(p unsafe.Pointer, call func(receiver any) error) (err error) {
	receiver := reflect.NewAt(c.goType, p).Interface()
	if panicked := guard.Call("the codec of "+c.goType.String(), func() { err = call(receiver) }); panicked != nil {
		return panicked
	}
	return err
}

func (c *Codec) appendMembers(b []byte, p unsafe.Pointer) (_ []byte, err error) {
	for i := range c.members {
		m := &c.members[i]
		if b, err = m.append(b, unsafe.Add(p, m.offset)); err != nil {
			return b, layout.InField(m.name, err)
		}
	}
	return b, nil
}

func (c *Codec) appendMany(b []byte, first unsafe.Pointer, count int) (_ []byte, err error) {
	if c.isByte() {
		return append(b, unsafe.Slice((*byte)(first), count)...), nil
	}
	for i := 0; i < count && err == nil; i++ {
		b, err = c.append(b, c.index(first, i))
	}
	return b, err
}

// appendMap orders the entries by their bytes, so that nothing depends on how Go walks a map.
func (c *Codec) appendMap(b []byte, p unsafe.Pointer) (_ []byte, err error) {
	items := c.value(p)
	if c.list != nil {
		items = c.list.Map(p)
	}
	if items.IsNil() {
		return append(b, 0), nil
	}
	key, value := reflect.New(items.Type().Key()), reflect.New(items.Type().Elem())
	entries := make([][]byte, 0, items.Len())
	var room []byte
	for it := items.MapRange(); it.Next(); {
		key.Elem().SetIterKey(it)
		value.Elem().SetIterValue(it)
		start := len(room)
		if room, err = c.key.append(room, key.UnsafePointer()); err != nil {
			return b, err
		}
		if room, err = c.elem.append(room, value.UnsafePointer()); err != nil {
			return b, err
		}
		entries = append(entries, room[start:])
	}
	slices.SortFunc(entries, bytes.Compare)
	b = binary.AppendUvarint(b, uint64(len(entries))+1)
	for _, entry := range entries {
		b = append(b, entry...)
	}
	return b, nil
}
