package shadow_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
	"github.com/repgraph/repgraph/internal/layout/shadow"
)

func TestABatchGivesTheSameWithAndWithoutKernels(t *testing.T) {
	type wide struct {
		Pos    [3]float64 `rep:"position"`
		Yaw    float32    `rep:"angle,bits=8"`
		Health uint8
	}
	type narrow struct {
		Health uint8
		Yaw    float64    `rep:"angle,degrees"`
		Pos    [2]float32 `rep:"position,step=0.03"`
	}
	for _, height := range []layout.Height{layout.HeightZ, layout.HeightY} {
		compareBatches(t, height, func(v *wide, w *walker) {
			*v = wide{[3]float64{w.at[0], w.at[1], w.at[2]}, float32(w.at[3] / 4), w.health}
		})
		compareBatches(t, height, func(v *narrow, w *walker) {
			*v = narrow{w.health, w.at[3], [2]float32{float32(w.at[0]), float32(w.at[1])}}
		})
	}
}

// A walker has four numbers, which mostly drift, and sometimes stop, jump or turn bad.
type walker struct {
	at, velocity, good [4]float64
	health             uint8
}

func (w *walker) step(rng *rand.Rand) {
	for i := range w.at {
		if rng.IntN(20) == 0 {
			w.velocity[i] = []float64{0, 0.01, 0.3, 5}[rng.IntN(4)] * (rng.Float64() - 0.5)
		}
		w.good[i] += w.velocity[i]
		w.at[i] = w.good[i]
		if rng.IntN(100) == 0 {
			w.at[i] = []float64{math.NaN(), math.Inf(1), 1e300, -2e7, 2e7, 1e12, w.good[i] + 50}[rng.IntN(7)]
		}
	}
	if rng.IntN(30) == 0 {
		w.health++
	}
}

func compareBatches[T any](t *testing.T, height layout.Height, set func(*T, *walker)) {
	t.Helper()
	const count = 9
	var (
		l       = layouttest.Compile[T](t)
		rng     = rand.New(rand.NewPCG(5, 6))
		tables  = [2]*shadow.Table{shadow.NewTable(l, nil, nil), shadow.NewTable(l, nil, nil)}
		walkers [count]walker
		values  [count]T
		usual   int
	)
	tables[1].DisableFastPaths(fastpath.MotionKernels)
	for _, table := range tables {
		table.SetHeight(height)
		for i := range values {
			table.Commit(table.Add(), layout.PtrTo(&values[i]), 1)
		}
	}
	for frame := uint64(2); frame < 600 && !t.Failed(); frame++ {
		for i := range walkers {
			walkers[i].step(rng)
			set(&values[i], &walkers[i])
		}
		baseline := frame - 1 - rng.Uint64N(min(frame-1, 5))
		got, want := commitBatch(t, tables[0], values[:], frame, baseline), commitBatch(t, tables[1], values[:], frame, baseline)
		layouttest.Want(t, fmt.Sprint("frame ", frame), got, want)
		for _, result := range got {
			usual += min(int(result.Usual.Len()), 1)
		}
	}
	if usual < 600 {
		t.Errorf("only %d updates were usual", usual)
	}
}

type batchResult struct {
	Change shadow.Change
	Usual  bitio.Code
	Update []bitio.Code
}

// commitBatch also checks each item's position and usual update against the table's own.
func commitBatch[T any](t *testing.T, table *shadow.Table, values []T, frame, baseline uint64) (results []batchResult) {
	t.Helper()
	items := make([]shadow.Item, len(values))
	for i := range items {
		table.Prepare(&items[i], shadow.Row(i+1), layout.PtrTo(&values[i]))
	}
	table.CommitNumbers(items, frame, baseline)
	for i := range items {
		it, row := &items[i], shadow.Row(i+1)
		var w bitio.Writer
		table.WriteUpdate(&w, row, baseline, table.Layout().Visible(layout.Simulated), nil)
		result := batchResult{it.Change, it.UsualUpdate(), w.AppendCodes(nil)}
		if result.Usual != 0 {
			layouttest.Want(t, "the usual update", []bitio.Code{result.Usual}, result.Update)
		}
		if x, y, z := table.Position(row); it.Change&shadow.Moved != 0 {
			layouttest.Want(t, "the position", []float64{it.X, it.Y, it.Z}, []float64{x, y, z})
		}
		results = append(results, result)
	}
	return results
}
