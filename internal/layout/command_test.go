package layout_test

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
	"github.com/repgraph/repgraph/internal/property"
)

const maxCommand = 256 << 10

// bulky takes one bit on the wire, and far more in memory.
type bulky struct {
	On    bool
	Cache [4096]byte `rep:"-"`
}

// A heavyCase is a kind of command that decodes to much for its length.
type heavyCase struct {
	name   string
	layout *layout.Layout
	// with returns arguments that have so many elements.
	with func(count int) layout.Ptr
}

func heavySlice[T any](t layouttest.Failer, name, tag string, elem T) heavyCase {
	typ := holding[[]T]("count=100000000," + tag)
	l, err := layout.Compile(typ)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return heavyCase{name, l, func(count int) layout.Ptr {
		v := reflect.New(typ)
		v.Elem().Field(0).Set(reflect.ValueOf(slices.Repeat([]T{elem}, count)))
		return layout.PtrOf(v)
	}}
}

func heavyCases(t layouttest.Failer) []heavyCase {
	type flag struct{ On bool }
	type hollow struct {
		On      bool
		Nothing [1 << 20]struct{}
	}
	type set struct{ F map[int32]struct{} }
	var oneEntry layouttest.List[bool]
	oneEntry.Keyed.Set(0, true)
	cases := []heavyCase{
		heavySlice(t, "bools", "", true),
		heavySlice(t, "one-bit ints", "min=0,max=1", int64(1)),
		heavySlice(t, "one-bit floats", "angle,bits=1", 0.0),
		heavySlice(t, "one-bit structs", "", flag{}),
		heavySlice(t, "nil pointers", "", (*flag)(nil)),
		heavySlice(t, "pointers", "", &flag{}),
		heavySlice(t, "unreplicated fields", "", bulky{}),
		heavySlice(t, "pointers to unreplicated fields", "", &bulky{}),
		heavySlice(t, "short strings", "", "a"),
		heavySlice(t, "empty slices", "", []bool{}),
		heavySlice(t, "short slices", "", []bool{true}),
		heavySlice(t, "short maps", "", map[uint8]bool{0: true}),
		heavySlice(t, "short maps of unreplicated fields", "", map[uint8]bulky{0: {}}),
		heavySlice(t, "short lists", "", oneEntry),
		heavySlice(t, "codecs", "", layouttest.Journal{}),
		heavySlice(t, "arrays of nothing", "", hollow{}),
	}
	return append(cases, heavyCase{"one map", layouttest.Compile[set](t), func(count int) layout.Ptr {
		keys := make(map[int32]struct{}, count)
		for key := range int32(count) {
			keys[key] = struct{}{}
		}
		return layout.PtrTo(&set{keys})
	}})
}

// fullest returns a command of nearly size bytes, and its number of elements.
func (c heavyCase) fullest(t layouttest.Failer, size int) (data []byte, count int) {
	for count = 1; len(data) <= size/2; count *= 2 {
		data, _ = c.layout.EncodeCommand(c.with(count), 2*size)
	}
	count = max(1, int(0.9*float64(count/2)*float64(size)/float64(len(data))))
	data, err := c.layout.EncodeCommand(c.with(count), maxCommand)
	if err != nil {
		t.Fatalf("%s: %v", c.name, err)
	}
	return data, count
}

func (c heavyCase) read(data []byte) error {
	return c.layout.ReadCommand(bitio.NewReader(data), layout.PtrOf(reflect.New(c.layout.Type)))
}

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestACommandDecodesToMemoryInProportionToItsLength(t *testing.T) {
	const size, bytesPerByte = 32 << 10, 40
	for _, c := range heavyCases(t) {
		data, count := c.fullest(t, size)
		if used := allocatedBy(func() { layouttest.Want(t, c.name, c.read(data), nil) }); used > bytesPerByte*uint64(len(data)) {
			t.Errorf("%s: %d bytes decode to %d", c.name, len(data), used)
		}

		var unpadded bitio.Writer
		layouttest.Want(t, c.name, c.layout.Write(&unpadded, c.with(count), nil, nil), nil)
		if short := unpadded.Data(); len(short) < len(data) {
			layouttest.WantError(t, c.read(data[:len(data)-1]), "more values than its length allows")
			used := allocatedBy(func() { layouttest.WantError(t, c.read(short), "more values than its length allows") })
			if used > bytesPerByte*uint64(len(short))+8<<10 {
				t.Errorf("%s: %d bytes take %d to refuse", c.name, len(short), used)
			}
		}
	}
}

