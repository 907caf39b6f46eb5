package sim

import (
	"time"
)

// lingerTime is how long a side that ends a link on purpose goes on sending.
const lingerTime = 2 * time.Second

// A farewell is how one side ended a session on purpose.
type farewell struct {
	kickedAt   uint64 // the frame, if the server did
	lastSerial uint32 // of the calls made before that
	// These say that nothing keeps what was sent before from arriving in time.
	callsOwed, commandsOwed bool
}

// hasTimeToLinger reports whether a session's last words are sure to get through.
// A large backlog cannot be carried in two round trips.
func (r *run) hasTimeToLinger(s *session) bool {
	backlog := r.has(Bursts) || r.has(Latency|Budgets) && r.has(LargeState|LargeCalls)
	return !r.has(Loss) && !s.player.straggles() && !backlog && !s.doomed && !s.isInterrupted() && s.player.running()
}

func (r *run) kick(a *actor, s *session) bool {
	r.sayLastWords(a, s)
	r.dismiss(s)
	s.conn.Kick("by the simulator")
	return r.didFor(s, nil, "it is kicked")
}

func (r *run) sayLastWords(a *actor, s *session) {
	for i := 0; r.has(Farewells) && i < 3; i++ {
		if a != nil && r.flip() {
			r.callOnActor(a, s)
		} else {
			r.call(nil, s)
		}
	}
}

func (r *run) dismiss(s *session) {
	s.farewell = farewell{kickedAt: r.frame, lastSerial: r.lastSerial, callsOwed: r.hasTimeToLinger(s)}
	s.doomed = true
}

func (p *player) quit() bool {
	if p.isRecordable() {
		return false
	}
	for i := 0; p.has(Farewells) && i < 3; i++ {
		p.command()
		p.commandOnActor()
	}
	s := p.session
	s.commandsOwed = p.hasTimeToLinger(s)
	s.doomed = true
	p.survive(p.client.Close)
	return p.didFor(s, nil, "it quits")
}

// shutDown closes the server, and plays on until every client must have heard.
func (r *run) shutDown() {
	r.reach("server closed")
	for _, p := range r.players {
		p.changeLink()
	}
	r.step(func() {
		r.sayLastWords(pickIf(r.dice, r.actors, (*actor).usable), nil)
		for _, s := range r.joined {
			r.dismiss(s)
		}
		r.log("the server closes")
		r.beforeSend() // since Close sends
		r.server.Close()
	})
	for end := r.now.Add(lingerTime + time.Second/10); r.server.Closing(); r.step() {
		if r.now.After(end) {
			r.fail(bounds, "the server is still closing after %v", lingerTime)
		}
	}
	end := r.now.Add(r.longestTrip + timeout)
	for _, p := range r.players {
		for ; !p.hung && p.client.Connected(); r.step() {
			if r.now.After(end) {
				r.fail(lifecycle, "%v never hears that the server has closed", p.session)
			}
		}
	}
}

// checkLastCalls is for a client whose connection has just ended.
func (p *player) checkLastCalls() {
	s := p.session
	if !s.callsOwed || p.redialled {
		return
	}
	p.reach("last calls checked")
	if c := s.calls.firstOwed(); c != nil {
		p.fail(calls, "%v is disconnected before %v has arrived", s, c)
	}
	for _, st := range s.stays {
		if st != nil && st.calls.firstOwed() != nil && !p.waitsForParents(st) {
			p.fail(calls, "%v is disconnected before %v has arrived", st, st.calls.firstOwed())
		}
	}
}

// waitsForParents reports whether a dependent has yet to enter over a slow link. Each
// actor before it in the chain may take a round trip, which can outlast the link.
func (p *player) waitsForParents(st *stay) bool {
	return !st.entered && len(st.actor.parents) > 0 && p.has(Latency)
}

// checkLastCommands is for a session that the server is letting go of.
func (r *run) checkLastCommands(s *session) {
	if !s.commandsOwed {
		return
	}
	r.reach("last commands checked")
	excuseCommands(s)
	if c := s.commands.firstOwed(); c != nil {
		r.fail(calls, "%v has gone before %v has arrived", s, c)
	}
}
