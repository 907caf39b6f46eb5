package layout

import (
	"fmt"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
)

// Symbols numbers the texts that cross a connection only once.
type Symbols interface {
	// Name returns the symbol of a name, which is never empty.
	Name(name string) (uint32, error)
	// Placed returns the symbol of a placed actor, and false for any other ID.
	Placed(id ID) (uint32, bool)
}

// Write encodes every field of v, whatever its condition, and appends to uses,
// if that is not nil, the symbols that the bits depend on. With nil symbols,
// names travel as plain strings. On an error, w and uses are as they were.
func (l *Layout) Write(w *bitio.Writer, v Ptr, symbols Symbols, uses *[]uint32) error {
	e := encoder{w: w, symbols: symbols}
	if uses != nil {
		e.uses = *uses
	}
	start := w.Len()
	for i := range l.Fields {
		f := &l.Fields[i]
		e.encode(f.node, f.in(v.p))
		if e.err != nil {
			w.Truncate(start)
			return inField(f.Name, e.err)
		}
	}
	if uses != nil {
		*uses = e.uses
	}
	return nil
}

// An encoder writes whole values. It records the first bad value and writes a
// valid blank in its place, so its output can always be decoded.
type encoder struct {
	w       *bitio.Writer
	symbols Symbols
	uses    []uint32
	err     error
}

func (e *encoder) reset() {
	e.w.Reset()
	e.uses, e.err = e.uses[:0], nil
}

func (e *encoder) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

func (e *encoder) encode(n *node, p unsafe.Pointer) {
	switch n.kind {
	case KindPosition:
		q, ok := n.quantizePoint(p)
		if !ok {
			e.fail(n.pointFault(p))
			q = point{}
		}
		n.writePoint(e.w, q)
	case KindString:
		e.bytes(n, bytesOf(*(*string)(p)))
	case KindBytes:
		e.bytes(n, *(*[]byte)(p))
	case KindName:
		e.name(n, *(*string)(p))
	case KindRef:
		e.ref(*(*ID)(p))
	case KindStruct:
		for _, m := range n.members {
			if failed := e.err != nil; !e.encodeOK(m.node, unsafe.Add(p, m.offset)) && !failed {
				e.err = fmt.Errorf("%s: %w", m.name, e.err)
			}
		}
	case KindArray, KindVector, KindSlice, KindOptional:
		e.sequence(n, p)
	case KindMap, KindList:
		e.dictionary(n, p)
	case KindCustom:
		b, err := n.encoded(p)
		if err != nil {
			e.fail(err)
			*b = nil
		}
		e.bytes(n, *b)
		n.spare.Put(b)
	default:
		code, ok := n.scalar.quantize(p)
		if !ok {
			e.fail(n.scalar.fault(n.value(p)))
			code = n.scalar.blank()
		}
		n.scalar.write(e.w, code)
	}
}

// encodeOK encodes a value, and reports whether all values so far were good.
func (e *encoder) encodeOK(n *node, p unsafe.Pointer) bool {
	e.encode(n, p)
	return e.err == nil
}

func (n *node) pointFault(p unsafe.Pointer) error {
	return fmt.Errorf("position %v is not finite, or is beyond ±%v", n.value(p), n.scalar.units(int64(n.scalar.span/2)))
}

func (n *node) lengthFault(length int) error {
	return fmt.Errorf("%d bytes are over the limit of %d; raise max=", length, n.limit)
}

func (n *node) countFault(count int) error {
	return fmt.Errorf("%d elements are over the limit of %d; raise count=", count, n.limit)
}

func (e *encoder) bytes(n *node, b []byte) {
	if len(b) > n.limit {
		e.fail(n.lengthFault(len(b)))
		b = nil
	}
	e.w.Bytes(b)
}

func (e *encoder) name(n *node, name string) {
	if e.symbols == nil || name == "" || len(name) > n.limit {
		e.bytes(n, bytesOf(name)) // no bytes and no symbol are both the number 0
		return
	}
	symbol, err := e.symbols.Name(name)
	if err != nil {
		e.fail(err)
		e.w.Uvarint(0)
		return
	}
	e.uses = append(e.uses, symbol)
	e.w.Uvarint(uint64(symbol) + 1)
}

func (e *encoder) ref(id ID) {
	if id > MaxID {
		e.fail(fmt.Errorf("ID %d is over 53 bits long", id))
		id = 0
	}
	if id != 0 && e.symbols != nil {
		if symbol, ok := e.symbols.Placed(id); ok {
			e.uses = append(e.uses, symbol)
		}
	}
	WriteID(e.w, id)
}

// count writes the length of a collection, and returns how many elements must follow.
func (e *encoder) count(n *node, count int) int {
	if count > n.limit {
		e.fail(n.countFault(count))
		count = 0
	}
	e.w.Uvarint(uint64(count))
	return count
}

func (e *encoder) sequence(n *node, p unsafe.Pointer) {
	first, count := n.elements(p)
	switch n.kind {
	case KindSlice:
		count = e.count(n, count)
	case KindOptional:
		e.w.Bool(count == 1)
	}
	for i := 0; i < count && n.elem.minBits > 0; i++ {
		e.encode(n.elem, n.elem.index(first, i))
	}
}

func (e *encoder) dictionary(n *node, p unsafe.Pointer) {
	if e.count(n, n.dict.length(p)) == 0 {
		return
	}
	all := n.gather(p)
	for i := range all.order {
		key, value := all.at(i)
		e.encode(n.key, key)
		e.encode(n.elem, value)
	}
	all.release()
}