func TestTheSenderRefusesWhatTheServerWould(t *testing.T) {
	heavy := heavySlice(t, "", "", (*layouttest.Item)(nil))
	_, err := heavy.layout.EncodeCommand(heavy.with(200_000), maxCommand)
	layouttest.WantError(t, err, "count as 399940 bytes; the limit is 262144", "several commands")

	type order struct{ Size picky }
	_, err = layouttest.Compile[order](t).EncodeCommand(layout.PtrTo(&order{picky{200}}), maxCommand)
	layouttest.WantError(t, err, "field Size: too large")
}

func TestUsualCommandsAreNotPadded(t *testing.T) {
	type input struct {
		Move       [2]float32 `rep:"vector,step=0.1"`
		Jump, Fire bool
		Chat       string
		Units      []layouttest.Ref
		Path       []layouttest.Vec3 `rep:"vector,step=0.01"`
		Painted    []bool
	}
	v := input{Units: slices.Repeat([]layouttest.Ref{layouttest.RefTo(77 << 10)}, 5000), Path: slices.Repeat([]layouttest.Vec3{{X: 10, Y: 20, Z: 1}}, 1000), Painted: make([]bool, 1<<20)}
	for _, v := range []input{{}, v} {
		var w bitio.Writer
		layouttest.Want(t, "error", layouttest.Compile[input](t).Write(&w, layout.PtrTo(&v), nil, nil), nil)
		data, err := layouttest.Compile[input](t).EncodeCommand(layout.PtrTo(&v), maxCommand)
		layouttest.Want(t, "error", err, nil)
		layouttest.Want(t, "same bytes", bytes.Equal(data, w.Data()), true)
	}
}

func TestEveryCommandThatIsSentIsRead(t *testing.T) {
	l := layouttest.Compile[layouttest.Everything](t)
	property.Check(t, func(t *rapid.T) {
		in, out := layouttest.RandomEverything(layouttest.Seeded(t)), layouttest.Everything{}
		data, err := l.EncodeCommand(layout.PtrTo(&in), maxCommand)
		if err == nil {
			err = l.ReadCommand(bitio.NewReader(data), layout.PtrTo(&out))
		}
		if got, want := out.Text(false), in.Text(true); err != nil || got != want {
			t.Fatalf("got  %s\nwant %s\nerror: %v", got, want, err)
		}
	})
}

// The TypeScript client's tests have the same command and the same length.
func TestACommandIsPaddedToItsWeight(t *testing.T) {
	type order struct {
		Slots  []*layouttest.Item
		Notes  map[uint8]string
		Flags  [][3]bool
		Levels []int8 `rep:"min=0,max=1"`
		Bulk   []bulky
	}
	v := order{make([]*layouttest.Item, 100), map[uint8]string{1: "a"}, make([][3]bool, 10), make([]int8, 50), make([]bulky, 2)}
	v.Slots[0] = &layouttest.Item{}
	l := layouttest.Compile[order](t)
	data, err := l.EncodeCommand(layout.PtrTo(&v), maxCommand)
	layouttest.Want(t, "error", err, nil)
	layouttest.Want(t, "length", len(data), (5*32+100*16+16+5*56+10*3+50*2+2*1025-512+7)/8)

	described := l.Describe()
	described.Fields[4].Type.Weight = 1025
	layouttest.Want(t, "description", l.DescribeCommand(), described)
}

func TestPackedElementsAreReadAtEveryWidth(t *testing.T) {
	type row struct {
		Flags []bool
		Small []int8    `rep:"min=-3,max=60"`
		Mid   [11]int16 `rep:"min=-300,max=5"`
		Full  []uint32
		Wide  []int64 `rep:"min=-9223372036854775808,max=9223372036854775807"`
	}
	l, r := layouttest.Compile[row](t), rand.New(rand.NewPCG(1, 2))
	var in row
	for i := range 130 {
		in.Flags, in.Small = append(in.Flags, r.IntN(2) == 0), append(in.Small, int8(r.IntN(64)-3))
		in.Mid[i%11], in.Full, in.Wide = int16(r.IntN(306)-300), append(in.Full, r.Uint32()), append(in.Wide, int64(r.Uint64()))
		var out row
		data, _ := l.EncodeCommand(layout.PtrTo(&in), maxCommand)
		layouttest.Want(t, "error", l.ReadCommand(bitio.NewReader(data), layout.PtrTo(&out)), nil)
		layouttest.Want(t, "value", out, in)
	}
	digits := heavySlice(t, "", "max=9", uint16(0))
	var w bitio.Writer
	w.Uvarint(3)
	w.Bits(0x1a1, 12)
	layouttest.WantError(t, digits.read(w.Data()), "outside its range")
}

// BenchmarkHeaviestCommands decodes commands of nearly the greatest length.
func BenchmarkHeaviestCommands(b *testing.B) {
	for _, c := range heavyCases(b) {
		b.Run(c.name, func(b *testing.B) {
			data, _ := c.fullest(b, maxCommand)
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				if err := c.read(data); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
