package graph

import "math"

// MaxFilters is how many filters can wrap one node.
const MaxFilters = 4

// OnlyOnRecheck is the interval of a filter that is asked again only when it is
// told to.
const OnlyOnRecheck = math.MaxInt32

// A Filter narrows what a node gathers by the game's own test, such as line of
// sight. Nodes apply one with [View.Filtered].
//
// The test runs on the goroutine that steps the graph, and must not change the
// graph. It is asked about an actor when that comes into a connection's range,
// and its answer stands until it is asked again. A panic in it is a fault, and
// counts as no.
type Filter struct {
	graph     *Graph
	allow     func(Conn, Actor) bool
	every     Frame
	recheckAt Frame // the frame in which every answer is asked again
	closed    bool
}

// NewFilter returns a filter that asks allow again every so many frames, or
// [OnlyOnRecheck]. With 0 it asks within 100 ms, or in every frame if those are longer.
func (g *Graph) NewFilter(allow func(Conn, Actor) bool, everyFrames int) *Filter {
	g.filters++
	return &Filter{graph: g, allow: allow, every: Frame(max(everyFrames, 0))}
}

// Recheck asks again about everything, in the next step.
func (f *Filter) Recheck() {
	f.recheckAt = f.graph.frame
	f.graph.noteRecheck(Actor{}, Conn{})
}

// RecheckActor asks again about one actor, for every connection in range.
func (f *Filter) RecheckActor(a Actor) error {
	err := f.graph.writable(a)
	if err == nil {
		f.graph.rewriteSlots(a.Index)
		f.graph.noteRecheck(a, Conn{})
	}
	return err
}

// RecheckConn asks again about every actor in one connection's range.
func (f *Filter) RecheckConn(on Conn) error {
	c, err := f.graph.writableConn(on)
	if err == nil {
		c.reask = true
		f.graph.noteRecheck(Actor{}, on)
	}
	return err
}

// Close says that no node uses the filter any more.
func (f *Filter) Close() {
	if !f.closed {
		f.closed = true
		f.graph.filters--
	}
}

func (f *Filter) expired(on Conn) bool {
	frame, every := f.graph.frame, f.every
	if every == 0 {
		const perSecond = 10
		every = Frame(max(f.graph.config.TickRate/perSecond, 1))
	}
	return f.recheckAt == frame || f.graph.recheckAt == frame || every != OnlyOnRecheck && (frame+Frame(on.Index))%every == 0
}

// askFilters runs the first part of each connection's frame ahead of the
// workers, to learn what the filters must be asked.
func (g *Graph) askFilters() {
	w := g.pool.workers[0]
	for _, c := range g.conns {
		if c == nil || c.stage == idle {
			continue
		}
		w.updateView(c, &c.viewUpdate)
		for i := 0; i < len(c.watches); i++ { //nolint:intrange // it grows on the way
			if c.watches[i].filtered {
				g.ask(c, i)
			}
		}
		c.reask = false
	}
}

func (g *Graph) ask(c *conn, i int) {
	c.extend(i)
	wt := &c.watches[i]
	b, filters := wt.block, c.gathered[wt.listIndex].wrapping().filters
	if c.viewUpdate.moved || b.touched || c.keys[i]&keyCrossed != 0 {
		g.cull(c, wt)
	}
	wt.asked &= wt.outer &^ b.replaced
	for _, f := range filters {
		if f != nil && (c.reask || f.expired(c.handle)) {
			wt.asked = 0
		}
	}
	allowed := wt.allowed & wt.asked
	for rest := wt.outer &^ wt.asked; rest != 0; {
		var passed uint64
		passed, rest = g.askSlots(c, wt, rest)
		allowed |= passed
	}
	wt.asked = wt.outer
	if allowed != wt.allowed {
		wt.allowed = allowed
		c.keys[i] |= keyCrossed
	}
}

// askSlots returns the slots that all of a watch's filters allow and, if one of
// them panics, the slots that are left to ask about.
func (g *Graph) askSlots(c *conn, wt *watch, slots uint64) (allowed, rest uint64) {
	defer g.faults.catch("a filter's predicate")
	filters := c.gathered[wt.listIndex].wrapping().filters
	for rest = slots; rest != 0; {
		slot := lowestSlot(rest)
		rest &= rest - 1
		passes := true
		for _, f := range filters {
			passes = passes && (f == nil || f.allow(c.handle, wt.block.actors[slot]))
		}
		setBit(&allowed, uint8(slot), passes)
	}
	return allowed, 0
}
