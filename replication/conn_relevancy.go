package replication

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// A Viewer is a point from which a connection sees the world.
type Viewer struct {
	_ struct{}

	// Target, if set, is the actor that the viewer follows. When that is destroyed,
	// the viewer stays where it was.
	Target ActorHandle
	// Position is where the viewer is, or its offset from Target.
	Position spatial.Vec3
	// Direction is where it looks, at any length. Zero means all around.
	Direction spatial.Vec3
}

// tune gives f the driver, if the connection has not gone. Its error names the call.
func (c *Conn) tune(call string, f func(Tuner) error) error {
	if c.hasGone() {
		return inCall(call, c.errorOf(ErrStale))
	}
	return inCall(call, c.errorOf(c.server.driver.tune(f)))
}

// SetViewers replaces the connection's viewers. With none, it sees from its pawn.
func (c *Conn) SetViewers(viewers ...Viewer) error {
	converted := make([]graph.Viewer, len(viewers))
	for i, v := range viewers {
		target, err := c.server.inDriver(v.Target)
		if err != nil {
			return inCall("SetViewers", err)
		}
		converted[i] = graph.Viewer{Target: target, Position: v.Position, Direction: v.Direction}
	}
	return c.tune("SetViewers", func(t Tuner) error { return t.SetViewers(c.InGraph(), converted...) })
}

// SetScope moves the connection to a scope: see [AnyActor.SetScope].
func (c *Conn) SetScope(scope graph.Scope) error {
	return c.tune("SetScope", func(t Tuner) error { return t.SetConnScope(c.InGraph(), scope) })
}

// SetBandwidth gives the connection its own bytes a second, or [graph.Unlimited].
// Zero returns it to the policy's.
func (c *Conn) SetBandwidth(bytesPerSecond int) error {
	return c.tune("SetBandwidth", func(t Tuner) error { return t.SetBandwidth(c.InGraph(), bytesPerSecond) })
}

// AddGroup makes a group, unless there is one of that name.
func (s *Server) AddGroup(name string) error {
	return inCall("AddGroup", s.driver.tune(func(t Tuner) error { return t.AddGroup(name) }))
}

// RemoveGroup takes a group away, and ends what was shared with it. What was hidden
// from it stays hidden.
func (s *Server) RemoveGroup(name string) error {
	return inCall("RemoveGroup", s.driver.tune(func(t Tuner) error { return t.RemoveGroup(name) }))
}

// SetMember makes the connection one of a group's, or takes it out.
func (c *Conn) SetMember(group string, member bool) error {
	return c.tune("SetMember", func(t Tuner) error { return withGroupHint(t.SetMember(c.InGraph(), group, member)) })
}
