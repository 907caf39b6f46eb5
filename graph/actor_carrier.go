package graph

import (
	"fmt"
	"iter"
	"slices"

	"github.com/repgraph/repgraph/spatial"
)

// A rider is a dependent of its carrier that no list can bring without the carrier:
// channel_rider.go has that rule. It keeps its route, and its position is in the world.

// MaxCarriers is how many carriers can be under one rider.
const MaxCarriers = 32

// carriage is an actor's part in riding.
type carriage struct {
	carrier Actor
	riders  []Actor
	seat    int // its place among its carrier's riders
}

// carriageNews is what has happened since the last step that bears on riders.
type carriageNews struct {
	pawnsChanged bool // what some pawn rides on may differ
	filterFound  bool // a node has used a filter for the first time
}

// SetCarrier has an actor ride on another or, with the zero Actor, get off. A rider is
// relevant only where its carrier is, and enters no earlier. There it is relevant at any
// distance, unless it is vetoed, or its route has a [Filter] and does not bring it.
//
// A connection gets all that its pawn rides on, as it gets the pawn. When a carrier is
// destroyed or torn off, its riders get off. Use [Graph.Carry] to keep a rider's position.
func (g *Graph) SetCarrier(a, carrier Actor) error {
	if err := g.editable(a); err != nil {
		return err
	}
	if carrier == g.Carrier(a) {
		return nil
	}
	if carrier != (Actor{}) {
		if err := g.checkCarrier(a, carrier); err != nil {
			return err
		}
	}
	g.unseat(a)
	if carrier != (Actor{}) {
		g.seat(a, carrier)
	}
	g.carrierChanged(a)
	return nil
}

func (g *Graph) checkCarrier(a, carrier Actor) error {
	if err := g.writable(carrier); err != nil {
		return err
	}
	var cause error
	switch {
	case g.actors[carrier.Index].is(tearingOff | tornOff):
		cause = fmt.Errorf("%w: the carrier is torn off", ErrInvalid)
	case g.wouldDependOnItself(a, carrier):
		cause = fmt.Errorf("%w of riders and dependents", ErrCycle)
	case 1+g.carriersUnder(carrier)+g.tiersOn(a) > MaxCarriers:
		cause = fmt.Errorf("%w: a rider can have at most %d carriers under it", ErrInvalid, MaxCarriers)
	default:
		return nil
	}
	return &handleError{fmt.Sprintf("%v cannot ride on %v", a, carrier), cause}
}

func (g *Graph) carriersUnder(a Actor) (n int) {
	for range g.carriers(a) {
		n++
	}
	return n
}

// tiersOn returns the length of the longest chain of riders on an actor.
func (g *Graph) tiersOn(a Actor) (n int) {
	for _, rider := range g.ridersOf(a) {
		n = max(n, 1+g.tiersOn(rider))
	}
	return n
}

// Carrier returns what an actor rides on, or the zero Actor.
func (g *Graph) Carrier(a Actor) Actor {
	if x := g.extrasOf(a); x != nil {
		return x.carrier
	}
	return Actor{}
}

// Riders returns the actors that ride directly on one, in no order.
func (g *Graph) Riders(a Actor) []Actor { return slices.Clone(g.ridersOf(a)) }

// carriers yields what an actor rides on, what that rides on, and so on.
func (g *Graph) carriers(a Actor) iter.Seq[Actor] {
	return func(yield func(Actor) bool) {
		for carrier := g.Carrier(a); carrier != (Actor{}); carrier = g.Carrier(carrier) {
			if !yield(carrier) {
				return
			}
		}
	}
}

func (g *Graph) ridersOf(a Actor) []Actor {
	if x := g.extrasOf(a); x != nil {
		return x.riders
	}
	return nil
}

// Carry is [Graph.Move] for a rider that its carrier has moved. That is no change,
// so no connection is owed an update.
func (g *Graph) Carry(a Actor, to spatial.Vec3) error {
	return g.reposition(a, to)
}

func (g *Graph) seat(a, carrier Actor) {
	g.catchUp(carrier.Index)
	x, cx := g.extrasFor(a.Index), g.extrasFor(carrier.Index)
	x.carrier, x.seat = carrier, len(cx.riders)
	cx.riders = append(cx.riders, a)
	g.actors[a.Index].set(riding, true)
	g.dependentsFor(carrier).Add(a)
}

func (g *Graph) unseat(a Actor) {
	if !g.actors[a.Index].is(riding) {
		return
	}
	x := g.details[a.Index].extras
	cx := g.details[x.carrier.Index].extras
	last := len(cx.riders) - 1
	g.details[cx.riders[last].Index].extras.seat = x.seat
	cx.riders[x.seat] = cx.riders[last]
	cx.riders = cx.riders[:last]
	if !slices.Contains(x.parents, x.carrier) {
		cx.dependents.Remove(a)
	}
	x.carrier = Actor{}
	g.actors[a.Index].set(riding, false)
	g.carriage.pawnsChanged = true
}

func (g *Graph) carrierChanged(a Actor) {
	g.carriage.pawnsChanged = true
	g.vetoesChanged(a)
	g.emit(Event{Kind: CarrierChanged, Actor: a})
}

// dropRiders has the riders get off a carrier that is being destroyed or torn off.
func (g *Graph) dropRiders(carrier Actor) {
	for riders := g.ridersOf(carrier); len(riders) > 0; riders = g.ridersOf(carrier) {
		rider := riders[len(riders)-1]
		g.beforeFactsChange(rider)
		g.unseat(rider)
		g.carrierChanged(rider)
	}
}

// alertRiders alerts all that ride on an actor, since its vetoes are theirs too.
func (g *Graph) alertRiders(carrier Actor) {
	for _, rider := range g.ridersOf(carrier) {
		g.alert(rider)
		g.alertRiders(rider)
	}
}

// listPawnsCarriers keeps what each connection's pawn rides on in a list for that connection.
func (g *Graph) listPawnsCarriers() {
	if !g.carriage.pawnsChanged {
		return
	}
	g.carriage.pawnsChanged = false
	for _, c := range g.conns {
		if c != nil && (c.underfoot != nil || g.Carrier(c.pawn) != Actor{}) {
			g.listCarriersFor(c)
		}
	}
}

func (g *Graph) listCarriersFor(c *conn) {
	if c.underfoot == nil {
		c.underfoot = g.NewList(ListConfig{})
		g.RegatherFor(c.handle)
	}
	carriers := slices.AppendSeq(make([]Actor, 0, MaxCarriers), g.carriers(c.pawn))
	for a := range c.underfoot.All() {
		if !slices.Contains(carriers, a) {
			c.underfoot.Remove(a)
		}
	}
	for _, a := range carriers {
		c.underfoot.Add(a)
	}
}

// noteFilter is told, on the goroutine that steps the graph, that a node has used a filter.
func (g *Graph) noteFilter(node *entry) {
	if !node.filters {
		node.filters, g.carriage.filterFound = true, true
	}
}

// reviewFilteredRiders has every rider judged afresh if a node has turned out to filter.
func (g *Graph) reviewFilteredRiders() {
	if !g.carriage.filterFound {
		return
	}
	g.carriage.filterFound = false
	for i := range g.actors {
		if g.actors[i].is(riding) {
			g.rewriteSlots(uint32(i))
		}
	}
}
