package sim

import (
	"math"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/replication"
)

// take checks a message that has arrived at a mailbox, and takes it out.
func (r *run) take(b *mailbox, at any, on replication.ID, m message) *call {
	i := slices.IndexFunc(b.letters, func(l letter) bool { return l.serial == m.Serial })
	if i < 0 {
		r.fail(calls, "%v: message %d arrives, which was not meant for it or has arrived before", at, m.Serial)
	}
	c := b.letters[i].call
	r.log("%v: %v arrives", at, c)
	switch first := b.firstOwed(); {
	case c.print != fingerprint(reflect.ValueOf(&m).Elem(), 0), (c.actor == nil) != (on == 0), c.actor != nil && c.target.id != on:
		r.fail(calls, "%v: %v arrives with other arguments, or on another actor", at, c)
	case c.delivery == replication.Reliable && first != nil && first.serial < c.serial:
		r.fail(calls, "%v: %v overtakes %v", at, c, first)
	}
	copy(b.letters[1:], b.letters[:i]) // it is near the front of what may be thousands
	b.letters = b.letters[1:]
	return c
}

func (p *player) onCall(on replication.AnyReplica, m message) {
	defer p.mayPanic()
	if on == (replication.AnyReplica{}) {
		c := p.take(&p.session.calls, p.session, 0, m)
		p.reach(deliveryNames()[c.delivery] + " call arrived")
		p.session.renewal.noteCall(c)
		return
	}
	if known, entered := p.entered[on]; entered && known == nil && on.Parent().ID() != 0 {
		p.entered[on] = p.objects[on.ID()] // it came and went in one packet, and is not just reported gone
	}
	st := p.stayOf(on, "call")
	c := p.take(&st.calls, st, on.ID(), m)
	p.session.held = slices.DeleteFunc(p.session.held, func(held *call) bool { return held.serial == c.serial })
	p.reach(deliveryNames()[c.delivery] + " actor call arrived")
	if c.target.parent != nil {
		p.reach(deliveryNames()[c.delivery] + " subobject call arrived")
	}
}

func (r *run) onCommand(conn *replication.Conn, on replication.ID, m message) {
	s := conn.Data.(*session)
	excuseCommandsUpTo(s, m.Serial)
	c := r.take(&s.commands, s, on, m)
	if c.actor == nil {
		r.reach(deliveryNames()[c.delivery] + " command arrived")
	} else {
		r.reach(deliveryNames()[c.delivery] + " actor command arrived")
	}
	if c.actor != nil && c.actor.owningSession() != s {
		r.fail(calls, "%v runs %v on %v, which it does not own", s, c, c.actor)
	}
	if c.actor != nil && c.target.parent != nil {
		r.reach(deliveryNames()[c.delivery] + " subobject command arrived")
		if c.target.detachedAt != 0 || !c.target.admits(s, traitsOf(s.stay(c.actor))|initial) {
			r.fail(calls, "%v runs %v on %v, which is gone or hidden", s, c, c.target)
		}
	}
	switch first := s.commands.firstOwed(); {
	case s.kickedAt != 0:
		r.fail(calls, "%v runs %v after it was kicked", s, c)
	case c.number <= max(s.everHandled, s.promised):
		r.fail(calls, "%v runs %v, number %d, after %d has run and its pawn has said %d", s, c, c.number, s.everHandled, s.promised)
	case first != nil && first.number < c.number:
		r.fail(calls, "%v: %v overtakes %v", s, c, first)
	}
	s.handled, s.everHandled = c.number, c.number
	for l := &s.commands.letters; len(*l) > 0 && (*l)[0].number < c.number; {
		*l = (*l)[1:] // it never will run
	}
	if c.tag != 0 { // plain ones are too many to take stacks of
		r.mayPanic("a command's handler")
	}
}

// excuseCommands lets off those that the server may rightly have refused.
func excuseCommands(s *session) { excuseCommandsUpTo(s, math.MaxUint32) }

func excuseCommandsUpTo(s *session, serial uint32) {
	for i := 0; i < len(s.commands.letters) && s.commands.letters[i].serial <= serial; i++ {
		if l := &s.commands.letters[i]; l.actor != nil && (s.stay(l.actor).unownedAt >= l.frame || l.actor.dead || l.actor.owningSession() != s || s.mayLack(l.target)) {
			l.owed = false
		}
	}
}

// mayLack reports whether an object is a subobject that is gone, or that may have been hidden.
func (s *session) mayLack(o *object) bool {
	return o.parent != nil && (o.detachedAt != 0 || s.player.has(Conditions))
}

// checkHandled checks that a pawn holds the number of the command just run, or a
// later one's. No command up to that may run afterwards.
func (r *run) checkHandled(s *session) {
	if a := s.pawn; s.handled != 0 && a != nil && a.class == r.pawns && !a.doomed && a.owningSession() == s {
		r.reach("handled command checked")
		s.promised = uint64(a.state.Addr().Interface().(*pawn).Handled)
		if s.promised < s.handled {
			r.fail(calls, "%v has run command %d, and its pawn %v says %d", s, s.handled, a, s.promised)
		}
	}
	s.handled = 0
}

// checkHandledIsKept checks that the game's writes have not cost a pawn that number.
func (r *run) checkHandledIsKept(a *actor) {
	if s := a.owningSession(); a.written && s != nil && s.pawn == a && slices.Contains(r.joined, s) {
		if got := a.state.Addr().Interface().(*pawn).Handled; uint64(got) < s.everHandled {
			r.fail(calls, "%v has run command %d, and its edited pawn %v says %d", s, s.everHandled, a, got)
		}
	}
}
