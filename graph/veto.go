package graph

import (
	"fmt"

	"github.com/kelindar/bitmap"
)

// A Scope is one of several instances that share coordinates. An actor in a
// scope is relevant only to connections in it. Scope zero is not an instance:
// its actors can be relevant to anyone.
type Scope uint32

// vetoes are the reasons for which an actor may be kept from a connection,
// whatever the nodes say.
type vetoes struct {
	hiddenFrom bitmap.Bitmap // by connection index
	groupVetoes
	ownerOnly bool
	scope     Scope
	level     *level
}

// A Veto says what keeps an actor from a connection.
type Veto uint8

// The vetoes, in the order in which they are tried.
const (
	NoVeto Veto = iota
	VetoLevel
	VetoScope
	VetoHidden
	VetoGroup
	VetoOwnerOnly
	VetoCarrier // what it rides on is vetoed, other than by a level
)

var vetoNames = [...]string{
	"nothing vetoes it", "its level is not loaded", "it is in another scope",
	"it is hidden from the connection", "it is hidden from one of the connection's groups",
	"it is hidden from all but its owner", "what it rides on is hidden from the connection",
}

func (v Veto) String() string {
	if int(v) >= len(vetoNames) {
		return fmt.Sprintf("veto %d", uint8(v))
	}
	return vetoNames[v]
}

func (g *Graph) veto(index uint32, c *conn) Veto {
	if !g.actors[index].is(vetoable) {
		return NoVeto
	}
	switch x := g.details[index].extras; {
	case x.level != nil && !c.levels.Contains(x.level.id):
		return VetoLevel
	case x.scope != 0 && x.scope != c.scope:
		return VetoScope
	case x.hiddenFrom.Contains(c.handle.Index):
		return VetoHidden
	case x.hidesFrom(c):
		return VetoGroup
	case x.ownerOnly && x.owner != c.handle:
		return VetoOwnerOnly
	case x.carrier != Actor{}:
		return g.veto(x.carrier.Index, c).forRider()
	}
	return NoVeto
}

// forRider returns what a carrier's veto is to its riders.
func (v Veto) forRider() Veto {
	if v == NoVeto || v == VetoLevel {
		return v
	}
	return VetoCarrier
}

// vetoesChanged follows a change in an actor's vetoes.
func (g *Graph) vetoesChanged(a Actor) {
	x := g.details[a.Index].extras
	_, hidden := x.hiddenFrom.Min()
	g.actors[a.Index].set(vetoable, hidden || x.hasGroupVetoes() || x.ownerOnly || x.scope != 0 || x.level != nil || x.carrier != Actor{})
	g.rewriteSlots(a.Index)
	g.alert(a)
	g.alertRiders(a)
}

func setMember(set *bitmap.Bitmap, index uint32, member bool) {
	if member {
		set.Set(index)
	} else {
		set.Remove(index)
	}
}

// SetHidden hides an actor from one connection, or stops hiding it. Like every
// veto, this takes effect in the next step whatever the actor's close frames.
func (g *Graph) SetHidden(a Actor, from Conn, hidden bool) error {
	c, err := g.writablePair(a, from)
	if err != nil {
		return err
	}
	if x := g.extrasFor(a.Index); x.hiddenFrom.Contains(from.Index) != hidden {
		setMember(&x.hiddenFrom, from.Index, hidden)
		g.linkConn(a, c)
		g.vetoesChanged(a)
	}
	return nil
}

// SetOwnerOnly hides an actor from all but the connection that owns it, or stops.
func (g *Graph) SetOwnerOnly(a Actor, ownerOnly bool) error {
	if err := g.editable(a); err != nil {
		return err
	}
	g.extrasFor(a.Index).ownerOnly = ownerOnly
	g.vetoesChanged(a)
	return nil
}

// SetScope moves an actor into a scope.
func (g *Graph) SetScope(a Actor, scope Scope) error {
	if err := g.editable(a); err != nil {
		return err
	}
	if scope != g.Scope(a) {
		g.removeFromIndex(a)
		g.extrasFor(a.Index).scope = scope
		g.addToIndex(a)
		g.vetoesChanged(a)
		g.emit(Event{Kind: Reshaped, Actor: a})
	}
	return nil
}

// Scope returns the scope that an actor is in.
func (g *Graph) Scope(a Actor) Scope {
	if x := g.extrasOf(a); x != nil {
		return x.scope
	}
	return 0
}

// SetConnScope moves a connection into a scope.
func (g *Graph) SetConnScope(on Conn, scope Scope) error {
	c, err := g.writableConn(on)
	if err == nil && c.scope != scope {
		c.scope, c.recheck = scope, true
		c.renewView()
		g.RegatherFor(on)
	}
	return err
}
