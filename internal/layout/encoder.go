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
// names travel as ordinary strings. On an error, w and uses are as they were.
func (l *Layout) Write(w *bitio.Writer, v Ptr, symbols Symbols, uses *[]uint32) error {
	e := Encoder{Writer: w, Symbols: symbols}
	if uses != nil {
		e.Uses = *uses
	}
	start := w.Len()
	for i := range l.Fields {
		f := &l.Fields[i]
		e.Encode(f.Node, f.In(v.p))
		if e.Err != nil {
			w.Truncate(start)
			return InField(f.Name, e.Err)
		}
	}
	if uses != nil {
		*uses = e.Uses
	}
	return nil
}

// An Encoder writes whole values. It records the first bad value and writes a
// valid blank in its place, so its output can always be decoded.
type Encoder struct {
	Writer  *bitio.Writer
	Symbols Symbols
	Uses    []uint32
	Err     error
}

// Reset empties the writer, and forgets the symbols used and any error.
func (e *Encoder) Reset() {
	e.Writer.Reset()
	e.Uses, e.Err = e.Uses[:0], nil
}

// Fail keeps err, unless there is an error already.
func (e *Encoder) Fail(err error) {
	if e.Err == nil {
		e.Err = err
	}
}

// Encode writes the value at p.
func (e *Encoder) Encode(n *Node, p unsafe.Pointer) {
	switch n.Kind {
	case KindPosition:
		q, ok := n.QuantizePoint(p)
		if !ok {
			e.Fail(n.PointFault(p))
			q = Point{}
		}
		n.WritePoint(e.Writer, q)
	case KindString:
		e.bytes(n, bytesOf(*(*string)(p)))
	case KindBytes:
		e.bytes(n, *(*[]byte)(p))
	case KindName:
		e.name(n, *(*string)(p))
	case KindRef:
		e.ref(*(*ID)(p))
	case KindStruct:
		for _, m := range n.Members {
			if failed := e.Err != nil; !e.TryEncode(m.Node, unsafe.Add(p, m.Offset)) && !failed {
				e.Err = fmt.Errorf("%s: %w", m.Name, e.Err)
			}
		}
	case KindArray, KindVector, KindSlice, KindOptional:
		e.sequence(n, p)
	case KindMap, KindList:
		e.dictionary(n, p)
	case KindCustom:
		b, err := n.encoded(p)
		if err != nil {
			e.Fail(err)
			*b = nil
		}
		e.bytes(n, *b)
		n.spare.Put(b)
	default:
		code, ok := n.Scalar.Quantize(p)
		if !ok {
			e.Fail(n.Scalar.Fault(n.Value(p)))
			code = n.Scalar.Blank()
		}
		n.Scalar.Write(e.Writer, code)
	}
}

// TryEncode encodes a value, and reports whether all values so far were good.
func (e *Encoder) TryEncode(n *Node, p unsafe.Pointer) bool {
	e.Encode(n, p)
	return e.Err == nil
}

// PointFault says why the position at p cannot be sent.
func (n *Node) PointFault(p unsafe.Pointer) error {
	return fmt.Errorf("position %v is not finite, or is beyond ±%v", n.Value(p), n.Scalar.units(int64(n.Scalar.Span/2)))
}

func (n *Node) lengthFault(length int) error {
	return fmt.Errorf("%d bytes are over the limit of %d; raise max=", length, n.Limit)
}

// CountFault is the error for a collection that is too long.
func (n *Node) CountFault(count int) error {
	return fmt.Errorf("%d elements are over the limit of %d; raise count=", count, n.Limit)
}

func (e *Encoder) bytes(n *Node, b []byte) {
	if len(b) > n.Limit {
		e.Fail(n.lengthFault(len(b)))
		b = nil
	}
	e.Writer.Bytes(b)
}

func (e *Encoder) name(n *Node, name string) {
	if e.Symbols == nil || name == "" || len(name) > n.Limit {
		e.bytes(n, bytesOf(name)) // no bytes and no symbol are both the number 0
		return
	}
	symbol, err := e.Symbols.Name(name)
	if err != nil {
		e.Fail(err)
		e.Writer.Uvarint(0)
		return
	}
	e.Uses = append(e.Uses, symbol)
	e.Writer.Uvarint(uint64(symbol) + 1)
}

func (e *Encoder) ref(id ID) {
	if id > MaxID {
		e.Fail(fmt.Errorf("ID %d is over 53 bits long", id))
		id = 0
	}
	if id != 0 && e.Symbols != nil {
		if symbol, ok := e.Symbols.Placed(id); ok {
			e.Uses = append(e.Uses, symbol)
		}
	}
	WriteID(e.Writer, id)
}

// count writes the length of a collection, and returns how many elements must follow.
func (e *Encoder) count(n *Node, count int) int {
	if count > n.Limit {
		e.Fail(n.CountFault(count))
		count = 0
	}
	e.Writer.Uvarint(uint64(count))
	return count
}

func (e *Encoder) sequence(n *Node, p unsafe.Pointer) {
	first, count := n.Elements(p)
	switch n.Kind {
	case KindSlice:
		count = e.count(n, count)
	case KindOptional:
		e.Writer.Bool(count == 1)
	}
	for i := 0; i < count && n.Elem.MinBits > 0; i++ {
		e.Encode(n.Elem, n.Elem.Index(first, i))
	}
}

func (e *Encoder) dictionary(n *Node, p unsafe.Pointer) {
	if e.count(n, n.Dict.Len(p)) == 0 {
		return
	}
	all := n.SortedEntries(p)
	for i := range all.Order {
		key, value := all.At(i)
		e.Encode(n.Key, key)
		e.Encode(n.Elem, value)
	}
	all.Release()
}
