package graph

import "slices"

// followParent starts or stops watching an actor's dependents, to match whether
// the connection holds it.
func (w *worker) followParent(c *conn, number Channel) {
	ch := &c.channels[number]
	switch wanted := ch.holds > 0; {
	case wanted == ch.is(followed):
	case wanted:
		ch.set(followed, true)
		for b := w.g.details[ch.actor.Index].extras.dependents.first; b != nil; b = b.next {
			wt := watch{block: b, parent: number, tail: b.next == nil}
			w.g.cull(c, &wt)
			w.visit(c, &wt)
			c.dependents = append(c.dependents, wt)
		}
	default:
		ch.set(followed, false)
		c.dependents = slices.DeleteFunc(c.dependents, func(wt watch) bool {
			if wt.parent == number {
				w.drop(c, &wt)
			}
			return wt.parent == number
		})
	}
}

// visitDependents looks at the watched lists of dependents that have changed.
func (w *worker) visitDependents(c *conn) {
	for i, known := 0, len(c.dependents); i < len(c.dependents); i++ {
		wt := &c.dependents[i]
		wt.due = 0
		if i < known && !wt.block.touched && !c.recheck {
			continue
		}
		w.g.cull(c, wt)
		w.visit(c, wt)
		if next := wt.block.next; wt.tail && next != nil {
			wt.tail = false
			c.dependents = append(c.dependents, watch{block: next, parent: wt.parent, tail: true})
		}
	}
}

// parentFor returns a channel that must enter before the dependent may: one
// that has entered or is planned to if there is any, and zero if no parent is
// relevant.
func (g *Graph) parentFor(c *conn, index uint32) (parent Channel, ready bool) {
	if !g.actors[index].is(hasParents) {
		return 0, true
	}
	for _, p := range g.details[index].extras.parents {
		if number := c.channelOf(p); number != 0 && c.channels[number].is(relevant) {
			if c.channels[number].is(entered | planned) {
				return number, true
			}
			parent = number
		}
	}
	return parent, parent == 0
}

// orderEnters puts each dependent after its parent.
func (w *worker) orderEnters(c *conn, enters []Enter) {
	for done := 0; done < len(enters); {
		w.deferred = w.deferred[:0]
		for _, e := range enters[done:] {
			var ready bool
			e.After, ready = w.g.parentFor(c, e.Actor.Index)
			if !ready {
				w.deferred = append(w.deferred, e)
				continue
			}
			c.channels[e.Channel].set(planned, true)
			enters[done] = e
			done++
		}
		copy(enters[done:], w.deferred)
	}
	for _, e := range enters {
		c.channels[e.Channel].set(planned, false)
	}
}
