package shadow_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
	"github.com/repgraph/repgraph/internal/layout/shadow"
)

// twins are two tables that are given the same values by different means.
type twins struct {
	t           *testing.T
	quick, slow *shadow.Table
	visible     layout.Mask
}

func newTwins[T any](t *testing.T, rows int) twins {
	l, err := layout.Compile(reflect.TypeFor[T]())
	if err != nil {
		t.Fatal(err)
	}
	w := twins{t, shadow.NewTable(l, nil, nil), shadow.NewTable(l, nil, nil), l.Visible(layout.Simulated)}
	for range rows {
		w.quick.Add()
		w.slow.Add()
	}
	return w
}

func (w twins) update(table *shadow.Table, row shadow.Row, baseline uint64) *bitio.Writer {
	var out bitio.Writer
	table.WriteUpdate(&out, row, baseline, w.visible, nil)
	return &out
}

// agree commits a value to the slow table, and compares it with the quick one.
func (w twins) agree(row shadow.Row, v layout.Ptr, frame, baseline uint64, change shadow.Change) {
	w.t.Helper()
	layouttest.Want(w.t, "change", change, w.slow.Commit(row, v, frame))
	if !bytes.Equal(w.update(w.quick, row, baseline).Data(), w.update(w.slow, row, baseline).Data()) {
		w.t.Fatalf("frame %d, row %d: the tables differ", frame, row)
	}
}

// sometimes returns a number near v, now and then far from it, and rarely NaN.
func sometimes(rng *rand.Rand, v float64) float64 {
	switch n := rng.IntN(100); {
	case n == 0:
		return math.NaN()
	case n < 3 || math.IsNaN(v):
		return rng.NormFloat64() * 1000
	case n < 70:
		return v + rng.NormFloat64()/5
	}
	return v
}

func TestBatchesCommitAndEncodeAsSingleRowsDo(t *testing.T) {
	type mover struct {
		Mood   int8            `rep:"min=-3,max=3"`
		Pos    layouttest.Vec3 `rep:"position,step=0.01"`
		Secret bool            `rep:"to=owner"`
		Yaw    float32         `rep:"angle,bits=9"`
	}
	testBatches(t, func(rng *rand.Rand, v *mover) {
		v.Pos, v.Yaw = layouttest.Vec3{X: sometimes(rng, v.Pos.X), Y: v.Pos.Y - rng.Float64()/9, Z: v.Pos.Z + rng.Float64()/20}, float32(sometimes(rng, float64(v.Yaw)))
		if rng.IntN(10) == 0 {
			v.Mood, v.Secret = int8(rng.IntN(8)-3), rng.IntN(2) == 0
		}
	})

	type flat struct {
		Pos   [2]float32 `rep:"position,step=0.03"`
		After float32    `rep:"step=1,min=0,max=9"`
	}
	testBatches(t, func(rng *rand.Rand, v *flat) {
		axis := rng.IntN(2)
		v.Pos[axis], v.After = float32(sometimes(rng, float64(v.Pos[axis]))), float32(rng.IntN(2))
	})

	type atTheEdge struct {
		Pos layouttest.Vec3 `rep:"position,step=1"`
	}
	testBatches(t, func(rng *rand.Rand, v *atTheEdge) {
		v.Pos.Z = math.Copysign(math.MaxInt32+1-float64(rng.IntN(100))/2, v.Pos.Z)
		if rng.IntN(20) == 0 {
			v.Pos.Z = -v.Pos.Z // a short step, if it were to wrap
		}
	})

	type unseen struct {
		Pos  layouttest.Vec3 `rep:"position,step=0.01,to=owner"`
		Seen bool
	}
	testBatches(t, func(rng *rand.Rand, v *unseen) { v.Pos.Y, v.Seen = sometimes(rng, v.Pos.Y), rng.IntN(2) == 0 })
}

func testBatches[T any](t *testing.T, edit func(*rand.Rand, *T)) {
	rng, w := rand.New(rand.NewPCG(1, 1)), newTwins[T](t, shadow.BatchSize)
	if !w.quick.CanBatch() {
		t.Fatal("the layout takes no batches")
	}
	var (
		values [shadow.BatchSize]T
		packed int
	)
	for frame := uint64(1); frame < 400; frame += []uint64{1, 1, 1, 1, 1, 1, 1, 1, 2, 9}[rng.IntN(10)] {
		var (
			batch    shadow.Batch
			joined   []int
			baseline = frame - 1 - rng.Uint64N(min(frame, 3+frame%18))
		)
		for i := range values {
			v, row := &values[i], shadow.Row(i+1)
			edit(rng, v)
			if frame > 1 && !w.quick.HasFault(row) {
				w.quick.AddToBatch(&batch, row, layout.PtrTo(v))
				joined = append(joined, i)
			} else {
				w.agree(row, layout.PtrTo(v), frame, baseline, w.quick.Commit(row, layout.PtrTo(v), frame))
			}
		}
		w.quick.CommitBatch(&batch, frame, baseline, w.visible)
		for n, i := range joined {
			it, row, v := batch.Items[n], shadow.Row(i+1), layout.PtrTo(&values[i])
			if it.Unfinished {
				it.Change |= w.quick.Commit(row, v, frame)
			}
			w.agree(row, v, frame, baseline, it.Change)
			if it.Unfinished || it.Size > bitio.MaxCode {
				continue
			}
			packed++
			for _, from := range []uint64{baseline, it.From} {
				bits := w.update(w.slow, row, from)
				layouttest.Want(t, "update", [2]uint64{it.Bits, uint64(it.Size)}, [2]uint64{bits.Word(), uint64(bits.Len())})
			}
			if x, y, z := w.slow.Position(row); it.Change&shadow.Moved != 0 {
				layouttest.Want(t, "position", layouttest.Vec3{X: it.X, Y: it.Y, Z: it.Z}, layouttest.Vec3{X: x, Y: y, Z: z})
			}
		}
	}
	if packed < 1000 {
		t.Fatalf("only %d updates were packed", packed)
	}
}

func TestCommitFinishesWhatANumericCommitLeaves(t *testing.T) {
	type mixed struct {
		Pos   layouttest.Vec3 `rep:"position,step=0.01"`
		A     uint8
		Raw   float32
		B     uint16 `rep:"max=900"`
		Name  string
		Speed float64 `rep:"step=0.1"`
	}
	rng, w := rand.New(rand.NewPCG(2, 2)), newTwins[mixed](t, 1)
	var (
		v        mixed
		finished int
	)
	for frame := uint64(1); frame < 2000; frame++ {
		v.Pos.Y, v.Speed, v.A, v.B = sometimes(rng, v.Pos.Y), sometimes(rng, v.Speed), uint8(rng.IntN(2)), uint16(rng.IntN(1000))
		if rng.IntN(5) == 0 {
			v.Raw, v.Name = rng.Float32(), "abc"[rng.IntN(3):]
		}
		change, done := w.quick.CommitNumeric(1, layout.PtrTo(&v), frame)
		if done {
			finished++
		} else {
			change |= w.quick.Commit(1, layout.PtrTo(&v), frame)
		}
		w.agree(1, layout.PtrTo(&v), frame, frame-1, change)
	}
	if finished < 500 || finished > 1900 {
		t.Fatalf("%d numeric commits finished; both ways should be common", finished)
	}
}
