package layout

import (
	"errors"
	"fmt"
	"math"
	"reflect"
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
// limit. Names must be nil exactly if the writer's symbols were. What it
// allocates is in proportion to the bits it reads, and it writes to nothing
// that v pointed to. On an error, v holds a part of the value.
func (l *Layout) Read(r *bitio.Reader, v Ptr, names Names) error {
	d := decoder{r, names}
	for i := range l.Fields {
		f := &l.Fields[i]
		if d.decode(f.node, f.in(v.p)); r.Err() != nil {
			return inField(f.Name, r.Err())
		}
	}
	return r.Err()
}

// A decoder reads whole values. Its errors are those of its reader.
type decoder struct {
	r     *bitio.Reader
	names Names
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
		n.clear(p)
		if count := d.r.Count(n.limit, n.elem.minBits); count > 0 {
			n.value(p).Set(reflect.MakeSlice(n.typ, count, count))
		}
	case KindOptional:
		*(*unsafe.Pointer)(p) = nil
		if d.r.Bool() {
			*(*unsafe.Pointer)(p) = n.elem.alloc()
		}
	}
	first, count := n.elements(p)
	for i := 0; i < count && d.r.Err() == nil; i++ {
		d.decode(n.elem, n.elem.index(first, i))
	}
}

func (d decoder) dictionary(n *node, p unsafe.Pointer) {
	n.clear(p)
	count := d.r.Count(n.limit, n.key.minBits+n.elem.minBits)
	if count == 0 {
		return
	}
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
	if n.clear(p); d.r.Err() == nil {
		d.r.Fail(n.codec.read(p, b[:len(b):len(b)]))
	}
}
