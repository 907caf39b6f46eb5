package sim

import (
	"cmp"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore"
)

// heal stops the faults and the writes, and plays on until all has converged and
// has stayed so for longer than any packet or timer lasts.
func (r *run) heal() {
	const every, limit = 8, 6000 // frames
	r.healing = true
	r.log("the faults and the writes stop")
	for _, p := range r.players {
		r.must(p.link.SetConditions(netcore.Conditions{}))
	}
	if r.has(Unmarked) {
		r.step() // for the last frame's destructions to take effect
		r.writeUnmarked()
	}
	flushed := r.putToSleep()
	start, drained, updates := r.frame, r.now.Add(r.longestTrip+100*time.Millisecond), uint64(0)
	drained = drained.Add(r.timeForTheBusToHeal())
	for calm := 0; calm < 2 || r.now.Before(drained); {
		r.flush(flushed)
		for range every {
			r.step()
		}
		v := r.divergence()
		if sent := r.updatesSent(); v == nil && sent != updates {
			v, updates = r.violation(bounds, "the server goes on sending state, though nothing changes"), sent
		}
		calm++
		if v != nil {
			calm = 0
			if r.frame > start+limit {
				panic(v)
			}
		}
	}
	if r.toldSeen != nil && r.has(Gateways) {
		r.reach("viewers checked through gateways")
		r.checkSeen()
	}
}

func (r *run) updatesSent() uint64 {
	sent := r.server.Stats().Updates
	for _, g := range r.gateways {
		if g.mirror != nil {
			sent += g.mirror.Stats().Updates
		}
	}
	return sent
}

// putToSleep makes some waking actors dormant. What was written before must arrive
// with no flush, so it returns their versions as flushed already.
func (r *run) putToSleep() map[*actor]int {
	flushed := map[*actor]int{}
	for _, a := range r.actors {
		if r.has(Dormancy) && a.usable() && r.graph.Dormancy(a.inGraph) == graph.Awake && r.flip() {
			r.did(a, r.graph.SetDormancy(a.inGraph, graph.Dormant), "it falls asleep")
			flushed[a] = a.version
		}
	}
	return flushed
}

// flush flushes, once for each version, the actors whose changes may wait for that.
func (r *run) flush(flushed map[*actor]int) {
	for _, a := range r.actors {
		if !r.has(Dormancy) || !a.usable() || flushed[a] == a.version {
			continue
		}
		autoFlush := r.rules.classes[a.class].settings.with(a.settings).autoFlush
		if r.graph.Asleep(a.inGraph) && !autoFlush || r.graph.Dormancy(a.inGraph) == graph.PartlyDormant {
			flushed[a] = a.version
			r.must(r.graph.Flush(a.inGraph))
		}
	}
}

// divergence returns one way in which the run has not converged, or nil.
func (r *run) divergence() *Violation {
	for _, a := range r.mishaps.unmarked {
		return r.violation(convergence, "%v was written without Edit, and that is never found", a)
	}
	objects := 0
	for _, a := range r.actors {
		if !a.doomed {
			objects += 1 + len(a.parts)
		}
	}
	if stats := r.server.Stats(); stats.Objects != objects || stats.Malformed > 0 {
		return r.violation(bounds, "the game has %d objects, and the server's counts are %+v", objects, stats)
	}
	for _, s := range r.joined {
		if s.doomed {
			return r.violation(bounds, "the server never lets go of %v", s)
		}
	}
	if v := r.clusterDivergence(); v != nil {
		return v
	}
	for _, p := range r.players {
		if v := cmp.Or(p.divergence(), p.requestDivergence()); v != nil {
			return v
		}
	}
	return nil
}

func (p *player) divergence() *Violation {
	s := p.session
	excuseCommands(s)
	switch {
	case p.heir != nil:
		return p.violation(convergence, "%v never comes back after the restart", s)
	case s.doomed && !p.hung && (p.client.Connected() || len(p.entered) > 0):
		return p.violation(lifecycle, "%v has been disconnected, and still has %d replicas", s, len(p.entered))
	case s.commandsOwed && s.conn == nil && s.commands.firstOwed() != nil:
		return p.violation(calls, "%v quit as it joined, and the server never gets %v", s, s.commands.firstOwed())
	case s.doomed:
		return nil
	case s.isInterrupted():
		return p.violation(convergence, "%v never resumes", s)
	case !s.joined() || !p.client.Complete():
		return p.violation(convergence, "%v never has its first view; its error is %v", s, p.client.Err())
	case !p.client.ViewComplete():
		return p.violation(convergence, "the view of %v is never complete again", s)
	case p.client.Stats().Malformed > 0:
		p.fail(soundness, "%v has counted a malformed packet", s)
	case s.calls.firstOwed() != nil:
		return p.violation(calls, "%v never gets %v", s, s.calls.firstOwed())
	case s.commands.firstOwed() != nil:
		return p.violation(calls, "the server never gets %v from %v", s.commands.firstOwed(), s)
	case s.served().Stats().QueuedBytes > 0 || s.levels.heard != s.levels.sent || len(p.deferred) > 0:
		return p.violation(bounds, "the queues of %v never drain", s)
	}
	for _, level := range p.levels {
		if !s.levels.allowed[level] {
			return p.violation(convergence, "%v never hears that %q is refused", s, level)
		}
	}
	for _, sp := range p.spots {
		if p.copies[sp] != nil {
			if v := p.copyDivergence(sp); v != nil {
				return v
			}
		}
	}
	if v := cmp.Or(p.pawnDivergence(), p.referenceDivergence(), p.inputDivergence(), p.pictureDivergence()); v != nil {
		return v
	}
	for _, st := range s.stays {
		if st != nil {
			if v := p.stayDivergence(st); v != nil {
				return v
			}
		}
	}
	return nil
}

func (p *player) stayDivergence(st *stay) *Violation {
	switch {
	case st.calls.firstOwed() != nil:
		return p.violation(calls, "%v never gets %v", st, st.calls.firstOwed())
	case st.owesLastState && !p.has(Deferred):
		return p.violation(convergence, "%v was torn off, and its last state never arrives", st)
	case st.entered && !st.open && !st.kept:
		return p.violation(convergence, "%v never leaves", st)
	case st.entered && st.kept && !st.replica.Stale():
		return p.violation(convergence, "%v is kept, and never goes stale", st)
	case !st.relevant:
	case st.status == graph.StatusWaiting && st.session.channels >= p.rules.maxChannels:
		p.reach("channel limit met")
	case !st.entered || st.replica.Stale():
		return p.violation(convergence, "%v never enters. %v The link has %+v", st, p.explain(st), st.session.served().Stats())
	default:
		if shown := sightOf(st.replica); !st.agrees(shown, len(st.views)-1) {
			return p.violation(convergence, "%v never gets its last state. %s", st, st.contrast(shown, len(st.views)-1))
		}
		return p.rideDivergence(st)
	}
	return nil
}

// pawnDivergence checks which actor the client takes for its pawn. One that is not
// relevant, or waits for a channel, is as it last was.
func (p *player) pawnDivergence() *Violation {
	s, shown := p.session, p.client.Pawn()
	for _, a := range p.actors {
		st := s.stay(a)
		if !st.relevant || !st.entered || st.status == graph.StatusWaiting {
			continue
		}
		if isPawn := s.pawn == a && a.owningSession() == s; isPawn != (shown == st.replica) {
			return p.violation(convergence, "%v: that it is the pawn is %v, and the client says otherwise", st, isPawn)
		}
	}
	return nil
}
