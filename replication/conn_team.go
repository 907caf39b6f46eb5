package replication

import "github.com/repgraph/repgraph/graph"

// A team is a connection's group, with what that has given its pawn. Only what it
// gave is taken back: what the game has set itself, before or since, stays.
type team struct {
	group        string
	addedPawn    bool      // to the group
	sharedPawn   bool      // with the group
	sharedBefore *groupRef // the group that the game had shared the pawn with
}

// JoinTeam makes the connection a member of a group, and has it leave its team
// before. Its pawn, and each later one for as long as it is possessed, is then in
// that group and shared with it: so teammates see its to=group fields, and a group
// node in the policy sends it to them at any distance. Afterwards a pawn has what
// [AnyActor.SetInGroup] and [AnyActor.ShareWith] gave it. With "", it is in no team.
func (c *Conn) JoinTeam(group string) error {
	return c.tune("JoinTeam", func(t Tuner) error {
		if group != "" {
			if err := t.SetMember(c.InGraph(), group, true); err != nil {
				return withGroupHint(err)
			}
		}
		before := c.team.group
		c.leaveTeamWithPawn()
		c.team.group = group
		if before != "" && before != group {
			_ = t.SetMember(c.InGraph(), before, false) // both are there
		}
		return c.joinTeamWithPawn()
	})
}

// Team returns the group that [Conn.JoinTeam] was last given, or "" once that is removed.
func (c *Conn) Team() string { return c.team.group }

func (c *Conn) joinTeamWithPawn() error {
	t, pawn, tuner := &c.team, c.pawn, c.server.driver.tuner
	if t.group == "" || !pawn.Alive() {
		return nil
	}
	if !tuner.IsInGroup(pawn.InGraph(), t.group) {
		if err := tuner.SetInGroup(pawn.InGraph(), t.group, true); err != nil {
			return err
		}
		t.addedPawn = true
	}
	if before := pawn.o.Audience().Group; before != t.group {
		t.sharedPawn, t.sharedBefore = true, c.server.roster.groupRefs.to(before)
		pawn.shareWith(t.group)
	}
	return nil
}

func (c *Conn) leaveTeamWithPawn() {
	t, pawn := c.team, c.pawn
	c.team = team{group: t.group}
	if !pawn.Alive() {
		return
	}
	if t.addedPawn {
		_ = c.server.driver.tuner.SetInGroup(pawn.InGraph(), t.group, false) // it fails if the group was removed
	}
	if t.sharedPawn {
		pawn.shareWith(t.sharedBefore.name)
	}
}

// followGroup is for a change in the connection's groups.
func (c *Conn) followGroup(e graph.Event) {
	if c.team.group == e.Group && !c.server.driver.IsMember(c.InGraph(), e.Group) {
		c.leaveTeamWithPawn()
		c.team.group = ""
	}
}

// A groupRef has a group's name until that group is removed, and then "". So a later
// group of the same name is never taken for it.
type groupRef struct{ name string }

type groupRefs map[string]*groupRef

func (refs groupRefs) to(group string) *groupRef {
	if refs[group] == nil {
		refs[group] = &groupRef{group}
	}
	return refs[group]
}

func (refs groupRefs) remove(group string) {
	if ref := refs[group]; ref != nil {
		ref.name = ""
		delete(refs, group)
	}
}
