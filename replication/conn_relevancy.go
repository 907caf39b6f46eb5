package replication

import (
	"errors"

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

// SetViewers replaces the connection's viewers. With none, it sees from its pawn.
func (c *Conn) SetViewers(viewers ...Viewer) error {
	converted := make([]graph.Viewer, len(viewers))
	for i, v := range viewers {
		target, err := c.server.inDriver(v.Target)
		if err != nil {
			return err
		}
		converted[i] = graph.Viewer{Target: target, Position: v.Position, Direction: v.Direction}
	}
	return c.server.driver.tune(func(t Tuner) error { return t.SetViewers(c.InGraph(), converted...) })
}

// SetScope moves the connection to a scope: see [AnyActor.SetScope].
func (c *Conn) SetScope(scope graph.Scope) error {
	return c.server.driver.tune(func(t Tuner) error { return t.SetConnScope(c.InGraph(), scope) })
}

// SetBandwidth gives the connection its own bytes a second, or [graph.Unlimited].
// Zero returns it to the policy's.
func (c *Conn) SetBandwidth(bytesPerSecond int) error {
	return c.server.driver.tune(func(t Tuner) error { return t.SetBandwidth(c.InGraph(), bytesPerSecond) })
}

// AddGroup makes a group, unless there is one of that name.
func (s *Server) AddGroup(name string) error {
	return s.driver.tune(func(t Tuner) error { return t.AddGroup(name) })
}

// RemoveGroup takes a group away, and ends what was shared with it. What was hidden
// from it stays hidden.
func (s *Server) RemoveGroup(name string) error {
	return s.driver.tune(func(t Tuner) error { return t.RemoveGroup(name) })
}

// SetMember makes the connection one of a group's, or takes it out.
func (c *Conn) SetMember(group string, member bool) error {
	return c.server.driver.tune(func(t Tuner) error { return t.SetMember(c.InGraph(), group, member) })
}

// JoinTeam makes the connection a member of a group, and has it leave its team
// before. Its pawn, and each later one for as long as it is possessed, is then in
// that group and shared with it: so teammates see its to=group fields, and a group
// node in the policy sends it to them at any distance. With "", it is in no team.
func (c *Conn) JoinTeam(group string) error {
	if group != "" {
		if err := c.SetMember(group, true); err != nil {
			return err
		}
	}
	if before := c.team; before != "" && before != group {
		c.leaveTeamWith(c.pawn)
		_ = c.SetMember(before, false) // the connection is there, and the group is unless it was removed
	}
	c.team = group
	return c.joinTeamWith(c.pawn)
}

// Team returns the group that [Conn.JoinTeam] was last given, or "" once that is removed.
func (c *Conn) Team() string { return c.team }

func (c *Conn) joinTeamWith(pawn AnyActor) error {
	if c.team == "" || !pawn.Alive() {
		return nil
	}
	return errors.Join(pawn.SetInGroup(c.team, true), pawn.ShareWith(c.team))
}

func (c *Conn) leaveTeamWith(pawn AnyActor) {
	if c.team == "" || !pawn.Alive() {
		return
	}
	_ = pawn.SetInGroup(c.team, false) // it can fail only for an actor that is torn off, which is in no group
	if pawn.o.Audience().Group == c.team {
		_ = pawn.ShareWith("") // it is alive
	}
}
