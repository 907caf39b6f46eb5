package layouttest

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// Scramble changes about one field in three of a value of any layout. It leaves no
// value bad that was good, and with all, it changes every field and leaves none bad.
func Scramble(r *rand.Rand, l *layout.Layout, v layout.Ptr, all bool) {
	scrambler{r, all}.edit(l.Whole, v.Addr())
}

type scrambler struct {
	*rand.Rand
	all bool
}

func (s scrambler) editSome(n *layout.Node, p unsafe.Pointer) {
	if s.all || s.IntN(3) == 0 {
		s.edit(n, p)
	}
}

// fresh returns a new good value.
func (s scrambler) fresh(n *layout.Node) unsafe.Pointer {
	p := n.Alloc()
	scrambler{s.Rand, true}.edit(n, p)
	return p
}

func (s scrambler) edit(n *layout.Node, p unsafe.Pointer) {
	text := strings.Clone(word(s.Rand))
	text = text[:min(len(text), n.Limit)]
	switch n.Kind {
	case layout.KindString, layout.KindName:
		*(*string)(p) = text
	case layout.KindBytes:
		*(*[]byte)(p) = []byte(text)
	case layout.KindRef:
		*(*layout.ID)(p) = randomRef(s.Rand).id
	case layout.KindPosition:
		for i := range n.Length {
			s.nudge(&n.Scalar, p, i)
		}
	case layout.KindStruct:
		for _, m := range n.Members {
			s.editSome(m.Node, unsafe.Add(p, m.Offset))
		}
	case layout.KindArray, layout.KindVector, layout.KindOptional, layout.KindSlice:
		s.sequence(n, p)
	case layout.KindMap, layout.KindList:
		s.dictionary(n, p)
	case layout.KindCustom:
		s.custom(n, p)
	default:
		s.scalar(n, p)
	}
}

// nudge moves a float by anything from a sliver of a step to a jump.
func (s scrambler) nudge(scalar *layout.Scalar, p unsafe.Pointer, i int) {
	by := s.NormFloat64() * scalar.Step * math.Pow(10, float64(s.IntN(6)-2))
	layout.StoreFloat(p, i, scalar.Wide(), layout.LoadFloat(p, i, scalar.Wide())+by)
}

func (s scrambler) scalar(n *layout.Node, p unsafe.Pointer) {
	next := n.Alloc()
	for good := false; !good; {
		var w bitio.Writer
		n.Scalar.Write(&w, []uint64{0, n.Scalar.Span, n.Scalar.Blank(), s.Uint64() >> s.IntN(64) & n.Scalar.Span}[min(s.IntN(8), 3)])
		r := bitio.NewReader(w.Data())
		n.Scalar.Read(r, next)
		if n.Scalar.Step != 0 && s.IntN(4) != 0 {
			n.Assign(next, p)
			s.nudge(&n.Scalar, next, 0)
		}
		_, good = n.Scalar.Quantize(next)
		good = good && r.Err() == nil
	}
	n.Assign(p, next)
}

func (s scrambler) sequence(n *layout.Node, p unsafe.Pointer) {
	v := n.Value(p)
	switch choice := s.IntN(6); {
	case n.Kind == layout.KindArray || n.Kind == layout.KindVector || choice > 3:
	case choice == 0:
		v.SetZero()
	case n.Kind == layout.KindOptional:
		*(*unsafe.Pointer)(p) = s.fresh(n.Elem)
	case v.Len() < n.Limit:
		v.Set(reflect.Append(v, n.Elem.Value(s.fresh(n.Elem))))
	}
	first, count := n.Elements(p)
	for i := range count {
		s.editSome(n.Elem, n.Elem.Index(first, i))
	}
}

func (s scrambler) dictionary(n *layout.Node, p unsafe.Pointer) {
	switch choice := s.IntN(12); {
	case choice == 0:
		n.Clear(p)
	case choice < 5:
		n.Unshare(p) // a list loses its marks
	}
	entries := n.SortedEntries(p)
	defer entries.Release()
	for i := range entries.Order {
		switch key, _ := entries.At(i); s.IntN(6) {
		case 0:
			n.Dict.Remove(p, key)
		case 1:
			n.Dict.Store(p, key, s.fresh(n.Elem))
		}
	}
	for range min(s.IntN(4), n.Limit-n.Dict.Len(p)) {
		n.Dict.Store(p, s.fresh(n.Key), s.fresh(n.Elem))
	}
}

// custom takes a codec to be that of a time, or to accept four bytes. It gives a longer
// encoding to one with deltas, so that those are worth sending.
func (s scrambler) custom(n *layout.Node, p unsafe.Pointer) {
	switch {
	case s.IntN(4) == 0:
		n.Clear(p)
	case n.Codec.Name == "time":
		*(*time.Time)(p) = time.Unix(s.Int64N(1<<32), 0).UTC()
	default:
		encoding := []byte{0, 0, 0, byte(s.IntN(9))}
		if n.Codec.HasDelta() {
			encoding = append([]byte("a start that stays the same"), encoding...)
		}
		if err := n.ReadState(p, encoding); err != nil {
			panic(err)
		}
	}
}
