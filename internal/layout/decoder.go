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
	return l.read(decoder{r: r, names: names}, v)
}

func (l *Layout) read(d decoder, v Ptr) error {
	r := d.r
	for i := range l.Fields {
		f := &l.Fields[i]
		d.decode(f.node, f.in(v.p))
		if r.Err() != nil {
			return inField(f.Name, r.Err())
		}
	}
	return r.Err()
}

// A decoder reads whole values. Its errors are those of its reader.
type decoder struct {
	r     *bitio.Reader
	names Names
	// fault, for an object's state, takes a codec's panic in place of the reader.
	fault *codecFault
	// credit, for a command, is the weight that it may still decode to.
	credit *int64
}

// decode overwrites the replicated parts of the value at p, with fresh memory
// for all that it points to.
func (d decoder) decode(n *node, p unsafe.Pointer) {
	switch n.kind {
	case KindPosition:
		n.storePoint(p, n.readPoint(d.r, 0))
	case KindString:
		*(*string)(p) = stringOf(d.r.Bytes(nil, n.limit))
	case KindBytes:
		*(*[]byte)(p) = d.r.Bytes(nil, n.limit)
	case KindName:
		*(*string)(p) = d.name(n)
	case KindRef:
		*(*ID)(p) = ReadID(d.r)
	case KindStruct:
		for _, m := range n.members {
			d.decode(m.node, unsafe.Add(p, m.offset))
		}
	case KindArray, KindVector, KindSlice, KindOptional:
		d.sequence(n, p)
	case KindMap, KindList:
		d.dictionary(n, p)
	case KindCustom:
		d.custom(n, p)
	default:
		n.scalar.read(d.r, p)
	}
}

func (d decoder) name(n *node) string {
	if d.names == nil {
		return stringOf(d.r.Bytes(nil, n.limit))
	}
	number := d.r.Uvarint()
	if number == 0 {
		return ""
	}
	name, ok := d.names.Name(uint32(number - 1))
	if !ok || number-1 > math.MaxUint32 {
		d.r.Fail(fmt.Errorf("%w %d", ErrUnknownSymbol, number-1))
	} else if len(name) > n.limit {
		d.r.Fail(n.lengthFault(len(name)))
	}
	return name
}

func (d decoder) sequence(n *node, p unsafe.Pointer) {
	switch n.kind {
	case KindSlice:
		*sliceAt(p) = sliceHeader{}
		if count := d.r.Count(n.limit, n.elem.minBits); count > 0 && d.charge(n, count) {
			n.value(p).Grow(count)
			sliceAt(p).len, sliceAt(p).cap = count, count
		}
	case KindOptional:
		*(*unsafe.Pointer)(p) = nil
		if d.r.Bool() && d.charge(n, 1) {
			*(*unsafe.Pointer)(p) = n.elem.alloc()
		}
	}
	first, count := n.elements(p)
	switch {
	case n.elem.minBits == 0: // the elements hold nothing
	case n.elem.isPacked() && !n.elem.scalar.cramped:
		n.elem.readPacked(d.r, first, count)
	default:
		for i := 0; i < count && d.r.Err() == nil; i++ {
			d.decode(n.elem, n.elem.index(first, i))
		}
	}
}

func (d decoder) dictionary(n *node, p unsafe.Pointer) {
	n.clear(p)
	count := d.r.Count(n.limit, n.key.minBits+n.elem.minBits)
	if count == 0 || !d.charge(n, count+spareEntries) {
		return
	}
	n.dict.reserve(p, count)
	key, value := n.key.alloc(), n.elem.alloc()
	for i := 0; i < count && d.r.Err() == nil; i++ {
		d.decode(n.key, key)
		d.decode(n.elem, value)
		n.dict.store(p, key, value)
	}
	if n.dict.length(p) != count {
		d.r.Fail(errRepeatedKey)
	}
}

func (d decoder) custom(n *node, p unsafe.Pointer) {
	var b []byte
	if n.flat { // with no pointer, the value cannot keep the bytes
		spare := n.buffer()
		defer n.spare.Put(spare)
		*spare = d.r.Bytes(*spare, n.limit)
		b = *spare
	} else {
		b = d.r.Bytes(nil, n.limit)
	}
	n.clear(p)
	b = slices.Clip(b)
	switch {
	case d.r.Err() != nil:
	case d.fault == nil:
		d.r.Fail(n.codec.read(p, b))
	default:
		if err := n.readState(p, b); isPanic(err) {
			d.fault.note(err)
		} else {
			d.r.Fail(err)
		}
	}
}
