package graph

import (
	"cmp"
	"fmt"
	"math"

	"github.com/repgraph/repgraph/spatial"
)

// Unlimited stands for no limit in a [Config], and for no budget in a [Plan].
const Unlimited = math.MaxInt32

// MaxTickRate is the highest [Config.TickRate].
const MaxTickRate = 1000

// Config holds what applies to a whole graph. The zero Config is a good one.
type Config struct {
	_ [0]func()

	// TickRate is the number of frames a second. Zero means 30.
	TickRate int
	// Up is the axis that is height. Zero means z.
	Up spatial.Up
	// Bandwidth is the bytes a second for each connection. Zero means 100,000.
	Bandwidth int
	// BurstFrames is how many frames of unused bandwidth a connection can save
	// up. Zero means 4.
	BurstFrames int
	// MaxChannels is how many actors a connection holds at once; the rest wait,
	// by priority. Zero means 1,048,576.
	MaxChannels int
	// JoinsPerFrame is how many new connections begin their first view in one
	// frame. Calls and tear-offs reach the rest meanwhile. Zero means 16.
	JoinsPerFrame int
	// Weights order what is sent when not all fits. Nil means [DefaultWeights].
	Weights *Weights
	// Defaults are the settings of every class that does not set its own.
	Defaults []Setting
}

// Weights are the terms of a priority. The lowest sum goes first.
type Weights struct {
	_ struct{}

	// Distance is added for an actor at its cull distance, and less when nearer.
	Distance float64
	// Wait is taken off for each frame waited. It must be above zero, which is
	// why nothing starves.
	Wait float64
	// Forced is taken off for a forced update.
	Forced float64
	// Dormant is taken off for an actor that will sleep once this is sent.
	Dormant float64
}

// DefaultWeights returns the weights of a [Config] that gives none.
func DefaultWeights() Weights { return Weights{Distance: 1, Wait: 1.0 / 20, Forced: 4, Dormant: 1} }

// resolve checks c and fills in what it leaves out.
func (c Config) resolve() (Config, error) {
	weights := DefaultWeights()
	if c.Weights != nil {
		weights = *c.Weights
	}
	c.Weights = &weights
	c.Defaults = merge(nil, c.Defaults)
	for _, limit := range []struct {
		name           string
		value          *int
		fallback, most int
	}{
		{"TickRate", &c.TickRate, 30, MaxTickRate},
		{"Bandwidth", &c.Bandwidth, 100_000, Unlimited},
		{"BurstFrames", &c.BurstFrames, 4, 1000},
		{"MaxChannels", &c.MaxChannels, 1 << 20, Unlimited},
		{"JoinsPerFrame", &c.JoinsPerFrame, 16, Unlimited},
	} {
		if *limit.value < 0 || *limit.value > limit.most {
			return c, fmt.Errorf("%w: %s is %d; use 1 to %d", ErrInvalid, limit.name, *limit.value, limit.most)
		}
		*limit.value = cmp.Or(*limit.value, limit.fallback)
	}
	if c.Up > spatial.UpY {
		return c, fmt.Errorf("%w: Up must be spatial.UpZ or spatial.UpY", ErrInvalid)
	}
	for _, w := range []float64{weights.Distance, weights.Wait, weights.Forced, weights.Dormant} {
		if !(w >= 0 && w <= maxPriority) || weights.Wait == 0 {
			return c, fmt.Errorf("%w: weights are %+v; use 0 to %g, and a Wait above 0", ErrInvalid, weights, maxPriority)
		}
	}
	return c, checkSettings(c.Defaults, c.TickRate)
}
