package replication

import (
	"cmp"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// SetOwner gives an actor to a connection or, with nil, to nobody. The owner
// sees its to=owner fields and may send commands on it. [AnyActor.SetOwnerActor]
// makes chains of owners.
//
// If the connection has gone, it returns [ErrStale]. An actor that has never had an
// owner then counts as one whose owner has gone, so that strangers do not get it.
func (h AnyActor) SetOwner(owner *Conn) error {
	return h.drive("SetOwner", func(d *driver, a graph.Actor) error {
		if owner == nil {
			return d.SetOwner(a, graph.Conn{})
		}
		if err := h.server().checkConn(owner); err != nil {
			h.loseOwner()
			return err
		}
		return d.SetOwner(a, owner.InGraph())
	})
}

// loseOwner tells the driver that the actor was meant for an owner that is not there.
// A graph then keeps it from strangers, and leaves it any owner that it has.
func (h AnyActor) loseOwner() {
	if h.Alive() && h.server().driver.tuner != nil {
		_ = h.server().driver.tuner.SetOwnerActor(h.InGraph(), graph.Actor{}) // it fails, as no actor has that handle
	}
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
	return h.drive("ShareWith", func(d *driver, _ graph.Actor) error {
		if group != "" {
			if _, err := d.Members(group); err != nil {
				return withGroupHint(err)
			}
		}
		if c := h.possessor(); c != nil {
			c.team.sharedPawn = false // so that this outlasts the possession
		}
		h.shareWith(group)
		return nil
	})
}

func (h AnyActor) shareWith(group string) {
	audience := h.o.Audience()
	audience.Group = group
	h.server().publisher.setAudience(h.o, audience)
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

// ShowTo has a field seen by some connections and by no others, not even the owner, in
// place of its condition. The field is named as for [AnyActor.SetCondition], so "" is a
// whole subobject. Each call replaces the last one's connections, and SetCondition ends it.
// A connection still needs the actor itself to be relevant.
//
// A nil connection is nobody. If one has gone, ShowTo returns [ErrStale], and the
// field is shown to the rest all the same.
func (h AnyActor) ShowTo(field string, conns ...*Conn) error {
	if err := h.check(); err != nil {
		return err
	}
	var refused error
	chosen := make([]store.Handle, 0, len(conns))
	for _, c := range conns {
		if c == nil {
			continue
		}
		if err := h.server().checkConn(c); err != nil {
			refused = cmp.Or(refused, inCall("ShowTo", err))
		} else {
			chosen = append(chosen, store.Handle(c.InGraph()))
		}
	}
	return cmp.Or(h.showTo(field, chosen), refused)
}

func (h AnyActor) showTo(field string, chosen []store.Handle) error {
	changed, err := h.o.ShowTo(field, chosen)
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
