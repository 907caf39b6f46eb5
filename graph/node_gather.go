package graph

import (
	"slices"

	"github.com/repgraph/repgraph/internal/fastpath"
)

// gather asks the nodes for a connection's lists, all of them or just those
// that are not steady, and reports whether the answer has changed.
func (w *worker) gather(c *conn, all bool) bool {
	g, v := w.g, &w.view
	*v = View{conn: c, gathered: v.gathered[:0]}
	if all && !g.disabled.Has(fastpath.BatchedPlans) {
		c.prefetchGathered()
	}
	if c.SeesAll {
		v.Add(g.everything.of(c.handle).list)
	} else {
		w.askNodes(c, all)
		v.context = gatherContext{}
		v.Add(c.own)
	}
	c.epoch = g.epoch
	if slices.Equal(v.gathered, c.gathered) {
		return false
	}
	w.rewatch(c, v.gathered)
	c.gathered = append(c.gathered[:0], v.gathered...)
	clear(c.gathered[len(c.gathered):cap(c.gathered)])
	return true
}

func (w *worker) askNodes(c *conn, all bool) {
	v, old, i := &w.view, c.gathered, 0
	if n := len(w.g.nodes) + len(c.nodes); len(c.steady) != n {
		c.steady = make([]bool, n)
	}
	c.unsteady = false
	for _, nodes := range [2][]*entry{w.g.nodes, c.nodes} {
		for _, n := range nodes {
			had := 0
			for !all && had < len(old) && old[had].node == n {
				had++
			}
			if all || !c.steady[i] {
				v.context = gatherContext{node: n}
				steady := w.g.callGather(n, v)
				c.steady[i] = steady && !w.g.disabled.Has(fastpath.SteadyGather)
			} else {
				v.gathered = append(v.gathered, old[:had]...)
			}
			c.unsteady = c.unsteady || !c.steady[i]
			old, i = old[had:], i+1
		}
	}
}

// rewatch gives a connection one watch for each block of the lists named,
// keeping those it has already.
func (w *worker) rewatch(c *conn, gathered []gatheredList) {
	old := append(w.oldWatches[:0], c.watches...)
	c.watches, c.keys, w.oldWatches = c.watches[:0], c.keys[:0], old
	next := 0 // lists mostly keep their order, so the search starts after the last match
	for i := range gathered {
		n := &gathered[i]
		for b := n.list.first; b != nil; b = b.next {
			wt := newWatch(b)
			wt.filtered, wt.paced = n.filters[0] != nil, n.pacer != nil
			for tried := range old {
				at := next + tried
				if at >= len(old) {
					at -= len(old)
				}
				if old[at].block == b && c.gathered[old[at].listIndex].gatherContext == n.gatherContext {
					wt, old[at].block, next = old[at], nil, at+1
					break
				}
			}
			wt.listIndex, wt.tail = int32(i), b.next == nil
			c.addWatch(wt)
		}
	}
	for i := range old {
		if old[i].block != nil {
			w.drop(c, &old[i])
		}
	}
	clear(old)
	clear(c.watches[len(c.watches):cap(c.watches)])
}
