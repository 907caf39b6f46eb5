package graph

import (
	"iter"
	"math/bits"

	"github.com/repgraph/repgraph/spatial"
)

// ListConfig says how a [List] treats its actors. The zero value makes all of
// them relevant to whoever gets the list, each at its own period.
type ListConfig struct {
	_ [0]func()

	// Cull applies each actor's distance test.
	Cull bool
	// Still says that the actors seldom move, which makes culling them cheaper
	// and moving them dearer. It never changes a result.
	Still bool
	// OnMove, if set, is called before a step for each actor that has moved to
	// a position outside Bounds. With no Bounds, that is every actor that moved.
	OnMove func(Actor)
	Bounds *spatial.Box
	// Period, if above an actor's own, sends changes only in the frames that
	// leave Phase when divided by it.
	Period, Phase int
	// PerFrame, if above zero, sends the changes of at most that many actors in
	// a frame, in turn.
	PerFrame int
}

// A List is a set of actors that a node can hand to a connection. An actor may
// be in many lists, and leaves them all when it is destroyed.
type List struct {
	graph       *Graph
	config      ListConfig
	first, last *block
	withRoom    []*block // those with a free slot
	len         int
	turns       turnQueue
	group       *group // whose actors these are, or nil
}

// NewList returns an empty list.
func (g *Graph) NewList(config ListConfig) *List {
	config.Period = min(max(config.Period, 1), MaxPeriod)
	if config.Bounds != nil {
		config.Bounds = new(*config.Bounds)
	}
	l := &List{graph: g, config: config}
	l.grow()
	return l
}

func (l *List) grow() {
	b := newBlock(l)
	if l.last == nil {
		l.first = b
	} else {
		l.last.next = b
		l.graph.changes.touched.add(l.last) // so that its watchers find the new one
	}
	l.last, l.withRoom = b, append(l.withRoom, b)
}

// Len returns how many actors the list holds.
func (l *List) Len() int { return l.len }

// Culls reports whether the list applies the distance test.
func (l *List) Culls() bool { return l.config.Cull }

// Has reports whether the list holds an actor.
func (l *List) Has(a Actor) bool { return l.find(a).block != nil }

// Add puts an actor in the list. It does nothing if the actor is there already,
// or is destroyed or torn off, or while the graph is planning.
func (l *List) Add(a Actor) {
	g := l.graph
	if g.busy || !g.Alive(a) || g.actors[a.Index].is(tornOff) || l.Has(a) {
		return
	}
	if len(l.withRoom) == 0 {
		l.grow()
	}
	b := l.withRoom[len(l.withRoom)-1]
	p := place{b, uint8(bits.TrailingZeros64(^b.live))}
	g.writeSlot(p, a)
	if ^b.live == 0 {
		l.withRoom = l.withRoom[:len(l.withRoom)-1]
	}
	l.len++
	g.addPlace(a.Index, p)
}

// Remove takes an actor out of the list, if it is there.
func (l *List) Remove(a Actor) {
	g, p := l.graph, l.find(a)
	if p.block == nil || g.busy {
		return
	}
	if ^p.block.live == 0 {
		l.withRoom = append(l.withRoom, p.block)
	}
	p.block.live &^= 1 << p.slot
	p.block.moved &^= 1 << p.slot
	g.changes.touched.add(p.block)
	l.len--
	g.removePlace(a.Index, p)
}

// Clear empties the list.
func (l *List) Clear() {
	for a := range l.All() {
		l.Remove(a)
	}
}

// All yields the list's actors. The loop may remove the one it is given.
func (l *List) All() iter.Seq[Actor] {
	return func(yield func(Actor) bool) {
		for b := l.first; b != nil; b = b.next {
			for slot := range slotsOf(b.live) {
				if b.live>>slot&1 != 0 && !yield(b.actors[slot]) {
					return
				}
			}
		}
	}
}
