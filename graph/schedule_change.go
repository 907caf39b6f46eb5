package graph

import "fmt"

// A change reaches connections in two steps. The graph publishes it, by
// marking the actor's slots dirty; then each connection that holds the actor
// takes it. Whatever delays a change for every connection alike (a period, a
// limiter's turn, dormancy) delays the publishing, and so costs them nothing.
// Only what differs between connections is left to their watches (see
// pacedChanges) or to their channels (see offer).

// A schedule is the state of an actor whose changes are not simply published
// in the frame in which they are made.
type schedule struct {
	period, phase int // of publishing; a period of 0 leaves it to limiters

	since     Frame // its first unpublished change, or 0
	changedAt Frame // its last change
	due       Frame // when the wheel publishes it, or 0
	flushed   bool  // a flush waits to be published
	wantsTurn bool  // it has changed since a limiter last gave it a turn
	turnAt    Frame
	queuedIn  *List

	published publication
}

// A publication describes what a frame's dirty mark stands for.
type publication struct {
	at               Frame
	since, changedAt Frame
	cause            cause
}

type cause uint8

const (
	byTurn cause = 1 << iota
	byFlush
	byForce
	byCall
	byOpeningCall
)

// pendingChanges holds the actors whose changes wait to be published.
type pendingChanges struct {
	wheel    [256][]Actor // by due frame
	spare    [][]Actor    // the room of emptied slots, or all would grow as large as the busiest
	limiters []*List      // those with actors in their queues
}

// Changed says that an actor's state has changed, so that the connections that
// hold it are owed an update.
func (g *Graph) Changed(a Actor) error {
	if !g.canWrite(a) {
		return g.writable(a)
	}
	g.change(a.Index)
	return nil
}

// Force sends an actor's state in the next step, whatever its period or
// dormancy, and ahead of other actors.
func (g *Graph) Force(a Actor) error {
	if err := g.writable(a); err != nil {
		return err
	}
	g.publish(a.Index, byForce)
	g.emit(Event{Kind: UpdateForced, Actor: a})
	return nil
}

// The bytes that an actor is taken to cost until [Graph.SetCost] says.
const (
	defaultEnterCost  = 32
	defaultUpdateCost = 8
	maxCost           = 1 << 30
)

// SetCost says how many bytes an actor's enter and its next update take, for
// fitting plans to budgets. They start at 32 and 8.
func (g *Graph) SetCost(a Actor, enter, update int) error {
	if err := g.writable(a); err != nil {
		return err
	}
	if enter < 0 || update < 0 || enter > maxCost || update > maxCost {
		return fmt.Errorf("%v: %w: costs of %d and %d bytes; use 0 to %d", a, ErrInvalid, enter, update, maxCost)
	}
	g.details[a.Index].enterCost, g.actors[a.Index].updateCost = uint32(enter), uint32(update)
	if g.actors[a.Index].publishedAt == g.frame {
		for p := range g.places(a.Index) {
			p.block.maxCost = max(p.block.maxCost, uint32(update))
		}
	}
	return nil
}

// Cost returns the bytes that an actor's enter and its next update are taken to cost.
func (g *Graph) Cost(a Actor) (enter, update int) {
	if !g.Alive(a) {
		return 0, 0
	}
	return int(g.details[a.Index].enterCost), int(g.actors[a.Index].updateCost)
}

// Due reports whether a change made to an actor now could be sent in the next
// step. A server that polls for changes need only poll actors that are due.
func (g *Graph) Due(a Actor) bool {
	if !g.Alive(a) || g.actors[a.Index].is(tornOff) {
		return false
	}
	actor, s := &g.actors[a.Index], g.details[a.Index].schedule
	switch {
	case s != nil && (s.flushed || s.published.at == g.frame), actor.is(tearingOff):
		return true
	case actor.is(sleeping):
		return false
	}
	return !actor.is(delayed) || s.period == 0 || nextFrame(g.frame, s.period, s.phase) == g.frame
}

func (g *Graph) change(index uint32) {
	if !g.actors[index].is(delayed | perConnPeriod) {
		g.markAllDirty(index)
		return
	}
	s := g.details[index].schedule
	if s.since == 0 {
		s.since = g.frame
	}
	s.changedAt, s.wantsTurn = g.frame, true
	g.enqueue(index)
}

func (g *Graph) markDirty(p place, cost uint32) {
	g.changes.touched.add(p.block)
	p.block.dirty |= 1 << (p.slot & 63)
	p.block.maxCost = max(p.block.maxCost, cost)
}

func (g *Graph) markAllDirty(index uint32) {
	g.actors[index].publishedAt = g.frame
	for p := range g.places(index) {
		g.markDirty(p, g.actors[index].updateCost)
	}
}

// scheduleOf returns nil for most actors, without reading their details.
func (g *Graph) scheduleOf(index uint32) *schedule {
	if !g.actors[index].is(scheduled) {
		return nil
	}
	return g.details[index].schedule
}

func (g *Graph) scheduleFor(index uint32) *schedule {
	d := g.ownParticulars(index)
	if d.schedule == nil {
		d.schedule = &schedule{period: 1}
		g.actors[index].set(scheduled, true)
	}
	return d.schedule
}

// publish tells connections of an actor's changes, in the frame being built.
func (g *Graph) publish(index uint32, why cause) {
	s, actor := g.scheduleFor(index), &g.actors[index]
	p := &s.published
	if p.at != g.frame {
		*p = publication{at: g.frame, since: g.frame, changedAt: s.changedAt}
		if actor.publishedAt == g.frame {
			p.changedAt = g.frame
		}
	}
	if s.since != 0 {
		p.since, p.changedAt = min(p.since, s.since), max(p.changedAt, s.changedAt)
	}
	p.cause |= why
	if s.flushed {
		p.cause |= byFlush
	}
	s.since, s.due, s.flushed = 0, 0, false
	g.markAllDirty(index)
	waited := g.frame - p.since
	alike := p.cause == 0 && !actor.is(perConnPeriod) && waited < longestMaskedPeriod
	for place := range g.places(index) {
		if b := place.block; alike {
			b.periodic |= 1 << place.slot
			b.maxWait = max(b.maxWait, uint32(waited))
		} else {
			b.special |= 1 << place.slot
		}
	}
}

// publicationOf describes an actor that was published in this frame.
func (g *Graph) publicationOf(index uint32) publication {
	p := publication{at: g.frame, since: g.frame, changedAt: g.frame}
	if s := g.scheduleOf(index); s != nil && s.published.at == g.frame {
		p = s.published
		if !g.actors[index].is(delayed | perConnPeriod) {
			p.changedAt = g.frame // it may have changed again, without the schedule knowing
		}
	}
	return p
}

// unpublishedSince returns the first frame whose changes to an actor may be unknown
// to a connection that has taken every publication before this frame's.
func (g *Graph) unpublishedSince(index uint32) Frame {
	since := g.frame
	if s := g.scheduleOf(index); s != nil {
		if s.since != 0 {
			since = s.since
		}
		if s.published.at == g.frame {
			since = min(since, s.published.since)
		}
	}
	return since
}
