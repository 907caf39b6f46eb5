package graph

import (
	"iter"
	"slices"

	"github.com/repgraph/repgraph/spatial"
)

// A View is one connection as a node sees it in [Node.Gather]. It is valid only
// during that call.
type View struct {
	conn   *conn
	lens   lens
	named  []naming
	steady bool
}

// A lens is how a list reached a connection.
type lens struct {
	node    *entry
	filters [MaxFilters]*Filter
	pacer   *Pacer
}

// A naming is one list that a node gave a connection.
type naming struct {
	list *List
	lens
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
		v.named = append(v.named, naming{l, v.lens})
	}
}

// Steady says that this answer holds until a viewer has moved by more than
// Margin, the connection's scope or groups change, or [Graph.Regather] is
// called. Until then the node is not asked again, and costs nothing.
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
	defer func(outer lens) { v.lens = outer }(v.lens)
	v.lens.pacer = pacer
	return v.Gather(inner)
}

// Filtered is [View.Gather], with only those of the inner node's actors that
// filter allows. A node inside more than [MaxFilters] filters gathers nothing.
func (v *View) Filtered(filter *Filter, inner Node) (steady bool) {
	depth := slices.Index(v.lens.filters[:], nil)
	if depth < 0 {
		return true
	}
	defer func(outer lens) { v.lens = outer }(v.lens)
	v.lens.filters[depth] = filter
	return v.Gather(inner)
}

// gather asks the nodes for a connection's lists, all of them or just those
// that are not steady, and reports whether the answer has changed.
func (w *worker) gather(c *conn, all bool) bool {
	g, v := w.g, &w.view
	*v = View{conn: c, named: v.named[:0]}
	if all {
		c.warmNamings()
	}
	if c.SeesAll {
		v.Add(g.everything)
	} else {
		w.askNodes(c, all)
		v.lens = lens{}
		v.Add(c.own)
	}
	c.epoch = g.epoch
	if slices.Equal(v.named, c.named) {
		return false
	}
	w.rewatch(c, v.named)
	c.named = append(c.named[:0], v.named...)
	clear(c.named[len(c.named):cap(c.named)])
	return true
}

func (w *worker) askNodes(c *conn, all bool) {
	v, old, i := &w.view, c.named, 0
	if n := len(w.g.nodes) + len(c.nodes); len(c.steady) != n {
		c.steady = make([]bool, n)
	}
	c.volatile = false
	for _, nodes := range [2][]*entry{w.g.nodes, c.nodes} {
		for _, n := range nodes {
			had := 0
			for !all && had < len(old) && old[had].node == n {
				had++
			}
			if all || !c.steady[i] {
				v.lens = lens{node: n}
				c.steady[i] = w.g.callGather(n, v)
			} else {
				v.named = append(v.named, old[:had]...)
			}
			c.volatile = c.volatile || !c.steady[i]
			old, i = old[had:], i+1
		}
	}
}

// rewatch gives a connection one watch for each block of the lists named,
// keeping those it has already.
func (w *worker) rewatch(c *conn, named []naming) {
	old := append(w.oldWatches[:0], c.watches...)
	c.watches, c.keys, w.oldWatches = c.watches[:0], c.keys[:0], old
	next := 0 // lists mostly keep their order, so the search starts after the last match
	for i := range named {
		n := &named[i]
		for b := n.list.first; b != nil; b = b.next {
			wt := newWatch(b)
			wt.filtered, wt.paced = n.filters[0] != nil, n.pacer != nil
			for tried := range old {
				at := next + tried
				if at >= len(old) {
					at -= len(old)
				}
				if old[at].block == b && c.named[old[at].naming].lens == n.lens {
					wt, old[at].block, next = old[at], nil, at+1
					break
				}
			}
			wt.naming, wt.tail = int32(i), b.next == nil
			c.addWatch(wt)
		}
	}
	for i := range old {
		if old[i].block != nil {
			w.drop(&old[i])
		}
	}
	clear(old)
	clear(c.watches[len(c.watches):cap(c.watches)])
}
