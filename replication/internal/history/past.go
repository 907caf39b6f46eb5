package history

import (
	"reflect"
	"slices"
	"sort"
	"time"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/transform"
	"github.com/repgraph/repgraph/internal/wire"
)

// A past is one object's states, for the frames in which it was edited.
type past struct {
	layout  *layout.Layout
	actor   layout.ID // itself, unless it is a subobject
	born    time.Duration
	samples []sample // oldest first, and never empty
	// These are the frames of its last sample, and in which its object went to or from another server.
	frame, partedIn uint64
}

// A sample is a state that an object reached between two times. For a teleport they are the same.
type sample struct {
	start, end time.Duration
	state      layout.Ptr
	carrier    *past // what the state is relative to
	// height is the world's at the time. A change of it edits every rider.
	height layout.Height
}

// A view is what a client claims to have drawn, within the limit.
type view struct {
	lags            Lags
	drawn, earliest time.Duration
	height          layout.Height // as of the sample that is shown
}

func (v *view) moment(p *past) time.Duration {
	return max(v.lags[p.actor].Moment(v.drawn), v.earliest)
}

// add appends a sample with a copy of a state, in the memory of one that is no longer needed.
func (p *past) add(s sample, state layout.Ptr, earliest time.Duration) {
	spent, count := 0, len(p.samples)
	for spent+1 < count && p.samples[spent+1].end <= earliest {
		spent++
	}
	switch {
	case count > 0 && p.samples[count-1].end == s.end: // of the same frame
		s.state, p.samples = p.samples[count-1].state, p.samples[:count-1]
	case spent > 0:
		s.state = p.samples[0].state
	default:
		s.state = layout.PtrOf(reflect.New(p.layout.Type))
	}
	_ = p.layout.Copy(s.state, state) // the commit reports a codec that fails
	p.samples = append(slices.Delete(p.samples, 0, spent), s)
}

// around returns the samples on either side of a moment, and how far it is from one to the other.
func (p *past) around(moment time.Duration) (from, to *sample, share float64) {
	next := sort.Search(len(p.samples), func(i int) bool { return p.samples[i].end > moment })
	from = &p.samples[max(next-1, 0)]
	if next == 0 || next == len(p.samples) || moment <= p.samples[next].start {
		return from, from, 0
	}
	to = &p.samples[next]
	return from, to, float64(moment-to.start) / float64(to.end-to.start)
}

func (p *past) show(v *view, state layout.Ptr) bool {
	moment := v.moment(p)
	if moment < p.born {
		return false
	}
	from, to, share := p.around(moment)
	p.layout.Assign(state, from.state)
	p.layout.Blend(state, from.state, to.state, share)
	if from.carrier != nil || to.carrier != nil {
		v.height = from.height
		p.layout.SetTransform(state, p.place(v, 0), v.height)
	}
	return true
}

// place returns where an actor was drawn in the world. Each of its carriers has a moment of its
// own, so two may seem to ride on each other.
func (p *past) place(v *view, depth int) transform.Transform {
	from, to, share := p.around(v.moment(p))
	own := p.layout.Transform(from.state, v.height)
	if from.carrier == to.carrier { // else the two cannot be blended
		own = own.Toward(p.layout.Transform(to.state, v.height), share)
	}
	if from.carrier == nil || depth == wire.MaxCarriers {
		return own
	}
	return from.carrier.place(v, depth+1).Apply(own)
}
