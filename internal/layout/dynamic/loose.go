package dynamic

import (
	"encoding/json"
	"fmt"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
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

// Read decodes what [layout.Layout.Write] wrote, as loose values by field name. An
// error fails r.
func (s *Shape) Read(r *bitio.Reader, names layout.Names) map[string]any {
	values := map[string]any{}
	for _, f := range s.fields {
		values[f.Name] = readLoose(layout.Decoder{Reader: r, Names: names}, f.Node)
	}
	return values
}

// readLoose decodes a whole value. It allocates in proportion to the bits it reads.
func readLoose(d layout.Decoder, n *layout.Node) any {
	switch n.Kind {
	case layout.KindPosition:
		return loosePoint(n, n.ReadPoint(d.Reader, 0))
	case layout.KindString:
		return layout.StringOf(d.Reader.Bytes(nil, n.Limit))
	case layout.KindBytes, layout.KindCustom:
		return d.Reader.Bytes([]byte{}, n.Limit)
	case layout.KindName:
		return d.ReadName(n)
	case layout.KindRef:
		return layout.ReadID(d.Reader)
	case layout.KindOptional:
		if !d.Reader.Bool() {
			return nil
		}
		return readLoose(d, n.Elem)
	case layout.KindStruct:
		members := map[string]any{}
		for i := 0; i < len(n.Members) && d.Reader.Err() == nil; i++ {
			members[n.Members[i].Name] = readLoose(d, n.Members[i].Node)
		}
		return members
	case layout.KindArray, layout.KindVector, layout.KindSlice:
		count, elements := n.Length, []any{}
		if n.Kind == layout.KindSlice {
			count = d.Reader.Count(n.Limit, 1)
		}
		for len(elements) < count && d.Reader.Err() == nil {
			elements = append(elements, readLoose(d, n.Elem))
		}
		return withAxes(n, elements)
	case layout.KindMap, layout.KindList:
		elements := looseDictionary{}
		for left := d.Reader.Count(n.Limit, 1); left > 0 && d.Reader.Err() == nil; left-- {
			key := readLoose(d, n.Key)
			elements[key] = readLoose(d, n.Elem)
		}
		return elements
	}
	var room [4]uint64
	n.Scalar.Read(d.Reader, unsafe.Pointer(&room))
	return looseScalar(n, &room)
}

func looseScalar(n *layout.Node, room *[4]uint64) any {
	float := func(i int) any {
		if n.Scalar.Wide() {
			return layout.LoadFloat(unsafe.Pointer(room), i, true)
		}
		return float32(layout.LoadFloat(unsafe.Pointer(room), i, false))
	}
	switch {
	case n.Kind == layout.KindBool:
		return room[0] != 0
	case n.Scalar.IsSignedInteger():
		return int64(room[0])
	case n.Kind == layout.KindInt:
		return room[0]
	case n.Kind != layout.KindQuat && n.Kind != layout.KindPosition:
		return float(0)
	}
	floats := make([]any, n.Length)
	for i := range floats {
		floats[i] = float(i)
	}
	return withAxes(n, floats)
}

func loosePoint(n *layout.Node, q layout.Point) any {
	var room [4]uint64
	n.StorePoint(unsafe.Pointer(&room), q)
	return looseScalar(n, &room)
}

func hasAxes(n *layout.Node) bool {
	return n.Kind == layout.KindPosition || n.Kind == layout.KindVector || n.Kind == layout.KindQuat
}

// withAxes gives the floats of a position, a vector or a quat their names, if they
// have any.
func withAxes(n *layout.Node, elements []any) any {
	if !hasAxes(n) || len(n.Axes) != len(elements) {
		return elements
	}
	named := map[string]any{}
	for i, axis := range n.Axes {
		named[axis] = elements[i]
	}
	return named
}

// looseZero returns the zero value, or nil in place of an array of over room
// elements, as no bits have paid for those.
func looseZero(n *layout.Node, room int) any {
	switch n.Kind {
	case layout.KindString, layout.KindName:
		return ""
	case layout.KindBytes:
		return []byte{}
	case layout.KindRef:
		return layout.ID(0)
	case layout.KindOptional, layout.KindCustom:
		return nil
	case layout.KindSlice:
		return []any{}
	case layout.KindMap, layout.KindList:
		return looseDictionary{}
	case layout.KindStruct:
		members := map[string]any{}
		for _, m := range n.Members {
			members[m.Name] = looseZero(m.Node, room)
		}
		return members
	case layout.KindArray, layout.KindVector:
		if n.Length > room {
			return nil
		}
		elements := make([]any, n.Length)
		for i := range elements {
			elements[i] = looseZero(n.Elem, room/n.Length)
		}
		return withAxes(n, elements)
	}
	return looseScalar(n, new([4]uint64))
}
