package sim

import "slices"

func callActions() []action {
	return []action{
		{"call", Calls, 4, (*run).call},
		{"call on an actor", Calls, 16, (*run).callOnActor},
		{"command", Commands, 5, withPlayer((*player).command)},
		{"command on an actor", Commands, 5, withPlayer((*player).commandOnActor)},
	}
}

// address sends a call to one session, to a group or to all.
func (r *run) address(c *call, s *session) {
	switch group := r.anyGroup(); {
	case s != nil && r.chance(0.3):
		c.only = s
	case r.chance(0.3):
		c.group = group.String()
		c.members = slices.DeleteFunc(slices.Clone(r.joined), func(s *session) bool { return s.groups&group == 0 })
	}
}

func (r *run) call(_ *actor, s *session) bool {
	c, m := r.newCall(nil)
	r.address(c, s)
	for _, s := range r.joined {
		if c.isFor(s) {
			r.log("%v: %v is sent", s, c)
			s.calls.post(c, true)
			s.wire.allow(c.tag)
		}
	}
	switch kind := r.calls[c.delivery]; {
	case c.only != nil:
		r.must(kind.To(c.only.conn, m))
	case c.group != "":
		r.must(kind.ToGroup(r.server, c.group, m))
	default:
		r.must(kind.ToAll(r.server, m))
	}
	return true
}

func (r *run) callOnActor(a *actor, s *session) bool {
	c, m := r.newCall(a)
	r.address(c, s)
	a.calls = append(a.calls, c)
	return r.did(a, a.class.call(c, m), "%v is sent", c)
}

func (p *player) command() bool {
	c, m := p.newCall(nil)
	return p.sent(c, p.commands[c.delivery].Send(p.client, m))
}

// commandOnActor mostly picks an actor that the client thinks it owns.
func (p *player) commandOnActor() bool {
	owned := p.chance(0.8)
	st := pickIf(p.dice, p.session.stays, func(st *stay) bool { return st != nil && st.entered && st.replica.Owned() == owned })
	if st == nil {
		return false
	}
	c, m := p.newCall(st.actor)
	return p.sent(c, st.actor.class.command(c.delivery, st.replica, m))
}

func (p *player) sent(c *call, err error) bool {
	p.log("%v: it sends %v", p.session, c)
	p.must(err)
	c.number = p.client.LastCommand()
	p.session.commands.post(c, true)
	return true
}
