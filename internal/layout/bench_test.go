package layout_test

import (
	"fmt"
	"testing"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// wide has 40 mixed fields.
type wide struct {
	walker
	Ammo                           uint8   `rep:"to=owner"`
	Vel                            vec3    `rep:"vector,step=0.01"`
	F0, F1, F2, F3, F4, F5         float32 `rep:"step=0.1,min=0,max=100"`
	R0, R1, R2, R3                 float32
	I0, I1, I2, I3, I4, I5, I6, I7 int32
	U0, U1, U2, U3, U4, U5, U6, U7 uint16
	B0, B1, B2, B3, B4, B5         bool
	Name, Clan                     string
	Target                         ref
}

const crowdSize = 256

// A crowd is enough objects that no one of them stays in a register or a store buffer.
type crowd[T any] struct {
	table  *layout.Table
	values [crowdSize]T
	rows   [crowdSize]layout.Row
	frame  uint64
}

func newCrowd[T any](b *testing.B, step func(*T)) *crowd[T] {
	c := &crowd[T]{table: layout.NewTable(compile[T](b), nil, nil)}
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

func (w *walker) walk() {
	if w.Pos.X > 1e6 {
		*w = walker{}
	}
	w.Pos.X += 0.2
	w.Pos.Y -= 0.1
	w.Yaw += 0.1
}

func (w *wide) play() {
	w.walk()
	w.Ammo++
}

func (w *wide) steer() {
	w.walk()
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
	b.Run("3 fields", benchmarkCommit((*walker).walk))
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
	b.Run("3 fields", benchmarkUpdate((*walker).walk))
	b.Run("40 fields", benchmarkUpdate((*wide).play))
}

// A pipe commits, encodes, parses and applies, reusing all its memory.
type pipe[T any] struct {
	*client[T]
	w bitio.Writer
	r bitio.Reader
}

func newPipe[T any](t failer, value T) *pipe[T] {
	s := newServer(t, *new(T))
	s.value = value
	s.commit()
	return &pipe[T]{client: s.join()}
}

func (p *pipe[T]) pump() {
	s := p.server
	s.commit()
	p.w.Reset()
	s.table.WriteUpdate(&p.w, s.row, s.frame-1, s.layout.Visible(s.traits), nil)
	p.r.Reset(p.w.Data())
	p.patches.Reset()
	p.changes.Reset()
	patch, err := p.patches.ReadUpdate(&p.r, s.layout, nil)
	if err == nil {
		err = p.mirror.Apply(patch, layout.PtrTo(&p.value), layout.Ptr{}, &p.changes)
	}
	if err != nil {
		s.t.Fatalf("%v", err)
	}
}

func BenchmarkMoveEndToEnd(b *testing.B) {
	p := newPipe(b, walker{})
	b.ReportAllocs()
	for b.Loop() {
		p.server.value.walk()
		p.pump()
	}
}

func fullBag(n int32) (b bag) {
	for key := range n {
		b.Items.keyed.Set(key, item{1, 1})
	}
	return b
}

func BenchmarkListEditEndToEnd(b *testing.B) {
	for _, size := range []int32{200, 2000, 20000} {
		b.Run(fmt.Sprint(size, " elements"), func(b *testing.B) {
			p := newPipe(b, fullBag(size))
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				p.server.value.Items.keyed.Set(int32(i%int(size)), item{2, uint16(i)})
				p.pump()
			}
		})
	}
}
