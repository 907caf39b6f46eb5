package layout

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
)

// Names gives the texts of the symbols that a client has received.
type Names interface {
	Name(symbol uint32) (string, bool)
}

// ErrUnknownSymbol is the cause of an error when [Names] lacks a symbol.
var ErrUnknownSymbol = errors.New("unknown symbol")

var errRepeatedKey = errors.New("a key appears twice")

// Read decodes what [Layout.Write] wrote into v, and checks every range and
// limit. Names must be nil exactly if the writer's symbols were. It makes
// no more elements than it reads bits, and it writes to nothing that v pointed
// to. On an error, v holds a part of the value.
func (l *Layout) Read(r *bitio.Reader, v Ptr, names Names) error {
	return l.read(Decoder{Reader: r, Names: names}, v)
}

func (l *Layout) read(d Decoder, v Ptr) error {
	r := d.Reader
	for i := range l.Fields {
		f := &l.Fields[i]
		d.Decode(f.Node, f.In(v.p))
		if r.Err() != nil {
			return InField(f.Name, r.Err())
		}
	}
	return r.Err()
}

// A Decoder reads whole values. Its errors are those of its reader.
type Decoder struct {
	Reader *bitio.Reader
	Names  Names
	Height Height // for the moves in an update
	// Fault, for an object's state, takes a codec's panic in place of the reader.
	Fault *CodecFault
	// credit, for a command, is the weight that it may still decode to.
	credit *int64
}

// Decode overwrites the replicated parts of the value at p, with fresh memory
// for all that it points to.
func (d Decoder) Decode(n *Node, p unsafe.Pointer) {
	switch n.Kind {
	case KindPosition:
		n.StorePoint(p, n.ReadPoint(d.Reader, 0))
	case KindString:
		*(*string)(p) = StringOf(d.Reader.Bytes(nil, n.Limit))
	case KindBytes:
		*(*[]byte)(p) = d.Reader.Bytes(nil, n.Limit)
	case KindName:
		*(*string)(p) = d.ReadName(n)
	case KindRef:
		*(*ID)(p) = ReadID(d.Reader)
	case KindStruct:
		for _, m := range n.Members {
			d.Decode(m.Node, unsafe.Add(p, m.Offset))
		}
	case KindArray, KindVector, KindSlice, KindOptional:
		d.sequence(n, p)
	case KindMap, KindList:
		d.dictionary(n, p)
	case KindCustom:
		d.custom(n, p)
	default:
		n.Scalar.Read(d.Reader, p)
	}
}

// ReadName decodes a name, from its symbol if there are symbols.
func (d Decoder) ReadName(n *Node) string {
	if d.Names == nil {
		return StringOf(d.Reader.Bytes(nil, n.Limit))
	}
	number := d.Reader.Uvarint()
	if number == 0 {
		return ""
	}
	name, ok := d.Names.Name(uint32(number - 1))
	if !ok || number-1 > math.MaxUint32 {
		d.Reader.Fail(fmt.Errorf("%w %d", ErrUnknownSymbol, number-1))
	} else if len(name) > n.Limit {
		d.Reader.Fail(n.lengthFault(len(name)))
	}
	return name
}

func (d Decoder) sequence(n *Node, p unsafe.Pointer) {
	switch n.Kind {
	case KindSlice:
		*SliceAt(p) = SliceHeader{}
		if count := d.Reader.Count(n.Limit, n.Elem.MinBits); count > 0 && d.charge(n, count) {
			n.Value(p).Grow(count)
			SliceAt(p).Len, SliceAt(p).cap = count, count
		}
	case KindOptional:
		*(*unsafe.Pointer)(p) = nil
		if d.Reader.Bool() && d.charge(n, 1) {
			*(*unsafe.Pointer)(p) = n.Elem.Alloc()
		}
	}
	first, count := n.Elements(p)
	switch {
	case n.Elem.MinBits == 0: // the elements hold nothing
	case n.Elem.isPacked() && !n.Elem.Scalar.OverflowsInt:
		n.Elem.readPacked(d.Reader, first, count)
	default:
		for i := 0; i < count && d.Reader.Err() == nil; i++ {
			d.Decode(n.Elem, n.Elem.Index(first, i))
		}
	}
}

func (d Decoder) dictionary(n *Node, p unsafe.Pointer) {
	n.Clear(p)
	count := d.Reader.Count(n.Limit, n.Key.MinBits+n.Elem.MinBits)
	if count == 0 || !d.charge(n, count+spareEntries) {
		return
	}
	n.Dict.reserve(p, count)
	key, value := n.Key.Alloc(), n.Elem.Alloc()
	for i := 0; i < count && d.Reader.Err() == nil; i++ {
		d.Decode(n.Key, key)
		d.Decode(n.Elem, value)
		n.Dict.Store(p, key, value)
	}
	if n.Dict.Len(p) != count {
		d.Reader.Fail(errRepeatedKey)
	}
}

func (d Decoder) custom(n *Node, p unsafe.Pointer) {
	var b []byte
	if n.flat { // with no pointer, the value cannot keep the bytes
		spare := n.buffer()
		defer n.spare.Put(spare)
		*spare = d.Reader.Bytes(*spare, n.Limit)
		b = *spare
	} else {
		b = d.Reader.Bytes(nil, n.Limit)
	}
	n.Clear(p)
	b = slices.Clip(b)
	switch {
	case d.Reader.Err() != nil:
	case d.Fault == nil:
		d.Reader.Fail(n.Codec.read(p, b))
	default:
		if err := n.ReadState(p, b); IsPanic(err) {
			d.Fault.Note(err)
		} else {
			d.Reader.Fail(err)
		}
	}
}
