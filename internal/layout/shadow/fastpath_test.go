package shadow_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
	"github.com/repgraph/repgraph/internal/layout/shadow"
)

func TestTheBitsAreTheSameWithoutRawComparison(t *testing.T) {
	every := layouttest.Everything{Rank: 1}
	compareWithout(t, fastpath.RawComparison, reflect.ValueOf(&every), every.Edit)

	var fields []reflect.StructField
	for i := range 150 {
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: reflect.TypeFor[uint16](), Tag: `rep:"max=7"`})
	}
	many := reflect.New(reflect.StructOf(fields))
	compareWithout(t, fastpath.RawComparison, many, func(rng *rand.Rand) {
		for range rng.IntN(9) {
			many.Elem().Field(rng.IntN(len(fields))).SetUint(rng.Uint64N(9)) // of which 8 is bad
		}
	})
}

// An outcome is all that a table says of one frame.
type outcome struct {
	Change  shadow.Change
	Changed bool
	Bits    int
	Data    []byte
	Uses    []uint32
}

// compareWithout gives the same edits to a table with some fast paths and to one without.
func compareWithout(t *testing.T, paths fastpath.Set, value reflect.Value, edit func(*rand.Rand)) {
	t.Helper()
	l, err := layout.Compile(value.Type().Elem())
	if err != nil {
		t.Fatal(err)
	}
	fast, simple := shadow.NewTable(l, &layouttest.Symbols{}, nil), shadow.NewTable(l, &layouttest.Symbols{}, nil)
	simple.DisableFastPaths(paths)
	row, v, visible := fast.Add(), layout.PtrOf(value), l.Visible(layout.Simulated)
	simple.Add()
	step := func(table *shadow.Table, frame, baseline uint64) (o outcome) {
		done := false
		if frame > 1 && frame%2 == 0 {
			o.Change, done = commitNumbers(table, row, v, frame)
		}
		if !done {
			o.Change |= table.Commit(row, v, frame)
		}
		var w bitio.Writer
		o.Changed = table.WriteUpdate(&w, row, baseline, visible, &o.Uses)
		table.WriteOpen(&w, row, shadow.ZeroRow, visible, &o.Uses)
		o.Bits, o.Data = w.Len(), w.Data()
		return o
	}
	rng := rand.New(rand.NewPCG(3, 3))
	for frame := uint64(1); frame < 300 && !t.Failed(); frame++ {
		edit(rng)
		baseline := frame - 1 - rng.Uint64N(min(frame, 6))
		layouttest.Want(t, fmt.Sprint("frame ", frame), step(simple, frame, baseline), step(fast, frame, baseline))
	}
}
