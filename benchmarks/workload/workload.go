// Package workload is the standard worlds that every benchmark runs: bodies
// that walk at random, the same on every run and for every engine.
package workload

import (
	"math"
	"math/rand/v2"
)

// What all the worlds share.
const (
	TickRate     = 30
	CullDistance = 150
	CloseFrames  = 4
	AckDelay     = 3 // frames: a round trip of 100 ms
)

// A Size describes a world. Its first Conns bodies are the pawns, and its first
// Movers bodies walk.
type Size struct {
	Conns, Actors, Movers int
	Edits                 int     // still bodies whose health changes in each frame
	Side                  float32 // of the square that they are in, in metres
}

// Royale is a battle royale's map.
func Royale() Size { return Size{100, 50_000, 2_000, 50, 2_000} }

// Crowd is a square in which everyone sees everyone.
func Crowd() Size { return Size{500, 500, 500, 0, 70} }

// MMO is a busy open world.
func MMO() Size { return Size{2_000, 200_000, 20_000, 200, 8_000} }

// Planet is a world of a million actors.
func Planet() Size { return Size{10_000, 1_000_000, 100_000, 1_000, 16_000} }

// Times returns a world with k times as much of everything, at the same density.
func (s Size) Times(k float64) Size {
	scale := func(n int) int { return int(math.Round(float64(n) * k)) }
	return Size{max(scale(s.Conns), 1), max(scale(s.Actors), 1), scale(s.Movers), scale(s.Edits), s.Side * float32(math.Sqrt(k))}
}

// A Body is one thing in a world.
type Body struct {
	X, Y, Z, Heading float32
	Health           uint16
}

// A World is a [Size]'s bodies.
type World struct {
	Size
	Bodies []Body
	// Changed lists the bodies that the last step changed.
	Changed []uint32
	rng     *rand.Rand
}

// New scatters a world's bodies.
func New(size Size) *World {
	w := &World{Size: size, Bodies: make([]Body, size.Actors), rng: rand.New(rand.NewPCG(1, 2))}
	for i := range w.Bodies {
		w.Bodies[i] = Body{w.rng.Float32() * w.Side, w.rng.Float32() * w.Side, 5, w.rng.Float32() * 2 * math.Pi, 100}
	}
	return w
}

// Step walks every mover at 6 m/s over gently rolling ground, and edits a few
// still bodies.
func (w *World) Step() {
	w.Changed = w.Changed[:0]
	for i := range w.Movers {
		b := &w.Bodies[i]
		b.Heading += (w.rng.Float32() - 0.5) * 0.2
		sin, cos := math.Sincos(float64(b.Heading))
		x, y := b.X+float32(cos)*6/TickRate, b.Y+float32(sin)*6/TickRate
		if x < 0 || y < 0 || x >= w.Side || y >= w.Side {
			b.Heading += math.Pi
		} else {
			b.X, b.Y, b.Z = x, y, 5+float32(math.Sin(float64(x+y)/20))
		}
		w.Changed = append(w.Changed, uint32(i))
	}
	for n := 0; n < w.Edits && w.Actors > w.Movers; n++ {
		i := w.Movers + w.rng.IntN(w.Actors-w.Movers)
		w.Bodies[i].Health++
		w.Changed = append(w.Changed, uint32(i))
	}
}

// DistanceSq returns the square of the distance between two bodies.
func (b *Body) DistanceSq(o *Body) float32 {
	dx, dy, dz := b.X-o.X, b.Y-o.Y, b.Z-o.Z
	return float32(dx*dx) + float32(dy*dy) + float32(dz*dz)
}
