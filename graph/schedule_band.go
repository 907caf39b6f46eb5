package graph

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/repgraph/repgraph/internal/cull"
	"github.com/repgraph/repgraph/internal/fastpath"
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

// Bands pace actors by distance and direction, for [View.Banded]. They do what a
// [Pacer] could, for 64 actors at a time.
type Bands struct {
	bands  []Band
	minCos float64 // of the angle between a viewer's direction and an actor in view
	pacer  Pacer

	radiiSq []float32 // of all bands but the last
	paces   []pace    // one for each period, from the shortest, with no slots
	paceOf  []bandPaces
}

// bandPaces are a band's periods, as indexes of paces.
type bandPaces struct{ inView, outOfView int }

// NewBands takes one band or more, from near to far. The field of view is the full
// angle, in degrees, of the cone around a viewer's direction, and zero means 120.
func NewBands(fieldOfView float64, bands ...Band) (*Bands, error) {
	if !(fieldOfView >= 0 && fieldOfView <= 360) {
		return nil, fmt.Errorf("%w: a field of view of %g degrees; use up to 360", ErrInvalid, fieldOfView)
	}
	if len(bands) == 0 {
		return nil, fmt.Errorf("%w: no bands; give one or more", ErrInvalid)
	}
	b := &Bands{bands: slices.Clone(bands), minCos: math.Inf(-1)}
	if fieldOfView < 360 {
		b.minCos = math.Cos(cmp.Or(fieldOfView, 120) / 2 * math.Pi / 180)
	}
	nearer := 0.0
	for i := range b.bands {
		if err := b.bands[i].resolve(nearer); err != nil {
			return nil, fmt.Errorf("band %d: %w", i+1, err)
		}
		nearer = b.bands[i].Distance
	}
	b.pacer = b.period
	b.tabulate()
	return b, nil
}

// resolve checks a band and fills in what it leaves out.
func (b *Band) resolve(nearer float64) error {
	b.Period = cmp.Or(b.Period, 1)
	b.OutOfViewPeriod = cmp.Or(b.OutOfViewPeriod, min(2*b.Period, MaxPeriod))
	switch {
	case !(b.Distance > nearer):
		return fmt.Errorf("%w: a distance of %g; bands run from near to far, so use one above %g", ErrInvalid, b.Distance, nearer)
	case b.Period < 1 || b.Period > MaxPeriod:
		return fmt.Errorf("%w: a period of %d frames; use 1 to %d", ErrInvalid, b.Period, MaxPeriod)
	case b.OutOfViewPeriod < b.Period || b.OutOfViewPeriod > MaxPeriod:
		return fmt.Errorf("%w: a period of %d frames out of view; use %d to %d", ErrInvalid, b.OutOfViewPeriod, b.Period, MaxPeriod)
	}
	return nil
}

// tabulate lays the bands out for measure.
func (b *Bands) tabulate() {
	var periods []int
	for _, band := range b.bands {
		periods = append(periods, band.Period, band.OutOfViewPeriod)
	}
	slices.Sort(periods)
	periods = slices.Compact(periods)
	for _, period := range periods {
		b.paces = append(b.paces, pace{period: period})
	}
	for _, band := range b.bands {
		inView, _ := slices.BinarySearch(periods, band.Period)
		outOfView, _ := slices.BinarySearch(periods, band.OutOfViewPeriod)
		b.paceOf = append(b.paceOf, bandPaces{inView, outOfView})
		b.radiiSq = append(b.radiiSq, float32(band.Distance*band.Distance))
	}
	b.radiiSq = b.radiiSq[:len(b.bands)-1]
}

// period is the bands as a [Pacer], for the actors that a block's columns cannot place.
func (b *Bands) period(from Viewpoint, actor spatial.Vec3) int {
	offset := actor.Sub(from.Position)
	distance, i := offset.Length(), 0
	for i < len(b.bands)-1 && distance > b.bands[i].Distance {
		i++
	}
	if from.Direction != (spatial.Vec3{}) && offset.Dot(from.Direction) < b.minCos*distance {
		return b.bands[i].OutOfViewPeriod
	}
	return b.bands[i].Period
}

// measureBands sorts some of a block's slots into paces, by the most eager viewer.
func (g *Graph) measureBands(bands *Bands, b *block, slots uint64, viewpoints []Viewpoint, s *paceScratch) {
	s.paces = append(s.paces[:0], bands.paces...)
	s.rings = slices.Grow(s.rings[:0], len(bands.paceOf))[:len(bands.paceOf)]
	paces, rings := s.paces, s.rings
	rings[len(rings)-1] = slots // the last band has no end
	for i := range viewpoints {
		var cone cull.Cone
		setCone(&cone, &viewpoints[i], b.origin, bands.minCos)
		var outOfView uint64
		if g.disabled.Has(fastpath.VectorCull) {
			outOfView = cull.RingsPortable(&b.columns.Points, bits.Len64(slots), &cone, bands.radiiSq, rings)
		} else {
			outOfView = cull.Rings(&b.columns.Points, bits.Len64(slots), &cone, bands.radiiSq, rings)
		}
		further := slots
		for band, of := range bands.paceOf {
			inBand := further & rings[band]
			paces[of.inView].slots |= inBand &^ outOfView
			paces[of.outOfView].slots |= inBand & outOfView
			further &^= inBand
		}
	}
	var sooner uint64
	for i := range paces {
		paces[i].slots &^= sooner
		sooner |= paces[i].slots
	}
}

// setCone fills a cone in place, as setProbe does a probe.
func setCone(c *cull.Cone, from *Viewpoint, origin spatial.Vec3, minCos float64) {
	at, axis := from.Position.Sub(origin), from.Direction
	if axis == (spatial.Vec3{}) {
		minCos = math.Inf(-1)
	}
	c.X, c.Y, c.Z = float32(at.X), float32(at.Y), float32(at.Z)
	c.AxisX, c.AxisY, c.AxisZ, c.MinCos = float32(axis.X), float32(axis.Y), float32(axis.Z), float32(minCos)
}
