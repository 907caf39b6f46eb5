package export

import (
	"bytes"
	"math"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// This file is an exporter's part in a world of several game servers.

// Borders says where other game servers' ground lies. It is asked about an actor when that enters a
// square, and when its feeds are chosen for any other reason.
type Borders interface {
	SquareSide() float64
	// AppendNeighbours appends the private feeds of the servers that are to have ghosts of
	// the actors in the square around a point. It may repeat them, or append nil.
	AppendNeighbours(outlets []*Outlet, x, y float64) []*Outlet
	// AppendEveryone is the same for an actor that is relevant anywhere.
	AppendEveryone([]*Outlet) []*Outlet
	// Visit may note that an actor should leave.
	Visit(*store.Object)
}

// SetBorders comes before the first export.
func (x *Exporter) SetBorders(b Borders) { x.borders, x.squareSide = b, b.SquareSide() }

func (x *Exporter) squareOf(a *actor) [2]float64 {
	east, north := x.world.Up().Ground(a.o.Position())
	return [2]float64{math.Floor(east / x.squareSide), math.Floor(north / x.squareSide)}
}

// withNeighbours adds the feeds that have an actor as a ghost, given that of its route.
func (x *Exporter) withNeighbours(wanted []*Outlet, a *actor, route *Outlet) []*Outlet {
	var room [8]*Outlet
	switch {
	case x.borders == nil || route == nil:
		return wanted
	case route == x.everyone && !a.o.Class().HasPosition():
		return with(wanted, x.borders.AppendEveryone(room[:0])...)
	}
	return with(wanted, x.borders.AppendNeighbours(room[:0], (a.square[0]+0.5)*x.squareSide, (a.square[1]+0.5)*x.squareSide)...)
}

// IsQuiet reports whether a feed has nothing for this frame.
func (o *Outlet) IsQuiet() bool { return len(o.entries) == 0 }

// Len returns how many actors it exports.
func (x *Exporter) Len() int { return int(x.slots.next) - len(x.slots.free) }

// Arrive is for an actor that has just been restored from another server, under an epoch.
func (x *Exporter) Arrive(handle store.Handle, epoch uint64) {
	if a := x.find(handle); a != nil {
		a.epoch, x.newsOf(a).hasArrived = epoch, true
	}
}

// Linger has an actor that has arrived enter the feeds that it was in, if only to leave them. Whoever had
// it by those then hears of it, wherever it goes next.
func (x *Exporter) Linger(handle store.Handle, keys []feed.Key, staysHeld bool) {
	if a := x.find(handle); a != nil {
		x.newsOf(a).wasIn, a.staysHeld = keys, a.staysHeld || staysHeld
	}
}

// Depart has this frame's export say that an actor is leaving. [Exporter.Forget] follows.
func (x *Exporter) Depart(handle store.Handle) {
	a := x.find(handle)
	a.departs, x.newsOf(a).Departs = true, true
}

// FeedsOf returns the public feeds that an actor is in.
func (x *Exporter) FeedsOf(handle store.Handle) (keys []feed.Key) {
	for _, p := range x.find(handle).places {
		if p.outlet.key != feed.Private {
			keys = append(keys, p.outlet.key)
		}
	}
	return keys
}

// StaysHeld reports whether a client may have an actor that no feed has.
func (x *Exporter) StaysHeld(handle store.Handle) bool { return x.find(handle).staysHeld }

// Ghost returns an actor's whole record, or nil if it is of no kind that has ghosts.
func (x *Exporter) Ghost(handle store.Handle) []byte {
	if a := x.find(handle); a.inCell || a.ties != nil && a.ties.carrier != nil {
		return bytes.Clone(x.whole(a, nil))
	}
	return nil
}

// Forget lets go of an actor that has departed, with no word to anyone.
func (x *Exporter) Forget(handle store.Handle) {
	if a := x.find(handle); a != nil {
		x.drop(a)
	}
}
