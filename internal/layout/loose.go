package layout

import (
	"encoding/json"
	"fmt"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
)

// A loose value is one of a [Shape], held in types that need no declaring:
// bool, int64, uint64, float32, float64, string, []byte for bytes and custom
// encodings, ID, []any for a sequence, map[string]any for a struct or for named
// axes, and looseDictionary. An optional value is nil or its target.

type looseDictionary map[any]any

// MarshalJSON writes the dictionary as an object.
func (d looseDictionary) MarshalJSON() ([]byte, error) {
	byText := make(map[string]any, len(d))
	for key, value := range d {
		byText[fmt.Sprint(key)] = value
	}
	return json.Marshal(byText)
}

// Read decodes what [Layout.Write] wrote, as loose values by field name. An
// error fails r.
func (s *Shape) Read(r *bitio.Reader, names Names) map[string]any {
	values := map[string]any{}
	for _, f := range s.fields {
		values[f.Name] = decoder{r: r, names: names}.loose(f.node)
	}
	return values
}

// loose decodes a whole value. It allocates in proportion to the bits it reads.
func (d decoder) loose(n *node) any {
	switch n.kind {
	case KindPosition:
		return n.loosePoint(n.readPoint(d.r, 0))
	case KindString:
		return stringOf(d.r.Bytes(nil, n.limit))
	case KindBytes, KindCustom:
		return d.r.Bytes([]byte{}, n.limit)
	case KindName:
		return d.name(n)
	case KindRef:
		return ReadID(d.r)
	case KindOptional:
		if !d.r.Bool() {
			return nil
		}
		return d.loose(n.elem)
	case KindStruct:
		members := map[string]any{}
		for i := 0; i < len(n.members) && d.r.Err() == nil; i++ {
			members[n.members[i].name] = d.loose(n.members[i].node)
		}
		return members
	case KindArray, KindVector, KindSlice:
		count, elements := n.length, []any{}
		if n.kind == KindSlice {
			count = d.r.Count(n.limit, 1)
		}
		for len(elements) < count && d.r.Err() == nil {
			elements = append(elements, d.loose(n.elem))
		}
		return n.withAxes(elements)
	case KindMap, KindList:
		elements := looseDictionary{}
		for left := d.r.Count(n.limit, 1); left > 0 && d.r.Err() == nil; left-- {
			key := d.loose(n.key)
			elements[key] = d.loose(n.elem)
		}
		return elements
	}
	var room [4]uint64
	n.scalar.read(d.r, unsafe.Pointer(&room))
	return n.looseScalar(&room)
}

func (n *node) looseScalar(room *[4]uint64) any {
	float := func(i int) any {
		if n.scalar.wide() {
			return loadFloat(unsafe.Pointer(room), i, true)
		}
		return float32(loadFloat(unsafe.Pointer(room), i, false))
	}
	switch {
	case n.kind == KindBool:
		return room[0] != 0
	case n.scalar.op == opUint64:
		return room[0]
	case n.scalar.op == opInt64:
		return int64(room[0])
	case n.kind != KindQuat && n.kind != KindPosition:
		return float(0)
	}
	floats := make([]any, n.length)
	for i := range floats {
		floats[i] = float(i)
	}
	return n.withAxes(floats)
}

func (n *node) loosePoint(q point) any {
	var room [4]uint64
	n.storePoint(unsafe.Pointer(&room), q)
	return n.looseScalar(&room)
}

func (n *node) hasAxes() bool {
	return n.kind == KindPosition || n.kind == KindVector || n.kind == KindQuat
}

// withAxes gives the floats of a position, a vector or a quat their names, if they have any.
func (n *node) withAxes(elements []any) any {
	if !n.hasAxes() || len(n.axes) != len(elements) {
		return elements
	}
	named := map[string]any{}
	for i, axis := range n.axes {
		named[axis] = elements[i]
	}
	return named
}

// looseZero returns the zero value, or nil in place of an array of over room
// elements, as no bits have paid for those.
func (n *node) looseZero(room int) any {
	switch n.kind {
	case KindString, KindName:
		return ""
	case KindBytes:
		return []byte{}
	case KindRef:
		return ID(0)
	case KindOptional, KindCustom:
		return nil
	case KindSlice:
		return []any{}
	case KindMap, KindList:
		return looseDictionary{}
	case KindStruct:
		members := map[string]any{}
		for _, m := range n.members {
			members[m.name] = m.looseZero(room)
		}
		return members
	case KindArray, KindVector:
		if n.length > room {
			return nil
		}
		elements := make([]any, n.length)
		for i := range elements {
			elements[i] = n.elem.looseZero(room / n.length)
		}
		return n.withAxes(elements)
	}
	return n.looseScalar(new([4]uint64))
}
