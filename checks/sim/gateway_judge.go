package sim

import (
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
)

// A client behind a gateway is judged as any other, as its gateway sends each frame and by that
// frame's moment. The oracle takes the word of the gateway's graph where it would take the server's.
// It allows one thing more: an actor may become relevant late, while its gateway asks for it.

// mirrorFrames is how late that can be on a bus without faults.
const mirrorFrames = 2

// A seat is a session's connection on its gateway.
type seat struct {
	gateway  *gateway
	session  *session
	graph    *graph.Graph
	conn     *replication.Conn
	admitted bool
	isMet    bool   // a frame has been judged since it joined
	leftIn   uint64 // the gateway's frame, if it has left

	// These are what its gateway last had to mirror for it, and when that last changed by much.
	eyes      []point
	groups    groupSet
	scope     graph.Scope
	changedAt uint64
}

// planner returns the graph that plans for a session, and what that calls it.
func (r *run) planner(s *session) (*graph.Graph, graph.Conn) {
	if s.seat != nil {
		return s.seat.graph, s.seat.conn.InGraph()
	}
	return r.graph, s.conn.InGraph()
}

// isPlanned reports whether that graph still has the session.
func (s *session) isPlanned() bool {
	if s.gateway != nil {
		return s.seat != nil && s.seat.leftIn == 0
	}
	return s.joined()
}

// served returns the connection that sends the session its packets.
func (s *session) served() *replication.Conn {
	if s.seat != nil {
		return s.seat.conn
	}
	return s.conn
}

// handleOf returns what the gateway's graph calls an actor, or zero.
func (g *gateway) handleOf(a *actor) graph.Actor {
	mirrored, _ := g.mirror.Actor(a.id)
	return mirrored.InGraph()
}

func (g *gateway) afterFrame(s *replication.Server) {
	g.stopIfFailed()
	frame := s.Frame() - 1
	g.played = g.momentOf(frame)
	g.played.visit(func() {
		for _, a := range g.actors {
			if handle := g.handleOf(a); handle != (graph.Actor{}) {
				g.mirrored[handle] = a
			}
		}
		g.followOwnReload()
		for _, st := range g.seats {
			st.meet()
		}
		g.admitSeats()
		for _, st := range g.seats {
			if st.session.seat == st { // or its client listens to another
				g.judgeSeat(st, frame)
			}
		}
		g.seats = slices.DeleteFunc(g.seats, func(st *seat) bool { return st.leftIn != 0 })
		g.checkWires()
	})
}

// meet makes a new seat its session's, unless the client has gone elsewhere.
func (st *seat) meet() {
	s := st.session
	if !st.isMet && s.gateway == st.gateway {
		if s.wasSeated {
			st.gateway.reseat(s)
		}
		s.seat, s.wasSeated = st, true
	}
	st.isMet = true
}

// admitSeats is [run.admit] for one gateway.
func (g *gateway) admitSeats() {
	room := g.rules.joinsPerFrame
	for _, st := range g.seats {
		if !st.admitted && room > 0 {
			st.admitted = true
			room--
		}
		if st.session.seat == st {
			st.session.admitted = st.admitted
		}
	}
}

func (g *gateway) judgeSeat(st *seat, frame uint64) {
	s := st.session
	g.look(s)
	st.noteView()
	s.judgedAt = g.frame
	switch {
	case st.leftIn == 0:
		g.readStatuses(s)
		g.judge(s)
	case st.leftIn > frame || s.kickedAt == g.frame && st.leftIn == frame:
		g.judgeLastFrame(s)
	}
}

func (g *gateway) checkWires() {
	for _, s := range g.sessions {
		if s.gateway == g {
			g.checkWire(s)
		}
	}
}

// followOwnReload has the oracle go by the former rules for the actors that the gateway does.
func (g *gateway) followOwnReload() {
	if g.rulesInForce != g.rules {
		g.rulesInForce, g.rulesBefore = g.rules, g.rulesInForce
	}
	g.reloads = false
	for _, a := range g.actors {
		a.formerRules = nil
		if g.mirror.Graph().Outdated(g.handleOf(a)) {
			g.reach("actor outdated on a gateway")
			a.formerRules, g.reloads = g.rulesBefore.classes[a.class], true
			g.swappedAt = max(g.swappedAt, g.frame+1)
		}
	}
}

// isReloading reports whether the gateway has yet to finish with the game's latest policy.
func (g *gateway) isReloading() bool {
	return g.reloads || g.rulesInForce != g.rules && g.takesPlayers()
}

