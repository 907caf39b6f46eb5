package convert

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
)

// A Budget bounds what the elements of collections may grow by on their way in, since
// one remote bit could otherwise stand for a large local struct. It is the bits that
// the local layout would have needed for them, beyond those that were read. One past the
// local limit on their number counts as all of its memory.
type Budget int64

// NewBudget returns that of a packet or a message of so many bytes.
func NewBudget(size int) Budget {
	const free, growth = 1 << 20, 16
	return free + growth*8*Budget(size)
}

// ErrBudget is the cause of an error when a [Budget] is spent.
var ErrBudget = errors.New("its elements are too much larger in this build than as they were sent")

// A Reader decodes remote bits to local values. Bits that the remote layout forbids
// fail its stream. A value that the local type cannot hold is stored as the nearest
// that it can, and noted in Fault, as is a codec's failure.
type Reader struct {
	layout.Decoder
	Budget *Budget
}

// ReadAll decodes every remote field, whole and in order, to the local struct at v.
func (r Reader) ReadAll(p *Plan, v layout.Ptr) {
	for i := 0; i < len(p.all) && r.Reader.Err() == nil; i++ {
		r.Read(p.all[i].Value, p.Addr(p.all[i], v.Addr()))
	}
}

// Addr returns the address of a piece within the local struct at v, or nil if it is skipped.
func (p *Plan) Addr(piece *Piece, v unsafe.Pointer) unsafe.Pointer {
	if piece.Skipped() {
		return nil
	}
	return unsafe.Add(p.Local.Fields[piece.Field].In(v), piece.Offset)
}

// Read overwrites the value at p, with fresh memory for all that it points to.
func (r Reader) Read(v *Value, p unsafe.Pointer) {
	if v.Skipped() {
		Skip(r.Decoder, v.Remote)
		return
	}
	v.Local.Clear(p)
	switch family(v.Remote) {
	case layout.KindBool:
		*(*bool)(p) = r.Reader.Bool()
	case layout.KindInt, layout.KindVector, layout.KindQuat:
		var room Room
		readNumbers(r.Decoder, v.Remote, &room)
		v.StoreNumbers(p, &room, r.Fault)
	case layout.KindStruct:
		for _, m := range v.members {
			r.Read(m.Value, unsafe.Add(p, m.offset))
		}
	case layout.KindArray:
		r.readArray(v, p)
	case layout.KindOptional:
		if r.Reader.Bool() {
			target := v.Local.Elem.Alloc()
			r.ReadElement(v, target, 0)
			*(*unsafe.Pointer)(p) = target
		}
	case layout.KindSlice:
		r.readSlice(v, p)
	case layout.KindMap:
		r.readDictionary(v, p)
	case layout.KindCustom:
		r.readCustom(v, p)
	default: // text, bytes and references are the same in memory, whatever their tags
		r.Decode(v.Remote, p)
	}
}

func readNumbers(d layout.Decoder, n *layout.Node, room *Room) {
	switch n.Kind {
	case layout.KindPosition:
		n.StorePoint(room.Addr(), n.ReadPoint(d.Reader, 0))
	case layout.KindVector:
		for i := range n.Length {
			n.Elem.Scalar.Read(d.Reader, axisAt(n, room.Addr(), i))
		}
	default:
		n.Scalar.Read(d.Reader, room.Addr())
	}
}

// StoreNumbers sets the local value at p from a remote number, vector or quat.
func (v *Value) StoreNumbers(p unsafe.Pointer, room *Room, fault *layout.CodecFault) {
	if v.axes == nil {
		if x := load(v.Remote, room.Addr(), v.Local); !x.store(v.Local, p) {
			v.noteMisfit(x, fault)
		}
		return
	}
	v.Local.Clear(p)
	for from, to := range v.axes {
		x := layout.LoadFloat(room.Addr(), from, isWide(v.Remote))
		if to >= 0 && !StoreFloat(p, to, isWide(v.Local), x) {
			v.noteMisfit(number{isFloat: true, float: x}, fault)
		}
	}
}

func (v *Value) noteMisfit(x number, fault *layout.CodecFault) {
	if fault.Err == nil {
		fault.Note(layout.InField(v.Path, fmt.Errorf("%v does not fit this build's %v", x, v.Local.Type)))
	}
}

