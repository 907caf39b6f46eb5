package convert

import (
	"fmt"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// A writer encodes local values as the remote layout has them. It stops at its first error.
type writer struct {
	bits   bitio.Writer
	limit  int   // in bytes
	weight int64 // of the elements so far
	err    error
}

// EncodeCommand returns the local struct at v as the arguments of a remote command, in
// at most limit bytes. A field that only the remote side has is the valid value nearest
// to zero. It fails for a value that the remote side would refuse.
func (p *Plan) EncodeCommand(v layout.Ptr, limit int) ([]byte, error) {
	w := writer{limit: limit}
	for _, piece := range p.all {
		w.write(piece.Value, p.Addr(piece, v.Addr()))
	}
	if !w.isOK() {
		return nil, w.err
	}
	return p.Remote.PadCommand(w.bits.Data(), w.weight, limit)
}

func (w *writer) isOK() bool {
	if w.err == nil && w.bits.Len() > 8*w.limit {
		w.err = fmt.Errorf("its arguments take over %d bytes in the server's build", w.limit)
	}
	return w.err == nil
}

func (w *writer) refuse(v *Value, value any) {
	if w.err == nil {
		w.err = layout.InField(v.Path, fmt.Errorf("%v does not fit the server's %s", value, v.Remote.Outline()))
	}
}

func (w *writer) write(v *Value, p unsafe.Pointer) {
	if v.Skipped() {
		w.writeBlank(v.Remote)
		return
	}
	switch family(v.Remote) {
	case layout.KindBool:
		w.bits.Bool(*(*bool)(p))
	case layout.KindInt:
		var room Room
		x := load(v.Local, p, v.Remote)
		if !x.store(v.Remote, room.Addr()) || !w.writeScalar(v.Remote, room.Addr()) {
			w.refuse(v, x)
		}
	case layout.KindVector, layout.KindQuat:
		if !w.writeAxes(v, p) {
			w.refuse(v, v.Local.Value(p))
		}
	case layout.KindRef:
		layout.WriteID(&w.bits, *(*layout.ID)(p))
	case layout.KindStruct:
		for _, m := range v.members {
			w.write(m.Value, unsafe.Add(p, m.offset))
		}
	case layout.KindArray, layout.KindSlice, layout.KindOptional:
		w.writeSequence(v, p)
	case layout.KindMap:
		w.writeDictionary(v, p)
	default:
		w.writeBytes(v, p)
	}
}

func (w *writer) writeScalar(n *layout.Node, p unsafe.Pointer) (fits bool) {
	code, fits := n.Scalar.Quantize(p)
	if fits {
		n.Scalar.Write(&w.bits, code)
	}
	return fits
}

func (w *writer) writeAxes(v *Value, p unsafe.Pointer) (fits bool) {
	n, room := v.Remote, new(Room).Addr()
	fits = true
	for to, from := range v.axes {
		if from >= 0 {
			fits = StoreFloat(room, to, isWide(n), layout.LoadFloat(p, from, isWide(v.Local))) && fits
		}
	}
	switch n.Kind {
	case layout.KindPosition:
		q, inRange := n.QuantizePoint(room)
		n.WritePoint(&w.bits, q)
		return fits && inRange
	case layout.KindVector:
		for i := range n.Length {
			fits = w.writeScalar(n.Elem, axisAt(n, room, i)) && fits
		}
		return fits
	}
	return w.writeScalar(n, room) && fits
}

// writeBytes is for text, bytes and custom values, which all travel alike.
func (w *writer) writeBytes(v *Value, p unsafe.Pointer) {
	local := layout.Encoder{Writer: new(bitio.Writer)}
	if !local.TryEncode(v.Local, p) && w.err == nil {
		w.err = layout.InField(v.Path, local.Err)
	}
	if size := bitio.NewReader(local.Writer.Data()).Uvarint(); size > uint64(v.Remote.Limit) {
		w.refuse(v, fmt.Sprint("a length of ", size))
	}
	w.bits.Append(local.Writer.Data(), local.Writer.Len())
}

func (w *writer) writeCount(v *Value, count int) {
	w.weight += v.Remote.ElementsWeight(count)
	if v.Remote.Kind == layout.KindOptional {
		w.bits.Bool(count == 1)
		return
	}
	if count > v.Remote.Limit {
		w.refuse(v, fmt.Sprint("a length of ", count))
	}
	w.bits.Uvarint(uint64(count))
}

func (w *writer) writeSequence(v *Value, p unsafe.Pointer) {
	first, held := v.Local.Elements(p)
	count := v.Remote.Length
	if v.Remote.Kind != layout.KindArray {
		count = held
		w.writeCount(v, count)
	}
	for i := 0; i < count && w.isOK(); i++ {
		if i < held {
			w.write(v.Elem, v.Local.Elem.Index(first, i))
		} else {
			w.writeBlank(v.Remote.Elem)
		}
	}
}

func (w *writer) writeDictionary(v *Value, p unsafe.Pointer) {
	all := v.Local.SortedEntries(p)
	defer all.Release()
	w.writeCount(v, len(all.Order))
	for i := 0; i < len(all.Order) && w.isOK(); i++ {
		key, value := all.At(i)
		w.write(v.Key, key)
		w.write(v.Elem, value)
	}
}

// writeBlank writes the valid value that is nearest to zero.
func (w *writer) writeBlank(n *layout.Node) {
	switch n.Kind {
	case layout.KindPosition:
		n.WritePoint(&w.bits, layout.Point{})
	case layout.KindString, layout.KindName, layout.KindBytes, layout.KindSlice, layout.KindMap, layout.KindList:
		w.bits.Uvarint(0)
	case layout.KindCustom:
		w.bits.Bytes(n.Codec.Zero)
	case layout.KindRef:
		layout.WriteID(&w.bits, 0)
	case layout.KindOptional:
		w.bits.Bool(false)
	case layout.KindStruct:
		for _, m := range n.Members {
			w.writeBlank(m.Node)
		}
	case layout.KindArray, layout.KindVector:
		for i := 0; i < n.Length && w.isOK(); i++ {
			w.writeBlank(n.Elem)
		}
	default:
		n.Scalar.Write(&w.bits, n.Scalar.Blank())
	}
}
