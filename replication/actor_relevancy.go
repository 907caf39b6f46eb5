package replication

import (
	"errors"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// tune gives f the driver and its handle for the actor, if that is alive.
func (h AnyActor) tune(f func(Tuner, graph.Actor) error) error {
	if err := h.checkActor(); err != nil {
		return err
	}
	return h.server().driver.tune(func(t Tuner) error { return f(t, h.InGraph()) })
}

// tuneFor is tune for a call about an actor on one connection.
func (h AnyActor) tuneFor(c *Conn, f func(Tuner, graph.Actor, graph.Conn) error) error {
	return h.tune(func(t Tuner, a graph.Actor) error {
		if c == nil || c.server != h.server() {
			return h.o.Fault("", errors.New("the connection is nil, or another server's"))
		}
		return f(t, a, c.InGraph())
	})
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
	return h.tuneFor(from, func(t Tuner, a graph.Actor, c graph.Conn) error { return t.SetHidden(a, c, hidden) })
}

// SetHiddenFromGroup is [AnyActor.SetHidden] for all of a group's connections.
func (h AnyActor) SetHiddenFromGroup(group string, hidden bool) error {
	return h.tune(func(t Tuner, a graph.Actor) error { return t.SetHiddenFromGroup(a, group, hidden) })
}

// SetOwnerOnly keeps the actor from every connection but its owner.
func (h AnyActor) SetOwnerOnly(on bool) error {
	return h.tune(func(t Tuner, a graph.Actor) error { return t.SetOwnerOnly(a, on) })
}

// SetLevel keeps the actor from the clients that have not loaded a level. With "",
// it is in none.
func (h AnyActor) SetLevel(level string) error {
	if err := h.checkActor(); err != nil {
		return err
	}
	return h.server().driver.SetLevel(h.InGraph(), level)
}

// SetScope keeps the actor from the connections in other scopes, such as the other
// instances of a dungeon. An actor in scope 0 is in all of them.
func (h AnyActor) SetScope(scope graph.Scope) error {
	return h.tune(func(t Tuner, a graph.Actor) error { return t.SetScope(a, scope) })
}

// SetInGroup makes the actor one of a group's. A group node in the policy then
// sends it to the group's connections, at any distance.
func (h AnyActor) SetInGroup(group string, in bool) error {
	return h.tune(func(t Tuner, a graph.Actor) error { return t.SetInGroup(a, group, in) })
}

// SetDependent makes the actor relevant wherever another is, as a weapon is with
// its bearer. It enters no earlier than that one.
func (h AnyActor) SetDependent(on ActorHandle, dependent bool) error {
	return h.tune(func(t Tuner, a graph.Actor) error {
		parent, err := h.server().inDriver(on)
		if err != nil {
			return err
		}
		return t.SetDependent(a, parent, dependent)
	})
}

// SetOwnerActor has the actor owned by whoever owns another or, with nil, by nobody.
func (h AnyActor) SetOwnerActor(owner ActorHandle) error {
	return h.tune(func(t Tuner, a graph.Actor) error {
		other, err := h.server().inDriver(owner)
		if err != nil {
			return err
		}
		return t.SetOwnerActor(a, other)
	})
}

// SetExtents gives the actor a box of half those sizes, to which distances are measured.
func (h AnyActor) SetExtents(half spatial.Vec3) error {
	return h.tune(func(t Tuner, a graph.Actor) error { return t.SetExtents(a, half) })
}

// Configure overrides its class's settings for this actor, such as [graph.CullDistance].
func (h AnyActor) Configure(settings ...graph.Setting) error {
	return h.tune(func(t Tuner, a graph.Actor) error { return t.Set(a, settings...) })
}

// ConfigureFor is [AnyActor.Configure] for one connection.
func (h AnyActor) ConfigureFor(c *Conn, settings ...graph.Setting) error {
	return h.tuneFor(c, func(t Tuner, a graph.Actor, on graph.Conn) error { return t.SetFor(a, on, settings...) })
}

// SetDormancy puts the actor to sleep, or wakes it. Clients keep a sleeping actor.
func (h AnyActor) SetDormancy(mode graph.Dormancy) error {
	return h.tune(func(t Tuner, a graph.Actor) error { return t.SetDormancy(a, mode) })
}

// SetAsleep says whether a [graph.PartlyDormant] actor sleeps on one connection.
func (h AnyActor) SetAsleep(on *Conn, asleep bool) error {
	return h.tuneFor(on, func(t Tuner, a graph.Actor, c graph.Conn) error { return t.SetAsleep(a, c, asleep) })
}

// Flush sends the changes that a sleeping actor holds back, and lets it sleep on.
func (h AnyActor) Flush() error { return h.tune(Tuner.Flush) }

// Force sends the actor's changes in this frame, whatever its period.
func (h AnyActor) Force() error {
	if err := h.checkActor(); err != nil {
		return err
	}
	return h.server().driver.Force(h.InGraph())
}
