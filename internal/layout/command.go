package layout

import (
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/repgraph/repgraph/internal/bitio"
)

// One bit of a command can stand for a nil pointer, or for a large struct, so its
// length alone would not bound the server's work. Each value therefore has a
// weight, in bits, that follows the time and memory which it takes to decode.
// The server refuses a command that is shorter than its weight, and a client
// pads it with zeros to that length. docs/protocol-values.md has the rule.
const (
	freeWeight     = 512 // for each command, so that a usual one needs no padding
	spareEntries   = 4   // stand for the table of a dictionary that is not empty
	entryWeight    = 16  // of an entry's place in that table
	bytesPerWeight = 4   // the most memory that a bit may stand for
)

var errHeavy = errors.New("the command holds more values than its length allows")

// EncodeCommand returns the arguments of a command, in at most limit bytes. It
// fails for any that [Layout.ReadCommand] would refuse.
func (l *Layout) EncodeCommand(v Ptr, limit int) ([]byte, error) {
	var w bitio.Writer
	if err := l.Write(&w, v, nil, nil); err != nil {
		return nil, err
	}
	data := w.Data()
	if len(data) > limit {
		return nil, fmt.Errorf("its arguments take %d bytes; the limit is %d", len(data), limit)
	}
	weight, err := l.weighCommand(data)
	if err != nil {
		return nil, err
	}
	return pad(data, weight, limit)
}

// PadCommand adds to a command's arguments the zeros that their weight needs, given
// the sum of [Node.ElementsWeight] over all their values.
func (l *Layout) PadCommand(data []byte, elements int64, limit int) ([]byte, error) {
	return pad(data, l.weight+elements, limit)
}

// ElementsWeight returns the weight of so many elements of a slice, a dictionary or
// an optional value.
func (n *Node) ElementsWeight(count int) int64 {
	if n.Key != nil && count > 0 {
		count += spareEntries
	}
	return n.weight * int64(count)
}

func pad(data []byte, weight int64, limit int) ([]byte, error) {
	size := (max(weight, 0) - freeWeight + 7) / 8 // that of a false description may have wrapped
	if size > int64(limit) {
		return nil, fmt.Errorf("its arguments hold so many values that they count as %d bytes; the limit is %d, so send them in several commands", size, limit)
	}
	return append(data, make([]byte, max(0, int(size)-len(data)))...), nil
}

// weighCommand decodes arguments as the server will, so that the two cannot
// disagree, not even on what a codec accepts.
func (l *Layout) weighCommand(data []byte) (weight int64, err error) {
	if !l.Whole.Indirect {
		return l.weight, nil
	}
	credit := int64(math.MaxInt64)
	err = l.read(Decoder{Reader: bitio.NewReader(data), credit: &credit}, Ptr{l.Whole.Alloc()})
	return l.weight + (math.MaxInt64 - credit), err
}

// ReadCommand is [Layout.Read] for all that is left of r, which
// [Layout.EncodeCommand] wrote. Its time and memory follow the length of that.
func (l *Layout) ReadCommand(r *bitio.Reader, v Ptr) error {
	credit := int64(r.Left()) + freeWeight - l.weight
	if credit < 0 {
		return errHeavy
	}
	return l.read(Decoder{Reader: r, credit: &credit}, v)
}

// charge pays for count elements of n before they are made, or else fails the reader.
func (d Decoder) charge(n *Node, count int) bool {
	if d.credit == nil {
		return true
	}
	if n.weight > *d.credit/int64(count) {
		d.Reader.Fail(errHeavy)
		return false
	}
	*d.credit -= n.weight * int64(count)
	return true
}

// DescribeCommand is [Layout.Describe], with the weights that a client could not
// tell from the rest: those of elements that are mostly fields which do not replicate.
func (l *Layout) DescribeCommand() Description {
	d := l.Describe()
	for i := range l.Fields {
		l.Fields[i].Node.describeForCommand(&d.Fields[i].Type)
	}
	return d
}

func (n *Node) describeForCommand(d *TypeDescription) {
	if n.weight > n.describedWeight() {
		d.Weight = n.weight
	}
	if n.Elem != nil {
		n.Elem.describeForCommand(d.Elem)
	}
	for i, m := range n.Members {
		m.describeForCommand(&d.Fields[i].Type)
	}
}

// fixedWeight returns the weight of a value, without the elements that it points to.
func (n *Node) fixedWeight() (weight int64) {
	switch n.Kind {
	case KindBool, KindInt, KindFloat, KindStepped, KindAngle, KindRef:
		return 8
	case KindOptional:
		return 16
	case KindCustom:
		return 64
	case KindArray, KindVector:
		return int64(n.Length) * n.Elem.itemWeight()
	case KindStruct:
		for _, m := range n.Members {
			weight += m.fixedWeight()
		}
		return weight
	}
	return 32
}

// itemWeight is fixedWeight for an element of an array or a slice.
func (n *Node) itemWeight() int64 {
	switch {
	case n.Kind == KindBool:
		return 1
	case n.isPacked():
		return 2
	}
	return n.fixedWeight()
}

// describedWeight returns the weight of each element that n points to, by its description.
func (n *Node) describedWeight() int64 {
	switch n.Kind {
	case KindSlice:
		return n.Elem.itemWeight()
	case KindOptional:
		return n.Elem.fixedWeight()
	case KindMap, KindList:
		return entryWeight + n.Key.fixedWeight() + n.Elem.fixedWeight()
	}
	return 0
}

// memoryWeight returns the weight of each element that n points to, by its size.
func (n *Node) memoryWeight() int64 {
	var size int64
	switch n.Kind {
	case KindSlice, KindOptional:
		size, _ = size64(n.Elem.Type)
	case KindMap, KindList:
		size, _ = size64(n.Elem.Type)
		size *= 2 // a table may be half empty
	}
	return (size + bytesPerWeight - 1) / bytesPerWeight
}

// size64 returns the size and alignment of a type in a 64-bit program, so that
// a 32-bit one comes to the same weights.
func size64(t reflect.Type) (size, align int64) {
	const word = 8
	switch t.Kind() {
	case reflect.Array:
		size, align = size64(t.Elem())
		return size * int64(t.Len()), align
	case reflect.Struct:
		align = 1
		for f := range t.Fields() {
			fieldSize, fieldAlign := size64(f.Type)
			size, align = roundUp(size, fieldAlign)+fieldSize, max(align, fieldAlign)
		}
		return roundUp(size, align), align
	case reflect.Slice:
		return 3 * word, word
	case reflect.String, reflect.Interface:
		return 2 * word, word
	case reflect.Int, reflect.Uint, reflect.Uintptr, reflect.Pointer, reflect.UnsafePointer, reflect.Map, reflect.Chan, reflect.Func:
		return word, word
	}
	return int64(t.Size()), min(int64(t.Size()), word)
}

func roundUp(size, align int64) int64 { return (size + align - 1) / align * align }