// ReadElement decodes one element of a collection or an optional value to p. Index is
// its place, or how many have come before it.
func (r Reader) ReadElement(v *Value, p unsafe.Pointer, index int) {
	start, worth := r.Reader.Pos(), Budget(v.Local.Elem.MinBits)
	if index > v.Local.Limit {
		worth = max(worth, 8*Budget(v.Local.Elem.Size))
	}
	r.Read(v.Elem, p)
	*r.Budget -= max(0, worth-Budget(r.Reader.Pos()-start))
	if *r.Budget < 0 && r.Reader.Err() == nil {
		r.Reader.Fail(layout.InField(v.Path, ErrBudget))
	}
}

// ReadKey decodes a key of a dictionary to p, and reports whether it fits. One that
// does not must be left out, as the nearest may be another element's.
func (r Reader) ReadKey(v *Value, p unsafe.Pointer) (fits bool) {
	if v.Key.Remote.Kind != layout.KindInt {
		r.Read(v.Key, p)
		return true
	}
	var room Room
	readNumbers(r.Decoder, v.Key.Remote, &room)
	x := load(v.Key.Remote, room.Addr(), v.Key.Local)
	fits = x.store(v.Key.Local, p)
	if !fits {
		v.Key.noteMisfit(x, r.Fault)
	}
	return fits
}

func (r Reader) readArray(v *Value, p unsafe.Pointer) {
	for i := 0; i < v.Remote.Length && r.Reader.Err() == nil; i++ {
		if i < v.Local.Length {
			r.Read(v.Elem, v.Local.Elem.Index(p, i))
		} else {
			Skip(r.Decoder, v.Remote.Elem)
		}
	}
}

// readSlice grows the slice as it goes, so that the budget can stop it.
func (r Reader) readSlice(v *Value, p unsafe.Pointer) {
	slice, count := v.Local.Value(p), r.Reader.Count(v.Remote.Limit, 1)
	for i := 0; i < count && r.Reader.Err() == nil; i++ {
		slice.Grow(1)
		slice.SetLen(i + 1)
		r.ReadElement(v, v.Local.Elem.Index(layout.SliceAt(p).Data, i), i)
	}
}

func (r Reader) readDictionary(v *Value, p unsafe.Pointer) {
	count := r.Reader.Count(v.Remote.Limit, 1)
	if count == 0 {
		return
	}
	key, value := v.Local.Key.Alloc(), v.Local.Elem.Alloc()
	for i := 0; i < count && r.Reader.Err() == nil; i++ {
		fits := r.ReadKey(v, key)
		r.ReadElement(v, value, i)
		if fits {
			v.Local.Dict.Store(p, key, value)
		}
	}
}

func (r Reader) readCustom(v *Value, p unsafe.Pointer) {
	data := r.Reader.Bytes(nil, v.Remote.Limit)
	if r.Reader.Err() != nil {
		return
	}
	if err := v.Local.ReadState(p, data[:len(data):len(data)]); err != nil {
		r.Fault.Note(layout.InField(v.Path, err))
	}
}

// Skip passes over a whole value, and returns how many bytes and elements of
// collections it points to.
func Skip(d layout.Decoder, n *layout.Node) (size int) {
	r, count := d.Reader, n.Length
	switch n.Kind {
	case layout.KindName, layout.KindString, layout.KindBytes, layout.KindCustom:
		if n.Kind == layout.KindName && d.Names != nil {
			r.Uvarint()
			return 0
		}
		size = r.Count(n.Limit, 8)
		r.Skip(8 * size)
		return size
	case layout.KindRef:
		layout.ReadID(r)
		return 0
	case layout.KindStruct:
		for _, m := range n.Members {
			size += Skip(d, m.Node)
		}
		return size
	case layout.KindOptional:
		count = int(r.Bits(1))
		size = count
	case layout.KindSlice, layout.KindMap, layout.KindList:
		count = r.Count(n.Limit, 1)
		size = count
	case layout.KindArray:
	default:
		readNumbers(d, n, new(Room))
		return 0
	}
	for ; count > 0 && r.Err() == nil; count-- {
		if n.Key != nil {
			size += Skip(d, n.Key)
		}
		size += Skip(d, n.Elem)
	}
	return size
}
