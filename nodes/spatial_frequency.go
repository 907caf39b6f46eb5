package nodes

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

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
	bands  []Band
	minCos float64 // of the angle between a viewer's direction and an actor in view
	pacer  graph.Pacer
}

// NewSpatialFrequency returns a node that paces another.
func NewSpatialFrequency(g *graph.Graph, config SpatialFrequencyConfig) (*SpatialFrequency, error) {
	if !(config.FieldOfView >= 0 && config.FieldOfView <= 360) {
		return nil, fmt.Errorf("%w: a field of view of %g degrees; use up to 360", graph.ErrInvalid, config.FieldOfView)
	}
	bands := slices.Clone(config.Bands)
	if len(bands) == 0 {
		d := usualDistance(g)
		bands = []Band{{Distance: d / 3, Period: 1}, {Distance: d * 2 / 3, Period: 2}, {Distance: d, Period: 4}}
	}
	nearer := 0.0
	for i := range bands {
		if err := bands[i].resolve(nearer); err != nil {
			return nil, fmt.Errorf("band %d: %w", i+1, err)
		}
		nearer = bands[i].Distance
	}
	n := &SpatialFrequency{wrapper: wrap(g, config.Inner), bands: bands, minCos: math.Inf(-1)}
	if config.FieldOfView < 360 {
		n.minCos = math.Cos(cmp.Or(config.FieldOfView, 120) / 2 * math.Pi / 180)
	}
	n.pacer = n.period
	return n, nil
}

// resolve checks a band and fills in what it leaves out.
func (b *Band) resolve(nearer float64) error {
	b.Period = cmp.Or(b.Period, 1)
	b.OutOfViewPeriod = cmp.Or(b.OutOfViewPeriod, min(2*b.Period, graph.MaxPeriod))
	switch {
	case !(b.Distance > nearer):
		return fmt.Errorf("%w: a distance of %g; bands run from near to far, so use one above %g", graph.ErrInvalid, b.Distance, nearer)
	case b.Period < 1 || b.Period > graph.MaxPeriod:
		return fmt.Errorf("%w: a period of %d frames; use 1 to %d", graph.ErrInvalid, b.Period, graph.MaxPeriod)
	case b.OutOfViewPeriod < b.Period || b.OutOfViewPeriod > graph.MaxPeriod:
		return fmt.Errorf("%w: a period of %d frames out of view; use %d to %d", graph.ErrInvalid, b.OutOfViewPeriod, b.Period, graph.MaxPeriod)
	}
	return nil
}

func (n *SpatialFrequency) period(from graph.Viewpoint, actor spatial.Vec3) int {
	offset := actor.Sub(from.Position)
	distance, i := offset.Length(), 0
	for i < len(n.bands)-1 && distance > n.bands[i].Distance {
		i++
	}
	if from.Direction != (spatial.Vec3{}) && offset.Dot(from.Direction) < n.minCos*distance {
		return n.bands[i].OutOfViewPeriod
	}
	return n.bands[i].Period
}

// Gather implements [graph.Node].
func (n *SpatialFrequency) Gather(v *graph.View) {
	if v.Paced(&n.pacer, n.inner) {
		v.Steady()
	}
}
