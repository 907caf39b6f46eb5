package layout_test

import (
	"math"
	"reflect"
	"strconv"
	"testing"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/dynamic"
	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
)

// These tests matter most with GOARCH=386.

type nativeInts struct {
	Score  int
	Count  uint
	Debt   int   `rep:"min=-5000000000,max=7"`
	Level  int   `rep:"min=-3"`
	Scores []int `rep:"min=0,max=5000000000"`
	ByID   map[uint]bool
}

type longInts struct {
	Score  int64
	Count  uint64
	Debt   int64   `rep:"min=-5000000000,max=7"`
	Level  int64   `rep:"min=-3"`
	Scores []int64 `rep:"min=0,max=5000000000"`
	ByID   map[uint64]bool
}

func TestNativeIntsTravelAs64BitsInEveryProgram(t *testing.T) {
	layouttest.Want(t, "description", layouttest.Compile[nativeInts](t).DescribeCommand(), layouttest.Compile[longInts](t).DescribeCommand())

	plain, long := layouttest.NewServer(t, nativeInts{}), layouttest.NewServer(t, longInts{})
	plain.Commit()
	long.Commit()
	plain.Value = nativeInts{math.MinInt32, math.MaxUint32, -9, math.MaxInt32, []int{1, math.MaxInt32}, map[uint]bool{math.MaxUint32: true}}
	long.Value = longInts{math.MinInt32, math.MaxUint32, -9, math.MaxInt32, []int64{1, math.MaxInt32}, map[uint64]bool{math.MaxUint32: true}}
	plain.Commit()
	long.Commit()
	layouttest.Want(t, "same bits", plain.Open().Same(long.Open()), true)
	layouttest.Want(t, "client", plain.Join().Value, plain.Value)

	plain.Value.Level = math.MinInt32
	plain.Commit()
	layouttest.Want(t, "faults", len(plain.Reports), 1)
}

func TestANumberThatDoesNotFitAnIntIsAnError(t *testing.T) {
	plain, long := layouttest.Compile[nativeInts](t), layouttest.Compile[longInts](t)
	shape, err := dynamic.NewShape(long.Describe())
	layouttest.Want(t, "error", err, nil)
	for field, v := range map[string]longInts{
		"Score: -2147483649": {Score: math.MinInt32 - 1},
		"Count: 4294967296":  {Count: 1 << 32},
		"Debt: -5000000000":  {Debt: -5e9},
		"Scores: 2147483648": {Scores: []int64{1 << 31}},
		"ByID: 4294967297":   {ByID: map[uint64]bool{1<<32 + 1: true}},
	} {
		var w bitio.Writer
		layouttest.Want(t, "error", long.Write(&w, layout.PtrTo(&v), nil, nil), nil)
		var live, replayed nativeInts
		for _, err := range []error{
			plain.Read(bitio.NewReader(w.Data()), layout.PtrTo(&live), nil),
			dynamic.NewBridge(shape, plain, layout.PtrTo(new(nativeInts)), "Ints", new(exact.Changes)).Fill(layout.PtrTo(&replayed), shape.Read(bitio.NewReader(w.Data()), nil)),
		} {
			if strconv.IntSize == 32 {
				layouttest.WantError(t, err, "field "+field+" does not fit", "int64")
			} else if err != nil || !reflect.DeepEqual(live, replayed) {
				t.Errorf("%s: got %v and %v (error: %v)", field, live, replayed, err)
			}
		}
	}
}
