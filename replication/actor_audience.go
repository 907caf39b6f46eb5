package replication

import (
	"errors"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
)

// SetOwner gives an actor to a connection or, with nil, to nobody. The owner
// sees its to=owner fields and may send commands on it. [AnyActor.SetOwnerActor]
// makes chains of owners.
func (h AnyActor) SetOwner(owner *Conn) error {
	if err := h.checkActor(); err != nil {
		return err
	}
	var handle graph.Conn
	if owner != nil {
		if owner.server != h.server() {
			return h.o.Fault("", errors.New("the owner is a connection of another server"))
		}
		handle = owner.InGraph()
	}
	return h.server().driver.SetOwner(h.InGraph(), handle)
}

// Owner returns the connection that owns the actor, through any chain, or nil.
func (h AnyActor) Owner() *Conn {
	if !h.Alive() {
		return nil
	}
	return h.server().ConnOf(graph.Conn(h.o.Root().Audience().Owner))
}

// SetAutonomous gives the actor's owner the [Autonomous] role for it, as it has
// for its pawn.
func (h AnyActor) SetAutonomous(autonomous bool) error {
	if err := h.checkActor(); err != nil {
		return err
	}
	if audience := h.o.Audience(); audience.Autonomous != autonomous {
		audience.Autonomous = autonomous
		h.server().publisher.setAudience(h.o, audience)
	}
	return nil
}

// ShareWith names the one group of the graph whose connections see the actor's
// to=group fields and subobjects. With "", none does. Removing the group ends the
// sharing, so a later group of the same name sees nothing.
func (h AnyActor) ShareWith(group string) error {
	if err := h.checkActor(); err != nil {
		return err
	}
	s := h.server()
	if group != "" {
		if _, err := s.driver.Members(group); err != nil {
			return err
		}
	}
	audience := h.o.Audience()
	audience.Group = group
	s.publisher.setAudience(h.o, audience)
	return nil
}

// SetCondition replaces the condition in a field's tag, for this object alone.
// The condition is written as in a tag, such as "to=owner|group", and "" admits
// everyone. The field may be a nested struct or, for a whole subobject, "".
//
// A connection that gains sight of a field gets its present value. On one that
// loses it, the field resets to its zero value.
func (h AnyActor) SetCondition(field, condition string) error {
	if err := h.check(); err != nil {
		return err
	}
	parsed, err := layout.ParseCondition(condition)
	if err != nil {
		return h.o.Fault(field, err)
	}
	changed, err := h.o.SetCondition(field, parsed)
	if changed {
		h.server().publisher.republish(h.o.Root())
	}
	return err
}

// SetReplicated switches a field, or a nested struct, off or on again for this
// object. While it is off, clients hold its zero value.
func (h AnyActor) SetReplicated(field string, on bool) error {
	if err := h.check(); err != nil {
		return err
	}
	changed, err := h.o.SetReplicated(field, on)
	if changed {
		h.server().publisher.republish(h.o.Root())
	}
	return err
}
