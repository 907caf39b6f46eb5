package graph

import (
	"iter"
	"slices"
	"unique"

	"github.com/repgraph/repgraph/spatial"
)

// A View is one connection as a node sees it in [Node.Gather]. It is valid only
// during that call.
type View struct {
	conn     *conn
	context  gatherContext
	gathered []gatheredList
	steady   bool
}

// A gatherContext is how a list reached a connection: from which node, and through what.
type gatherContext struct {
	node    *entry
	wrapped unique.Handle[wrapping] // many lists share one; zero for none
}

func (c gatherContext) wrapping() wrapping {
	if c.wrapped == (unique.Handle[wrapping]{}) {
		return wrapping{}
	}
	return c.wrapped.Value()
}

// A wrapping is the filters and the pacer around a node.
type wrapping struct {
	filters [MaxFilters]*Filter
	pacer   *Pacer
	bands   *Bands // if the pacer is theirs
}

// A gatheredList is one list that a node gave a connection.
type gatheredList struct {
	list *List
	gatherContext
}

// A Pacer returns the period, in frames, for an actor at a position as seen from
// one viewpoint. It runs on the workers, so it must only read.
type Pacer func(from Viewpoint, actor spatial.Vec3) int

// Conn returns the connection.
func (v *View) Conn() Conn { return v.conn.handle }

// Viewpoints returns where the connection's viewers are. The slice is only to be read.
func (v *View) Viewpoints() []Viewpoint { return v.conn.viewpoints }

// Scope returns the scope that the connection is in.
func (v *View) Scope() Scope { return v.conn.scope }

// Groups yields the name and the actors of each group that the connection is in.
func (v *View) Groups() iter.Seq2[string, *List] {
	return func(yield func(string, *List) bool) {
		for _, gr := range v.conn.groups {
			if !yield(gr.name, gr.actors) {
				return
			}
		}
	}
}

// Add gives the connection a list. A nil list is ignored.
func (v *View) Add(l *List) {
	if l != nil {
		v.gathered = append(v.gathered, gatheredList{l, v.context})
	}
}

// Steady says that this answer holds until a viewer has moved by more than
// Margin, the connection's scope or groups change, or [Graph.Regather] or its
// like is called. Until then the node is not asked again, and costs nothing.
func (v *View) Steady() { v.steady = true }

// Margin returns how far a viewer can get from its present viewpoint before a
// steady node is asked again.
func (v *View) Margin() float64 { return v.conn.anchor.margin + v.conn.anchor.drift(v.conn) }

// Gather lets an inner node answer for the one that wraps it, and reports
// whether it said it was steady. The wrapper is steady only if it says so too.
func (v *View) Gather(inner Node) (steady bool) {
	outer := v.steady
	v.steady = false
	inner.Gather(v)
	steady, v.steady = v.steady, outer
	return steady
}

// Paced is [View.Gather], with the inner node's actors sent no more often than
// pacer says for the most eager viewer. Of nested pacers, the innermost applies.
func (v *View) Paced(pacer *Pacer, inner Node) (steady bool) {
	return v.gatherWithin(wrapping{v.context.wrapping().filters, pacer, nil}, inner)
}

// Banded is [View.Paced] by bands, which is quicker than by a [Pacer].
func (v *View) Banded(bands *Bands, inner Node) (steady bool) {
	return v.gatherWithin(wrapping{v.context.wrapping().filters, &bands.pacer, bands}, inner)
}

// Filtered is [View.Gather], with only those of the inner node's actors that
// filter allows. A node inside more than [MaxFilters] filters gathers nothing.
func (v *View) Filtered(filter *Filter, inner Node) (steady bool) {
	around := v.context.wrapping()
	depth := slices.Index(around.filters[:], nil)
	if depth < 0 {
		return true
	}
	around.filters[depth] = filter
	if g := filter.graph; g.filters > 0 { // so this is not a worker
		g.noteFilter(v.context.node)
	}
	return v.gatherWithin(around, inner)
}

func (v *View) gatherWithin(around wrapping, inner Node) (steady bool) {
	defer func(outer gatherContext) { v.context = outer }(v.context)
	v.context.wrapped = unique.Make(around)
	return v.Gather(inner)
}
