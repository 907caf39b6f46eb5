package policy

import (
	"errors"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/internal/guard"
	"github.com/repgraph/repgraph/policy/internal/document"
)

// checkConfig finds what is wrong with a configuration whose keys are each right.
func (r *reader) checkConfig(d document.Decoder, n *node) {
	switch config := n.config.(type) {
	case interface{ Validate() error }:
		var invalid error
		panicked := guard.Call("its Validate method", func() { invalid = config.Validate() })
		if err := errors.Join(invalid, panicked); err != nil {
			d.Addf(n.at, "%v", err)
		}
	case *filterSection:
		if name := config.Predicate; !r.registry.findPredicate(name) {
			known := slices.Sorted(maps.Keys(r.registry.predicates))
			d.Addf(n.source.At("predicate"), "the game has registered no predicate %s with policy.WithPredicate%v", document.Quote(name), document.Choices(name, known))
		}
	case *spatialFrequencySection:
		config.check(d, n.source.Get("bands"))
	case *volumeSection:
		for _, e := range n.source.Get("volumes").Keyed() {
			if box := config.Volumes[e.Key]; box.Min.X > box.Max.X || box.Min.Y > box.Max.Y || box.Min.Z > box.Max.Z {
				d.Addf(e.Position, "volume %s has a min above its max; swap them on that axis", document.Quote(e.Key))
			}
		}
	}
}

func (s *spatialFrequencySection) check(d document.Decoder, bands *document.Value) {
	nearer := 0.0
	for i, band := range s.Bands {
		source := bands.Elements()[i]
		if band.Distance <= nearer {
			d.Addf(source.At("distance"), "a band ends at %g, after one that ends at %g; list them from near to far", band.Distance, nearer)
		}
		if band.OutOfViewPeriod != 0 && band.OutOfViewPeriod < band.Period {
			d.Addf(source.At("out_of_view_frames"), "out_of_view_frames is %d, below period_frames; use %d or more", band.OutOfViewPeriod, band.Period)
		}
		nearer = band.Distance
	}
}
