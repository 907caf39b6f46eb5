package nodes

import "github.com/repgraph/repgraph/graph"

// A Band gives the period of actors up to some distance from a viewer.
type Band struct {
	_ struct{}

	// Distance is where the band ends. The last band also covers all beyond it.
	Distance float64
	// Period is in frames. Zero means 1.
	Period int
	// OutOfViewPeriod applies outside the field of view. Zero means twice Period.
	OutOfViewPeriod int
}

// SpatialFrequencyConfig describes a [SpatialFrequency].
type SpatialFrequencyConfig struct {
	_ [0]func()

	// Inner is the node whose actors are paced. Nil means a [Grid].
	Inner graph.Node
	// Bands run from near to far. None means periods of 1, 2 and 4 frames, for
	// each third of the graph's default cull distance (or of 150, if it has none).
	Bands []Band
	// FieldOfView is the full angle, in degrees, of the cone around a viewer's
	// direction. Zero means 120. A viewer with no direction sees all around.
	FieldOfView float64
}

// SpatialFrequency updates another node's actors less often the further they are
// from a connection's viewers, and less often still when they are out of view.
// It never changes what is relevant, and never shortens an actor's own period.
type SpatialFrequency struct {
	wrapper
	bands *graph.Bands
}

// NewSpatialFrequency returns a node that paces another.
func NewSpatialFrequency(g *graph.Graph, config SpatialFrequencyConfig) (*SpatialFrequency, error) {
	var given []graph.Band
	for _, b := range config.Bands {
		given = append(given, graph.Band{Distance: b.Distance, Period: b.Period, OutOfViewPeriod: b.OutOfViewPeriod})
	}
	if len(given) == 0 {
		d := usualDistance(g)
		given = []graph.Band{{Distance: d / 3, Period: 1}, {Distance: d * 2 / 3, Period: 2}, {Distance: d, Period: 4}}
	}
	bands, err := graph.NewBands(config.FieldOfView, given...)
	if err != nil {
		return nil, err
	}
	return &SpatialFrequency{wrap(g, config.Inner), bands}, nil
}

// Gather implements [graph.Node].
func (n *SpatialFrequency) Gather(v *graph.View) {
	if v.Banded(n.bands, n.inner) {
		v.Steady()
	}
}
