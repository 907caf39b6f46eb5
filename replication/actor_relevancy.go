package replication

import (
	"errors"
	"fmt"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// drive gives f the driver's handle for the actor, if that is alive. Its error names the call.
func (h AnyActor) drive(call string, f func(*driver, graph.Actor) error) error {
	if err := h.checkActor(); err != nil {
		return inCall(call, err)
	}
	return inCall(call, h.errorOf(f(h.server().driver, h.InGraph())))
}

// tune is drive for a call that needs a [Tuner].
func (h AnyActor) tune(call string, f func(Tuner, graph.Actor) error) error {
	return h.drive(call, func(d *driver, a graph.Actor) error {
		return d.tune(func(t Tuner) error { return f(t, a) })
	})
}

// tuneFor is tune for a call about an actor on one connection.
func (h AnyActor) tuneFor(call string, c *Conn, f func(Tuner, graph.Actor, graph.Conn) error) error {
	return h.tune(call, func(t Tuner, a graph.Actor) error {
		if err := h.server().checkConn(c); err != nil {
			return err
		}
		return f(t, a, c.InGraph())
	})
}

// checkConn is for a connection that a call on an actor names.
func (s *Server) checkConn(c *Conn) error {
	switch {
	case c == nil:
		return errors.New("the connection is nil")
	case c.server != s:
		return errors.New("the connection is another server's")
	case c.hasGone():
		return c.errorOf(ErrStale)
	}
	return nil
}

// inDriver returns the driver's handle for an actor that a call names besides its
// own, or for nil the zero one.
func (s *Server) inDriver(other ActorHandle) (graph.Actor, error) {
	if other == nil {
		return graph.Actor{}, nil
	}
	h := other.object()
	if err := h.checkActor(); err != nil {
		return graph.Actor{}, err
	}
	if h.server() != s {
		return graph.Actor{}, h.o.Fault("", errors.New("it is an actor of another server"))
	}
	return h.InGraph(), nil
}

// SetHidden keeps the actor from one connection, or lets it be seen again. Like
// every veto, it holds whatever nodes have the actor, from the next frame.
func (h AnyActor) SetHidden(from *Conn, hidden bool) error {
	return h.tuneFor("SetHidden", from, func(t Tuner, a graph.Actor, c graph.Conn) error { return t.SetHidden(a, c, hidden) })
}

// SetHiddenFromGroup is [AnyActor.SetHidden] for all of a group's connections.
func (h AnyActor) SetHiddenFromGroup(group string, hidden bool) error {
	return h.tune("SetHiddenFromGroup", func(t Tuner, a graph.Actor) error {
		return withGroupHint(t.SetHiddenFromGroup(a, group, hidden))
	})
}

// SetOwnerOnly keeps the actor from every connection but its owner.
func (h AnyActor) SetOwnerOnly(on bool) error {
	return h.tune("SetOwnerOnly", func(t Tuner, a graph.Actor) error { return t.SetOwnerOnly(a, on) })
}

// SetLevel keeps the actor from the clients that have not loaded a level. With "",
// it is in none.
func (h AnyActor) SetLevel(level string) error {
	return h.drive("SetLevel", func(d *driver, a graph.Actor) error { return d.SetLevel(a, level) })
}

// SetScope keeps the actor from the connections in other scopes, such as the other
// instances of a dungeon. An actor in scope 0 is in all of them.
func (h AnyActor) SetScope(scope graph.Scope) error {
	return h.tune("SetScope", func(t Tuner, a graph.Actor) error { return t.SetScope(a, scope) })
}

// SetInGroup makes the actor one of a group's. A group node in the policy then
// sends it to the group's connections, at any distance.
func (h AnyActor) SetInGroup(group string, in bool) error {
	return h.tune("SetInGroup", func(t Tuner, a graph.Actor) error {
		if err := t.SetInGroup(a, group, in); err != nil {
			return withGroupHint(err)
		}
		if c := h.possessor(); c != nil && c.team.group == group {
			c.team.addedPawn = false // so that this outlasts the possession
		}
		return nil
	})
}

// SetDependent makes the actor relevant wherever another is, as a weapon is with
// its bearer. It enters no earlier than that one.
func (h AnyActor) SetDependent(on ActorHandle, dependent bool) error {
	return h.tune("SetDependent", func(t Tuner, a graph.Actor) error {
		if on == nil {
			return errors.New("the actor to depend on is nil")
		}
		parent, err := h.server().inDriver(on)
		if err != nil {
			return err
		}
		return t.SetDependent(a, parent, dependent)
	})
}

// SetOwnerActor has the actor owned by whoever owns another or, with nil, by nobody.
// An owner that is destroyed is treated as [AnyActor.SetOwner] treats one that has gone.
func (h AnyActor) SetOwnerActor(owner ActorHandle) error {
	return h.tune("SetOwnerActor", func(t Tuner, a graph.Actor) error {
		if owner == nil {
			return h.server().driver.SetOwner(a, graph.Conn{})
		}
		other, err := h.server().inDriver(owner)
		if err != nil {
			h.loseOwner()
			return fmt.Errorf("the owner: %w", err)
		}
		return t.SetOwnerActor(a, other)
	})
}

// SetExtents gives the actor a box of half those sizes, to which distances are measured.
func (h AnyActor) SetExtents(half spatial.Vec3) error {
	return h.tune("SetExtents", func(t Tuner, a graph.Actor) error { return t.SetExtents(a, half) })
}

// Configure overrides its class's settings for this actor, such as [graph.CullDistance].
func (h AnyActor) Configure(settings ...graph.Setting) error {
	return h.tune("Configure", func(t Tuner, a graph.Actor) error { return t.Set(a, settings...) })
}

// Settings returns the actor's settings, before any that [AnyActor.ConfigureFor] gave.
// They are zero through a stale handle, or with a [Driver] that is no [Tuner].
func (h AnyActor) Settings() graph.Settings {
	if !h.Alive() || h.server().driver.tuner == nil {
		return graph.Settings{}
	}
	return h.server().driver.tuner.Settings(h.InGraph())
}

// ConfigureFor is [AnyActor.Configure] for one connection.
func (h AnyActor) ConfigureFor(c *Conn, settings ...graph.Setting) error {
	return h.tuneFor("ConfigureFor", c, func(t Tuner, a graph.Actor, on graph.Conn) error { return t.SetFor(a, on, settings...) })
}

// SetDormancy puts the actor to sleep, or wakes it. Clients keep a sleeping actor.
func (h AnyActor) SetDormancy(mode graph.Dormancy) error {
	return h.tune("SetDormancy", func(t Tuner, a graph.Actor) error { return t.SetDormancy(a, mode) })
}

// SetAsleep says whether a [graph.PartlyDormant] actor sleeps on one connection.
func (h AnyActor) SetAsleep(on *Conn, asleep bool) error {
	return h.tuneFor("SetAsleep", on, func(t Tuner, a graph.Actor, c graph.Conn) error { return t.SetAsleep(a, c, asleep) })
}

// Flush sends the changes that a sleeping actor holds back, and lets it sleep on.
func (h AnyActor) Flush() error { return h.tune("Flush", Tuner.Flush) }

// Force sends the actor's changes in this frame, whatever its period.
func (h AnyActor) Force() error {
	return h.drive("Force", (*driver).Force)
}
