package layout_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
)

func TestCopySharesNothingThatReplicates(t *testing.T) {
	l := layouttest.Compile[layouttest.Everything](t)
	for seed := range uint64(50) {
		r := rand.New(rand.NewPCG(seed, 0))
		original, copied := layouttest.RandomEverything(r), layouttest.Everything{}
		before := original.Text(false)
		layouttest.Want(t, "error", l.Copy(layout.PtrTo(&copied), layout.PtrTo(&original)), nil)
		for _, p := range original.Cargoes.Keyed.All() {
			clear(p.Tags)
			clear(p.Counts)
			p.Inner.Keyed.Clear()
		}
		for range 20 {
			original.Edit(r)
		}
		layouttest.Want(t, "copy", copied.Text(false), before)
	}
}

func TestRefsAreFoundAtAnyDepth(t *testing.T) {
	l := layouttest.Compile[layouttest.Everything](t)
	v := layouttest.Everything{Pet: layouttest.RefTo(1), ByName: map[string]layouttest.Cargo{"a": {Owner: layouttest.RefTo(2)}, "b": {}}, Friends: map[layouttest.Ref]struct{}{layouttest.RefTo(3): {}}}
	v.Cargoes.Keyed.Set(0, layouttest.Cargo{Owner: layouttest.RefTo(4)})
	var found []layout.ID
	for i := range l.Fields {
		l.Refs(i, layout.PtrTo(&v), func(id layout.ID) { found = append(found, id) })
	}
	layouttest.Want(t, "refs", found, []layout.ID{1, 2, 3, 4})
	layouttest.Want(t, "flags", []bool{l.HasRefs(), l.HasSymbols(), layouttest.Compile[layouttest.Walker](t).HasSymbols()}, []bool{true, true, false})
}

func TestKeyedListIteratesInKeyOrderWhileEdited(t *testing.T) {
	var l layout.Keyed[string, int]
	for _, key := range []string{"c", "a", "b"} {
		l.Set(key, 0)
	}
	var seen []string
	for key := range l.All() {
		seen = append(seen, key)
		l.Delete("b")
		l.Set("d", 0)
	}
	layouttest.Want(t, "seen", seen, []string{"a", "c"})
	layouttest.Want(t, "length", l.Len(), 3)
}

func TestReadEnforcesRangesAndLimits(t *testing.T) {
	for problem, c := range map[string]struct {
		typ   reflect.Type
		write func(*bitio.Writer)
	}{
		"outside its range":  {holding[uint8]("max=9"), func(w *bitio.Writer) { w.Bits(10, 4) }},
		"number is outside":  {holding[float32](""), func(w *bitio.Writer) { w.Bits(0x7fc00000, 32) }},
		"the most is 3":      {holding[string]("max=3"), func(w *bitio.Writer) { w.Bytes([]byte("four")) }},
		"ends too soon":      {holding[[][1000]int64](""), func(w *bitio.Writer) { w.Uvarint(1 << 20) }},
		"appears twice":      {holding[map[uint8]bool](""), func(w *bitio.Writer) { w.Uvarint(2); w.Bits(0, 18) }},
		"is 4 bytes":         {holding[layouttest.Colour](""), func(w *bitio.Writer) { w.Bytes(nil) }},
		"panic in the codec": {holding[trusting](""), func(w *bitio.Writer) { w.Bytes(nil) }},
	} {
		var w bitio.Writer
		c.write(&w)
		l, _ := layout.Compile(c.typ)
		layouttest.WantError(t, l.Read(bitio.NewReader(w.Data()), layout.PtrOf(reflect.New(c.typ)), nil), "field F: ", problem)
	}
}

// trusting does not check the length of its input.
type trusting struct{ b byte }

func (c trusting) AppendReplica(b []byte) []byte { return append(b, c.b) }

func (c *trusting) ReadReplica(b []byte) error {
	c.b = b[0]
	return nil
}

func FuzzRead(f *testing.F) {
	l := layouttest.Compile[layouttest.Everything](f)
	for seed := range uint64(8) {
		var w bitio.Writer
		if err := l.Write(&w, layout.PtrTo(new(layouttest.RandomEverything(rand.New(rand.NewPCG(seed, 0))))), nil, nil); err != nil {
			f.Fatal(err)
		}
		f.Add(slices.Clone(w.Data()))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var v layouttest.Everything
		if l.Read(bitio.NewReader(data), layout.PtrTo(&v), nil) != nil {
			return
		}
		if v.Rank < 1 || v.Rank > 9 || len(v.Name) > 12 || math.Abs(v.Speed) > 10 || v.Level > 60 || math.IsNaN(v.Raw64) || v.Pet.ID() > layout.MaxID {
			t.Fatalf("accepted %+v", v)
		}
	})
}
