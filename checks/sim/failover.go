package sim

import (
	"slices"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
)

// When a gateway dies, drains or is cut off for too long, its clients rejoin through another. A session
// goes on through that, so no check is excused, but for what was on its way to all on an actor.

// moves are the oracle's record of a session's changes of gateway.
type moves struct {
	// isSentOn says that it is to dial another once its gateway has ended its link.
	isSentOn bool
	// owesMark says that the server may have forgotten its levels, and that no mark has followed.
	owesMark    bool
	hasRejoined bool
	held        []*call // made to it on actors, and yet to arrive
	judgedAt    uint64  // the last frame that a gateway has sent it
}

func failoverActions() []action {
	return []action{
		{"start a gateway", Failovers, 1, (*run).startGateway},
		{"kill a gateway", Failovers, 1, withGateway((*gateway).kill)},
		{"drain a gateway", Failovers, 1, withGateway((*gateway).drain)},
		{"cut a gateway off past the time-out", Failovers, 1, rarely(withGateway((*gateway).cutOff))},
	}
}

func (r *run) startGateway(*actor, *session) bool {
	if len(r.gateways) >= mostGateways {
		return false
	}
	r.addGateway()
	return true
}

// mayRejoin reports whether a session's client is sure to have what that takes.
func (s *session) mayRejoin() bool {
	return s.seat != nil && s.player.client.Complete() && !s.player.redialled && s.drops < mostDrops
}

// beginToFail has the oracle expect a gateway's clients to leave it. It reports false, and does nothing, unless each
// can rejoin and there is a gateway for that.
func (g *gateway) beginToFail() (stranded []*player, ok bool) {
	for _, p := range g.players {
		if p.session.gateway == g && !p.session.doomed && !p.session.mayRejoin() || p.heir != nil {
			return nil, false
		}
		if p.session.gateway == g && p.client.Connected() {
			stranded = append(stranded, p)
		}
	}
	if !g.takesPlayers() || !slices.ContainsFunc(g.gateways, func(other *gateway) bool { return other != g && other.takesPlayers() }) {
		return nil, false
	}
	for _, s := range g.sessions {
		if s.gateway == g {
			s.drops, s.isSentOn, s.callsOwed, s.commandsOwed = s.drops+1, true, false, false
		}
	}
	g.failedAt = g.server.Frame()
	return stranded, true
}

func (g *gateway) kill() bool {
	stranded, ok := g.beginToFail()
	if !ok {
		return false
	}
	g.log("%v dies", g)
	g.remove()
	for _, p := range stranded {
		if g.flip() {
			p.link.Break()
		} else {
			p.link.Cut()
		}
		p.session.linkless, p.session.redialAt = true, g.now.Add(g.milliseconds(pick(g.dice, 0, 300, 2000)))
	}
	return true
}

func (g *gateway) remove() {
	g.port.Cut = true
	g.gateways = slices.DeleteFunc(slices.Clone(g.gateways), func(other *gateway) bool { return other == g })
}

func (g *gateway) drain() bool {
	_, ok := g.beginToFail()
	if ok {
		g.log("%v drains", g)
		g.core.Drain()
	}
	return ok
}

func (g *gateway) cutOff() bool {
	if !g.mayBreak() {
		return false
	}
	_, ok := g.beginToFail()
	if ok {
		g.log("%v is cut off past the time-out", g)
		g.healsAt, g.port.Cut = g.now.Add(timeout+time.Second+g.milliseconds(1000)), true
	}
	return ok
}

// followGateway has a client that its gateway has sent on dial again.
func (p *player) followGateway() {
	if s := p.session; s.isSentOn && s.awayOnClient && !s.linkless {
		s.linkless, s.redialAt = true, p.now
	}
}

// chooseGateway is for a session that is about to dial again. As behind a load balancer, it may get
// another gateway though its own is well.
func (p *player) chooseGateway() {
	s := p.session
	if next := pickIf(p.dice, p.gateways, (*gateway).takesPlayers); s.isSentOn || next != s.gateway && s.mayRejoin() && p.chance(0.5) {
		p.link.Cut()
		s.gateway, s.seat, s.isSentOn = next, nil, false
		p.log("%v moves to %v", s, s.gateway)
		p.reach("gateway changed")
		s.renewal = renewal{}
	}
	s.owesMark, s.levels.sent = true, s.levels.sent+1
	clear(s.levels.loadedAfter)
}

func (s *session) loseWhatIsOnItsWay() {
	s.renewal = renewal{}
	for _, st := range s.stays {
		if st == nil {
			continue
		}
		st.owesLastState = false
		for i := range st.calls.letters {
			st.calls.letters[i].owed = false
		}
	}
}

// reseat is for the first frame of a session's later seat. Its gateway starts with nothing, and
// the client lets go of what that does not send again.
func (r *run) reseat(s *session) {
	r.reach("connection rejoined")
	r.log("%v has a new seat on %v", s, s.gateway)
	r.recall(s)
	s.loseWhatIsOnItsWay()
	s.hasRejoined, s.admitted, s.framesSuspended, s.wire.credit = true, false, 0, 0
	for _, st := range s.stays {
		if st == nil || len(st.views) == 0 {
			continue
		}
		st.exits = append(st.exits, exit{frame: r.frame - 1, reason: replication.Relevancy})
		if st.actor.spot != nil && !st.actor.usable() {
			st.exits = append(st.exits, exit{frame: r.frame - 1, reason: replication.Destroyed})
		}
		st.reached, st.relevant, st.open, st.kept, st.withheld = false, false, false, false, false
		st.since, st.lateSince, st.status = r.frame, 0, graph.StatusAbsent
	}
}

// hold notes a call on an actor that a session's next gateway may have to make again.
func (r *run) hold(c *call) {
	for _, s := range r.joined {
		if r.has(Failovers) && c.isAddressed() && c.isFor(s) && c.delivery == replication.Reliable {
			s.held = append(s.held, c)
		}
	}
}

// recall has the held calls made again in this frame. Those must arrive that were on their way, or that
// no gateway has had for the session.
func (r *run) recall(s *session) {
	for _, c := range s.held {
		a := c.actor
		if c.frame >= r.frame || !slices.Contains(r.actors, a) || c.target.detachedAt != 0 && c.target.detachedAt < r.frame {
			continue
		}
		again := *c
		wasOwed := slices.ContainsFunc(s.stay(a).calls.letters, func(l letter) bool { return l.serial == c.serial && l.owed })
		again.only, again.group = s, ""
		again.isOptional = !wasOwed && c.frame <= s.judgedAt || a.doomed || c.target.detachedAt != 0
		r.reach("held call made again")
		a.recalled = append(a.recalled, &again)
	}
}
