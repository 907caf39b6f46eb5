package layout_test

import (
	"math"
	"reflect"
	"strconv"
	"testing"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// These tests matter most with GOARCH=386.

type plainInts struct {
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

func TestPlainIntsTravelAs64BitsInEveryProgram(t *testing.T) {
	want(t, "description", compile[plainInts](t).DescribeCommand(), compile[longInts](t).DescribeCommand())

	plain, long := newServer(t, plainInts{}), newServer(t, longInts{})
	plain.commit()
	long.commit()
	plain.value = plainInts{math.MinInt32, math.MaxUint32, -9, math.MaxInt32, []int{1, math.MaxInt32}, map[uint]bool{math.MaxUint32: true}}
	long.value = longInts{math.MinInt32, math.MaxUint32, -9, math.MaxInt32, []int64{1, math.MaxInt32}, map[uint64]bool{math.MaxUint32: true}}
	plain.commit()
	long.commit()
	want(t, "same bits", plain.open().same(long.open()), true)
	want(t, "client", plain.join().value, plain.value)

	plain.value.Level = math.MinInt32
	plain.commit()
	want(t, "faults", len(plain.reports), 1)
}

func TestANumberThatDoesNotFitAnIntIsAnError(t *testing.T) {
	plain, long := compile[plainInts](t), compile[longInts](t)
	shape, err := layout.NewShape(long.Describe())
	want(t, "error", err, nil)
	for field, v := range map[string]longInts{
		"Score: -2147483649": {Score: math.MinInt32 - 1},
		"Count: 4294967296":  {Count: 1 << 32},
		"Debt: -5000000000":  {Debt: -5e9},
		"Scores: 2147483648": {Scores: []int64{1 << 31}},
		"ByID: 4294967297":   {ByID: map[uint64]bool{1<<32 + 1: true}},
	} {
		var w bitio.Writer
		want(t, "error", long.Write(&w, layout.PtrTo(&v), nil, nil), nil)
		var live, replayed plainInts
		for _, err := range []error{
			plain.Read(bitio.NewReader(w.Data()), layout.PtrTo(&live), nil),
			layout.NewBridge(shape, plain).Fill(layout.PtrTo(&replayed), shape.Read(bitio.NewReader(w.Data()), nil)),
		} {
			if strconv.IntSize == 32 {
				wantError(t, err, "field "+field+" does not fit", "int64")
			} else if err != nil || !reflect.DeepEqual(live, replayed) {
				t.Errorf("%s: got %v and %v (error: %v)", field, live, replayed, err)
			}
		}
	}
}
