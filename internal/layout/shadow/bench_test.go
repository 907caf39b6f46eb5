package shadow_test

import (
	"fmt"
	"testing"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
	"github.com/repgraph/repgraph/internal/layout/shadow"
)

// wide has 40 mixed fields.
type wide struct {
	layouttest.Walker
	Ammo                           uint8           `rep:"to=owner"`
	Vel                            layouttest.Vec3 `rep:"vector,step=0.01"`
	F0, F1, F2, F3, F4, F5         float32         `rep:"step=0.1,min=0,max=100"`
	R0, R1, R2, R3                 float32
	I0, I1, I2, I3, I4, I5, I6, I7 int32
	U0, U1, U2, U3, U4, U5, U6, U7 uint16
	B0, B1, B2, B3, B4, B5         bool
	Name, Clan                     string
	Target                         layouttest.Ref
}

const crowdSize = 256

// A crowd is enough objects that no one of them stays in a register or a store buffer.
type crowd[T any] struct {
	table  *shadow.Table
	values [crowdSize]T
	rows   [crowdSize]shadow.Row
	frame  uint64
}

func newCrowd[T any](b *testing.B, step func(*T)) *crowd[T] {
	c := &crowd[T]{table: shadow.NewTable(layouttest.Compile[T](b), nil, nil)}
	for i := range c.rows {
		c.rows[i] = c.table.Add()
	}
	c.run(10*crowdSize, step)
	return c
}

// run makes n edits and commits.
func (c *crowd[T]) run(n int, step func(*T)) {
	for ; n > 0; n -= crowdSize {
		c.frame++
		for i := range min(n, crowdSize) {
			step(&c.values[i])
		}
		for i := range min(n, crowdSize) {
			c.table.Commit(c.rows[i], layout.PtrTo(&c.values[i]), c.frame)
		}
	}
}

func (w *wide) play() {
	w.Walk()
	w.Ammo++
}

func (w *wide) steer() {
	w.Walk()
	w.Vel.X = float64(w.Yaw)
}

func benchmarkCommit[T any](step func(*T)) func(*testing.B) {
	return func(b *testing.B) {
		c := newCrowd(b, step)
		b.ReportAllocs()
		b.ResetTimer()
		c.run(b.N, step)
	}
}

// BenchmarkCommit includes the edits that it commits.
func BenchmarkCommit(b *testing.B) {
	b.Run("3 fields", benchmarkCommit((*layouttest.Walker).Walk))
	b.Run("40 fields", benchmarkCommit((*wide).play))
	b.Run("40 fields with a vector", benchmarkCommit((*wide).steer))
}

func benchmarkUpdate[T any](step func(*T)) func(*testing.B) {
	return func(b *testing.B) {
		c := newCrowd(b, step)
		visible := c.table.Layout().Visible(layout.Owner)
		var w bitio.Writer
		b.ReportAllocs()
		b.ResetTimer()
		for i := range uint(b.N) {
			if i%crowdSize == 0 {
				w.Reset()
			}
			c.table.WriteUpdate(&w, c.rows[i%crowdSize], c.frame-3, visible, nil)
		}
	}
}

func BenchmarkWriteUpdate(b *testing.B) {
	b.Run("3 fields", benchmarkUpdate((*layouttest.Walker).Walk))
	b.Run("40 fields", benchmarkUpdate((*wide).play))
}

func BenchmarkMoveEndToEnd(b *testing.B) {
	p := layouttest.NewPipe(b, layouttest.Walker{})
	b.ReportAllocs()
	for b.Loop() {
		p.Server.Value.Walk()
		p.Pump()
	}
}

func BenchmarkListEditEndToEnd(b *testing.B) {
	for _, size := range []int32{200, 2000, 20000} {
		b.Run(fmt.Sprint(size, " elements"), func(b *testing.B) {
			p := layouttest.NewPipe(b, layouttest.FullBag(size))
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				p.Server.Value.Items.Keyed.Set(int32(i%int(size)), layouttest.Item{Kind: 2, Count: uint16(i)})
				p.Pump()
			}
		})
	}
}
