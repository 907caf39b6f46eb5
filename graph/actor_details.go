package graph

import (
	"github.com/kelindar/bitmap"

	"github.com/repgraph/repgraph/spatial"
)

// actorDetails is what a move or a change does not read.
type actorDetails struct {
	*particulars // write to them only through ownParticulars
	enterCost    uint32
	serial       uint32 // its place in its class, which spreads a class over a period
}

// particulars are the details that most actors have in common with the rest of
// their class. They share one copy, until one of them has to differ.
type particulars struct {
	class    *class
	extras   *actorExtras
	schedule *schedule
	dormancy Dormancy
	shared   bool
}

// usualParticulars returns those with which the class's actors start.
func (c *class) usualParticulars() *particulars {
	if c.usual == nil || c.usual.dormancy != c.Dormancy {
		c.usual = &particulars{class: c, dormancy: c.Dormancy, shared: true}
	}
	return c.usual
}

// ownParticulars returns an actor's, to be written to.
func (g *Graph) ownParticulars(index uint32) *particulars {
	d := &g.details[index]
	if d.shared {
		d.particulars = &particulars{class: d.class, dormancy: d.dormancy}
	}
	return d.particulars
}

// actorExtras holds what most actors do without.
type actorExtras struct {
	places      morePlaces
	halfSize    spatial.Vec3
	settings    []Setting
	overrides   *overrides    // nil unless it is overridden
	asleepOn    bitmap.Bitmap // by connection index
	linkedConns bitmap.Bitmap // likewise: see linkConn
	// subscribers are the connections that may hold it out of range indefinitely.
	// They are few, and a bitmap would cost a bit for every connection.
	subscribers []Conn
	vetoes
	ownership
	carriage
	parents    []Actor
	dependents *List
	parked     bool // it is off its route: see keeper.Park
}

func (g *Graph) extrasFor(index uint32) *actorExtras {
	d := g.ownParticulars(index)
	if d.extras == nil {
		d.extras = new(actorExtras)
	}
	return d.extras
}

// extrasOf returns a living actor's extras, or nil.
func (g *Graph) extrasOf(a Actor) *actorExtras {
	if !g.Alive(a) {
		return nil
	}
	return g.details[a.Index].extras
}
