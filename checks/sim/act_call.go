package sim

import (
	"slices"
	"strconv"

	"github.com/repgraph/repgraph/replication"
)

func callActions() []action {
	return []action{
		{"call", Calls | LargeCalls, 4, (*run).call},
		{"call on an actor", Calls | LargeCalls, 16, (*run).callOnActor},
		{"call on a subobject as it comes or goes", Subobjects, 3, (*run).callOnPassingPart},
		{"renew a view", Calls, 2, withSession((*run).renewView)},
		{"command", Commands, 5, withPlayer((*player).command)},
		{"command on an actor", Commands, 5, withPlayer((*player).commandOnActor)},
		{"send a burst of commands", Bursts, 1, rarely(withPlayer((*player).burst))},
		{"use up names", Names, 2, (*run).useUpNames},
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
		if c.isFor(s) && s.kickedAt == 0 {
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
	c, m := r.newCall(r.anyObjectOf(a))
	r.address(c, s)
	return r.sendOnActor(c, m)
}

func (r *run) callOnPassingPart(a *actor, s *session) bool {
	if !r.has(Calls) {
		return false
	}
	if len(a.parts) == 0 || r.flip() {
		r.attachAny(a, s)
	}
	part := a.parts[len(a.parts)-1]
	c, m := r.newCall(part)
	r.address(c, s)
	r.sendOnActor(c, m)
	return r.flip() || r.detach(pick(r.dice, part, a.parts[0]))
}

func (r *run) sendOnActor(c *call, m message) bool {
	a := c.actor
	a.calls = append(a.calls, c)
	r.hold(c)
	return r.did(a, c.target.class.call(c, m), "%v is sent on %v", c, c.target)
}

// welcome makes a reliable call to a session on its new pawn.
func (r *run) welcome(s *session) {
	r.reach("call as a client joins")
	if len(r.joined) == throng && r.frame <= 2 {
		r.reach("throng joined at once")
	}
	c, m := r.newCall(&s.pawn.object)
	c.delivery, c.only = replication.Reliable, s
	r.sendOnActor(c, m)
}

// useUpNames makes calls that reach nobody, with a third of the names that it takes
// for the server to sweep them.
func (r *run) useUpNames(*actor, *session) bool {
	const nobody = "nobody"
	r.must(r.graph.AddGroup(nobody))
	for range 350 {
		r.namesUsed++
		if r.namesUsed%1050 == 0 {
			r.reach("names used past a sweep")
		}
		r.must(r.calls[replication.Reliable].ToGroup(r.server, nobody, message{Sound: strconv.Itoa(r.namesUsed)}))
	}
	return true
}

// burst sends more commands than the server takes at once, but only once a session.
func (p *player) burst() bool {
	if p.client.LastCommand() > 1000 {
		return false
	}
	for range pick(p.dice, 1200, 1200, 5000) {
		p.plainCommand(pick(p.dice, replication.Reliable, replication.Reliable, replication.Unreliable))
	}
	return true
}

// plainCommand sends one with next to no arguments.
func (p *player) plainCommand(delivery replication.Delivery) {
	c, m := p.callOf(nil, delivery, message{})
	p.sent(c, p.commands[delivery].Send(p.client, m))
}

func (p *player) command() bool {
	c, m := p.newCall(nil)
	return p.sent(c, p.commands[c.delivery].Send(p.client, m))
}

func (p *player) commandOnActor() bool {
	o, replica := p.anyTarget()
	if o == nil {
		return false
	}
	c, m := p.newCall(o)
	return p.sent(c, o.class.command(c.delivery, replica, m))
}

// anyTarget mostly picks an actor that the client thinks it owns, or one of its subobjects. It may find none.
func (p *player) anyTarget() (*object, replication.AnyReplica) {
	owned := p.chance(0.8)
	fits := func(st *stay) bool { return st != nil && st.entered && st.replica.Owned() == owned }
	var parts []replication.AnyReplica
	for _, st := range p.session.stays {
		if fits(st) {
			parts = slices.AppendSeq(parts, st.replica.Subobjects())
		}
	}
	if part := pick(p.dice, parts...); part.Present() && p.chance(0.7) {
		return p.objects[part.ID()], part
	}
	st := pickIf(p.dice, p.session.stays, fits)
	if st == nil {
		return nil, replication.AnyReplica{}
	}
	return &st.actor.object, st.replica
}

func (p *player) sent(c *call, err error) bool {
	p.log("%v: it sends %v", p.session, c)
	p.must(err)
	c.number = p.client.LastCommand()
	p.session.commands.post(c, true)
	return true
}
