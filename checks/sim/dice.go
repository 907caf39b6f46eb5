package sim

import (
	"math/rand/v2"
	"time"
)

// dice are a run's only source of chance.
type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(mix(0, seed), seed))} }

func (d dice) chance(p float64) bool { return d.Float64() < p }

func (d dice) flip() bool { return d.chance(0.5) }

// between includes both ends.
func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

// lattice returns a multiple of a quarter within limit of zero. Such numbers,
// and squared distances between them, are exact in float32.
func (d dice) lattice(limit float64) float64 {
	return float64(d.between(-int(4*limit), int(4*limit))) / 4
}

func (d dice) milliseconds(most int) time.Duration {
	return time.Duration(d.between(0, most)) * time.Millisecond
}

func (d dice) bytes(n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(d.Uint32())
	}
	return b
}

// pick returns one of the choices, or the zero T if there is none.
func pick[T any](d dice, choices ...T) (choice T) {
	if len(choices) > 0 {
		choice = choices[d.IntN(len(choices))]
	}
	return choice
}

// pickIf returns one of the items that suit, or the zero T if none does.
func pickIf[T any](d dice, items []T, suits func(T) bool) (choice T) {
	start := d.IntN(max(len(items), 1))
	for i := range items {
		if item := items[(start+i)%len(items)]; suits(item) {
			return item
		}
	}
	return choice
}
