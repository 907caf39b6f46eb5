package graph

import (
	"math/bits"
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
		v.Add(c.underfoot)
	}
	c.epoch = g.epoch
	if slices.Equal(v.gathered, c.gathered) {
		return false
	}
	c.reserveWatches(len(v.gathered))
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
	old := &w.oldWatches
	old.fill(c.watches)
	c.watches, c.keys = c.watches[:0], c.keys[:0]
	for i := range gathered {
		n := &gathered[i]
		for b := n.list.first; b != nil; b = b.next {
			wt, kept := old.take(b, &n.gatherContext, c.gathered)
			if !kept {
				wt = newWatch(b)
				around := n.wrapping()
				wt.filtered, wt.paced = around.filters[0] != nil, around.pacer != nil
			}
			wt.listIndex, wt.tail = int32(i), b.next == nil
			c.addWatch(wt)
		}
	}
	for i := range old.watches {
		if wt := &old.watches[i]; wt.block != nil {
			w.drop(c, wt)
		}
	}
	clear(old.watches)
	clear(c.watches[len(c.watches):cap(c.watches)])
}

// A watchTable is a hash table of a connection's former watches, by block.
type watchTable struct {
	watches []watch // with no block once taken
	slots   []int32 // places in watches, counting from 1; at least half are 0
}

func (t *watchTable) fill(watches []watch) {
	size := 2 << bits.Len(uint(len(watches)))
	t.watches = append(t.watches[:0], watches...)
	t.slots = append(t.slots[:0], make([]int32, size)...)
	for i := range watches {
		at := t.home(watches[i].block)
		for t.slots[at] != 0 {
			at = t.after(at)
		}
		t.slots[at] = int32(i + 1)
	}
}

func (t *watchTable) home(b *block) int {
	const golden = 0x9e3779b9
	return int(uint64(b.id*golden) * uint64(len(t.slots)) >> 32)
}

func (t *watchTable) after(at int) int { return (at + 1) & (len(t.slots) - 1) }

// take removes the watch that has a block by the same way. The watches were made from gathered.
func (t *watchTable) take(b *block, by *gatherContext, gathered []gatheredList) (watch, bool) {
	for at := t.home(b); t.slots[at] != 0; at = t.after(at) {
		old := &t.watches[t.slots[at]-1]
		if old.block == b && gathered[old.listIndex].gatherContext == *by {
			found := *old
			old.block = nil
			return found, true
		}
	}
	return watch{}, false
}
