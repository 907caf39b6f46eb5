package sim

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
)

// A restart is a save, the end of the server with no word to its clients, and a new server that
// restores. The oracle keeps all that it knew, so every check goes on to test what came back.
// Each client returns under its identity, in a session that is the heir of its last.

// betweenFrames ends a spread save that is due, and may restart the server.
func (r *run) betweenFrames() {
	const mostRestarts = 3
	if r.spreadSave != nil && r.frame >= r.spreadSave.until {
		r.finishSave()
	}
	if r.has(Restarts) && r.restarts < mostRestarts && r.mayRestart() && r.chance(0.02) {
		r.restart()
	}
}

// mayRestart is false while a gateway's answer to a client of the last server could be on its way.
func (r *run) mayRestart() bool {
	return !r.has(Gateways) || !slices.ContainsFunc(r.players, func(p *player) bool { return p.triesResume })
}

func (r *run) restart() {
	r.finishSave()
	r.log("the server restarts from a save")
	r.reach("server restarted")
	file := r.saveOf(r.server, replication.SaveConfig{})
	r.restarts++
	r.remembered = recollection{}
	r.network, r.filters, r.toldSeen, r.mishaps.tasks = memory.NewNetwork(r.Uint64()), nil, nil, 0
	r.remembered = recollection{} // a history is one server's
	r.openServer()
	r.restoreWorld(r.server, file, 1<<(20+10*r.restarts)) // left to itself, it would skip a random number of IDs
	r.rebind()
	if r.has(Gateways) {
		r.restartBehindGateways()
	}

	known := r.known()
	r.joined, r.absent, r.disturbedAt = nil, nil, r.frame
	for _, p := range r.players {
		if last := cmp.Or(p.heir, p.session); !last.doomed {
			p.bequeath(last)
		}
		p.loseServer()
	}
	for _, s := range known {
		if s.heir == nil {
			r.server.ForgetAbsentee(strconv.Itoa(s.identity))
			r.setPawn(s, nil)
		}
	}
	for _, s := range r.sessions {
		if !slices.Contains(r.absent, s) {
			s.doomed, s.ended, s.farewell, s.awayOnServer = true, true, farewell{}, false
		}
	}
}

// known returns the sessions that the server keeps anything for.
func (r *run) known() []*session { return slices.Concat(r.joined, r.absent) }

// rebind gives the oracle's objects their handles in the new server.
func (r *run) rebind() {
	for _, a := range r.actors {
		a.inGraph, a.formerRules = graph.Actor{}, nil
	}
	r.actors, r.focus = r.living(), nil
	clear(r.byHandle)
	for _, a := range r.actors {
		for _, o := range a.objects() {
			o.handle, _ = r.server.Actor(o.id)
			o.state = o.class.edit(o.handle)
		}
		a.inGraph, a.disturbedAt = a.handle.InGraph(), r.frame
		r.byHandle[a.inGraph] = a
	}
}

// bequeath gives a new session all that a save holds of the player's last.
func (p *player) bequeath(last *session) {
	heir := p.newSession()
	heir.identity, heir.groups, heir.scope, heir.bandwidth = last.identity, last.groups, last.scope, last.bandwidth
	if last.pawn != nil && !last.pawn.doomed {
		heir.pawn = last.pawn
	}
	p.setViewers(heir, nil)
	if last.explicitViewers {
		p.setViewers(heir, last.viewers)
	}
	for _, a := range p.actors {
		from, to := last.stay(a), heir.stay(a)
		to.hidden, to.hiddenAsMemberOf, to.settings = from.hidden, from.hiddenAsMemberOf, from.settings
		for _, o := range a.objects() {
			o.passChosen(last, heir)
		}
		if a.owner == last {
			a.owner = heir
		}
		if a.possessor == last {
			a.possessor = heir
		}
	}
	last.heir, p.heir, p.returnAt = heir, heir, p.now.Add(p.milliseconds(pick(p.dice, 0, 1000)))
	p.absent = append(p.absent, heir)
}

// loseServer ends the client's link.
func (p *player) loseServer() {
	p.link.Break()
	p.session.linkless, p.triesResume = false, false
}

// comeBack dials the new server when that is due. A client that can resume tries that first.
func (p *player) comeBack() {
	switch {
	case p.heir == nil || p.now.Before(p.returnAt) || p.redialled || p.triesResume || !p.mayDial():
	case p.has(Drops|Gateways) && p.client.Connected():
		p.triesResume = true
		p.connect(p.heir)
	default:
		p.dial()
	}
}

// startAfresh follows the end of a client's connection. If the new server has refused to resume
// that, the client joins over the same link.
func (p *player) startAfresh() {
	if p.triesResume {
		p.reach("resume refused after a restart")
		p.session, p.heir, p.triesResume, p.redialled = p.heir, nil, false, true
	}
}

// checkReturn is for a session that joins. It reports whether that has a pawn from before a restart.
func (r *run) checkReturn(s *session) (hasPawn bool) {
	r.absent = slices.DeleteFunc(r.absent, func(other *session) bool { return other == s })
	var want replication.ID
	if s.pawn != nil && !s.pawn.doomed {
		want = s.pawn.id
		r.reach("pawn found after a restart")
	}
	if pawn := s.conn.Pawn(); pawn.Alive() != (want != 0) || pawn.Alive() && pawn.ID() != want {
		r.fail(lifecycle, "%v joins with pawn %d, and should have %d", s, pawn.ID(), want)
	}
	return want != 0
}