func (st *seat) noteView() {
	s := st.session
	var eyes []point
	for _, v := range s.viewers {
		eyes = append(eyes, v.at)
	}
	isNear := func(p, q point) bool { return within(p, point{}, q, -1, 0.75) }
	if st.changedAt == 0 || st.groups != s.groups || st.scope != s.scope || !slices.EqualFunc(eyes, st.eyes, isNear) || st.gateway.played.reloads {
		st.changedAt = st.gateway.frame
	}
	st.eyes, st.groups, st.scope = eyes, s.groups, s.scope
}

// checkLag checks that a gateway on a bus without faults has played the frame that was just sent.
func (g *gateway) checkLag() {
	const far = 12 // frames
	lag := g.server.Frame() - 1 - g.played.frame
	if lag > far {
		g.reach("gateway far behind")
		g.stalledAt = g.frame
	}
	if lag > 0 && !g.has(busFaults) && g.takesPlayers() {
		g.fail(bounds, "%v is %d frames behind, on a bus without faults", g, lag)
	}
}

// allowForMirror takes the graph's word that an actor is late, as far as the promises allow that.
func (r *run) allowForMirror(st *stay) {
	a, s, g := st.actor, st.session, st.session.seat.gateway
	lateSince := st.lateSince
	st.lateSince, st.unsure = 0, false
	hasStalled := g.stalledAt != 0 && r.frame < g.stalledAt+2*uint64(r.rules.tickRate)
	// It may have come by a feed that it was only lingering in.
	hasStalled = hasStalled || r.has(busFaults) && r.frame < st.since+uint64(r.rules.tickRate)
	if hasStalled && s.isPlanned() && st.open && st.status == graph.StatusAbsent && !a.doomed && g.handleOf(a) == (graph.Actor{}) {
		r.reach("actor let go after a stall") // it has left one feed before the next has come
		r.exit(st, replication.Relevancy, false)
	}
	isMoving := r.has(busFaults) || r.frame <= s.seat.changedAt+mirrorFrames
	mayAwaitParent := isMoving && len(a.parents) > 0 // which is now all that brings it
	if !st.reached || st.relevant && !hasStalled && !mayAwaitParent {
		return
	}
	switch {
	case a.doomed || a.tearing || !s.isPlanned() || !s.admitted && st.status == graph.StatusAbsent:
		st.unsure = isMoving // the graph has no word on it
		if a.doomed && !s.admitted && len(a.calls) > 0 {
			st.status = graph.StatusOpen // as it may be for those, under a handle that lasted only for this frame
		}
		return
	case st.status == graph.StatusOpen || st.status == graph.StatusWaiting:
		return
	}
	r.reach("actor mirrored late")
	r.log("%v: its gateway is late with it", st)
	st.reached, st.lateSince = false, lateSince
	if lateSince == 0 || g.played.reloads {
		st.lateSince = r.frame
	}
	if r.frame >= st.lateSince+mirrorFrames && !r.has(busFaults) {
		r.fail(scheduling, "%v should have been relevant since frame %d. %v", st, st.lateSince, r.explain(st))
	}
	for _, c := range slices.Concat(a.recalled, a.calls) {
		if c.isFor(s) && !c.isOptional && (c.isAddressed() || !isMoving) {
			r.fail(calls, "%v is late, and misses %v. %v", st, c, r.explain(st))
		}
	}
}

// clusterDivergence returns one way in which the gateways have not converged, or nil.
func (r *run) clusterDivergence() *Violation {
	for _, g := range r.gateways {
		status := g.core.Status()
		switch {
		case !g.takesPlayers() || status.Frame != r.server.Frame()-1:
			return r.violation(convergence, "%v never catches up: %+v", g, status)
		case g.mirror.Stats().Malformed > 0:
			r.fail(soundness, "%v has counted a malformed packet", g)
		}
		for _, st := range g.seats {
			if st.session.doomed {
				return r.violation(bounds, "%v never lets go of %v", g, st.session)
			}
		}
		if v := g.mirrorDivergence(); v != nil {
			return v
		}
	}
	return nil
}

// mirrorDivergence finds an actor that a gateway has and should not, or lacks and should have.
func (g *gateway) mirrorDivergence() *Violation {
	living := 0
	for _, a := range g.actors {
		if !a.doomed && g.handleOf(a) != (graph.Actor{}) {
			living++
		}
		for _, seat := range g.seats {
			if st := seat.session.stay(a); st.lateSince != 0 && seat.session.seat == seat {
				return g.violation(convergence, "%v never becomes relevant. %v", st, g.explain(st))
			}
		}
	}
	if n := g.core.Status().Actors; n != living {
		return g.violation(bounds, "%v mirrors %d actors, of which %d live", g, n, living)
	}
	return nil
}
