package graph

import "slices"

// everything has a list of every actor for each connection that sees all.
type everything struct {
	listings []*listing
	// abandoned has the blocks of former lists, which are emptied in turns.
	abandoned []*block
}

// A listing is one connection's list, which is filled in turns.
type listing struct {
	conn Conn
	list *List
	// next is the index below which every actor is listed. So are those that have been
	// spawned or torn off since the list was made.
	next  uint32
	whole bool
}

func (e *everything) add(a Actor) {
	for _, l := range e.listings {
		l.list.Add(a)
	}
}

// of returns a connection's listing, or nil.
func (e *everything) of(on Conn) *listing {
	if i := slices.IndexFunc(e.listings, func(l *listing) bool { return l.conn == on }); i >= 0 {
		return e.listings[i]
	}
	return nil
}

func (g *Graph) seeAll(c *conn) {
	c.stage, c.budget.bandwidth = admitted, Unlimited
	l := &listing{conn: c.handle, list: g.NewList(ListConfig{})}
	g.everything.listings = append(g.everything.listings, l)
	for _, a := range g.changes.tornOff {
		l.list.Add(a)
	}
	if !c.Gradual {
		l.fill(len(g.actors))
	}
}

func (l *listing) fill(actors int) {
	g := l.list.graph
	for ; actors > 0 && int(l.next) < len(g.actors); actors-- {
		l.list.Add(g.handle(l.next))
		l.next++
	}
	l.whole = int(l.next) == len(g.actors)
}

// stopSeeingAll follows the going of a connection that saw all.
func (g *Graph) stopSeeingAll(on Conn) {
	e := &g.everything
	l := e.of(on)
	e.listings = without(e.listings, l)
	for b := l.list.first; b != nil; b = b.next {
		e.abandoned = append(e.abandoned, b)
	}
	e.empty(g.turnSize())
}

// takeTurn fills the new lists a little more, and empties the former ones.
func (e *everything) takeTurn(actors int) {
	for _, l := range e.listings {
		if !l.whole {
			l.fill(actors)
		}
	}
	e.empty(actors)
}

func (e *everything) empty(actors int) {
	for actors > 0 && len(e.abandoned) > 0 {
		b := e.abandoned[0]
		e.abandoned = e.abandoned[1:]
		for slot := range slotsOf(b.live) {
			b.list.Remove(b.actors[slot])
			actors--
		}
	}
	if len(e.abandoned) == 0 {
		e.abandoned = nil
	}
}

// Listing reports whether some actors have yet to become relevant to a connection
// that is [ConnConfig.Gradual].
func (g *Graph) Listing(on Conn) bool {
	l := g.everything.of(on)
	return l != nil && !l.whole
}
