package sim

import (
	"slices"

	"github.com/repgraph/repgraph/replication"
)

func (p *player) onEnter(replica replication.AnyReplica) {
	defer p.mayPanic()
	s, o := p.session, p.objects[replica.ID()]
	if _, twice := p.entered[replica]; twice {
		p.fail(lifecycle, "%v enters %v twice", o, s)
	}
	if !replica.Present() && p.has(Placed) && (o == nil || o.actor.spot != nil) {
		p.reach("placed object found gone")
		p.entered[replica] = nil
		return
	}
	if o == nil || o.class.name != replica.Class() {
		p.fail(lifecycle, "%s %d enters %v, but the game made no such object", replica.Class(), replica.ID(), s)
	}
	p.entered[replica] = o
	st := s.stay(o.actor)
	switch {
	case o.parent != nil && !st.entered:
		p.fail(lifecycle, "%v enters %v before its actor", o, s)
	case o.parent != nil:
		p.reach("subobject entered")
		p.checkState(st)
	case st.entered:
		p.fail(lifecycle, "%v has two replicas", st)
	default:
		p.log("%v: it enters", st)
		earliest := st.at
		st.entered, st.replica, st.changedAt = true, replica, [2]uint64{}
		p.checkState(st)
		p.noteHeld(st)
		p.checkParent(st, st.views[earliest].from)
	}
}

// checkParent checks that a dependent or a rider, which the server may have sent in any frame
// since one, has not entered before a parent that was relevant all that time.
func (p *player) checkParent(st *stay, since uint64) {
	a := st.actor
	parents := a.parents
	if a.carrier != nil {
		parents = []*actor{a.carrier}
	}
	if len(parents) != 1 || a.linkedAt > since || p.has(Deferred) || st.session.ended { // its last calls wait for no parent that was lost
		return
	}
	if parent := st.session.stay(parents[0]); parent.relevant && parent.since <= since {
		p.reach("dependent entered")
		if !parent.entered {
			p.fail(lifecycle, "%v enters before %v, on which it depends", st, parent.actor)
		}
	}
}

// stayOf returns the stay that an event is about, which must have begun.
func (p *player) stayOf(replica replication.AnyReplica, event string) *stay {
	known := p.entered[replica]
	if known == nil {
		p.fail(lifecycle, "%v gets a %s for %s %d, which has not entered", p.session, event, replica.Class(), replica.ID())
	}
	return p.session.stay(known.actor)
}

func (p *player) onChange(replica replication.AnyReplica) {
	defer p.mayPanic()
	st := p.stayOf(replica, "change")
	if st.replica.Present() { // or its leave is next
		p.checkState(st)
		p.checkNotEarly(st)
	}
}

func (p *player) onStale(replica replication.AnyReplica) {
	st := p.stayOf(replica, "notice of staleness")
	p.log("%v: it goes stale", st)
	p.reach("copy kept")
	if !slices.ContainsFunc(st.exits[st.nextExit:], func(e exit) bool { return e.kept }) {
		p.fail(lifecycle, "%v goes stale, but was not to be kept", st)
	}
}

func (p *player) onLeave(replica replication.AnyReplica, why replication.Reason) {
	defer p.mayPanic()
	s := p.session
	known, entered := p.entered[replica]
	if !entered {
		p.fail(lifecycle, "%s %d leaves %v without having entered", replica.Class(), replica.ID(), s)
	}
	delete(p.entered, replica)
	p.reach("left for " + why.String())
	p.forgetLinksTo(replica)
	if known == nil {
		p.checkGone(replica, why)
		return
	}
	st := s.stay(known.actor)
	switch {
	case why == replication.Disconnected:
		if !s.doomed && !p.redialled {
			p.fail(soundness, "%v lost its connection: %v", s, p.client.Err())
		}
	case known.parent == nil:
		p.log("%v: it leaves for %v", st, why)
		st.entered = false
		p.checkExit(st, why)
	case !st.entered:
		p.fail(lifecycle, "%v leaves %v after its actor", known, s)
	case why == replication.Destroyed && p.entered[st.replica] != nil && st.replica.Present():
		p.checkState(st)
	}
}

// checkExit checks that a leave was due, for that reason, and came after the calls.
func (p *player) checkExit(st *stay, why replication.Reason) {
	// A client that knows a placed actor to be gone says so, whatever closes it.
	gone := st.actor.spot != nil && !st.actor.usable() && why == replication.Destroyed
	i := slices.IndexFunc(st.exits[st.nextExit:], func(e exit) bool {
		return !e.kept && e.frame >= st.views[st.at].from && (e.reason == why || gone)
	})
	if i < 0 {
		p.fail(lifecycle, "%v leaves for %v, which was not due", st, why)
	}
	e := st.exits[st.nextExit+i]
	st.nextExit += i + 1
	if c := st.calls.firstOwed(); c != nil && c.frame <= e.frame {
		p.fail(calls, "%v leaves before %v has arrived", st, c)
	}
	if why == replication.TornOff {
		shown, last := sightOf(st.replica), &st.views[len(st.views)-1].objects[0]
		for f := range last.prints {
			if !st.allowsValue(len(st.views)-1, last, f, shown[0].prints[f]) {
				p.fail(convergence, "%v is torn off without its last %s", st, last.class.fields[f].name)
			}
		}
		st.owesLastState = false
		if c := p.copies[st.actor.spot]; c != nil && c.replica == st.replica {
			c.replica = replication.AnyReplica{} // it is the game's own
		}
	}
	for st.at < len(st.views) && st.views[st.at].from <= e.frame {
		st.at++
	}
}
