package sim

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

// A session is the oracle's record of one connection, from its dial to its end.
type session struct {
	framesSuspended int // in a row

	index    int
	identity int      // the index of the first session that had it
	heir     *session // which has its identity after a restart
	player   *player
	conn     *replication.Conn // nil until the server has heard its hello
	// It is doomed once the game has begun to end it, and has ended once the
	// server says so.
	admitted, doomed, ended bool
	farewell
	outages
	moves
	renewal renewal

	gateway   *gateway // that it has dialled, if any
	seat      *seat    // once that has sent a frame with it
	wasSeated bool

	sessionFacts
	levels   levelNews
	channels int // that the graph has open

	stays       []*stay // by the actor's index
	calls       mailbox // those on no actor
	commands    mailbox
	inputs      strokes
	handled     uint64 // the number of the last command run in this frame
	everHandled uint64 // and the highest in any
	promised    uint64 // the highest that its pawn has said is handled
	wire        wire
}

// sessionFacts are what the game sets for a session.
type sessionFacts struct {
	pawn            *actor
	viewers         []viewer
	explicitViewers bool
	groups          groupSet
	scope           graph.Scope
	bandwidth       int // its own, if not zero
}

func (s *session) String() string { return fmt.Sprint("client ", s.index) }

// joined reports whether the server serves the session.
func (s *session) joined() bool { return s.conn != nil && !s.ended }

func (s *session) usable() bool { return s.joined() && !s.doomed }

func (s *session) stay(a *actor) *stay {
	for a.index >= len(s.stays) {
		s.stays = append(s.stays, nil)
	}
	if s.stays[a.index] == nil {
		s.stays[a.index] = &stay{session: s, actor: a}
	}
	return s.stays[a.index]
}

type viewer struct {
	target     *actor
	offset, at point
}

// look moves a session's viewers to their targets.
func (r *run) look(s *session) {
	for i := range s.viewers {
		v := &s.viewers[i]
		v.at = v.offset
		if v.target != nil {
			v.at = r.whereIs(v.target).plus(v.offset)
		}
	}
}

func (r *run) setViewers(s *session, viewers []viewer) {
	s.explicitViewers = len(viewers) > 0
	if !s.explicitViewers && s.pawn != nil && !s.pawn.dead {
		viewers = []viewer{{target: s.pawn}}
	}
	s.viewers = viewers
}

func (r *run) setPawn(s *session, a *actor) {
	if s.pawn != nil && s.pawn.possessor == s {
		s.pawn.possessor = nil
	}
	s.pawn = a
	if !s.explicitViewers {
		r.setViewers(s, nil)
	}
}

// sessionOf returns the latest with a connection's identity.
func (r *run) sessionOf(conn *replication.Conn) *session {
	index, err := strconv.Atoi(conn.Peer().Identity)
	r.must(err)
	s := r.sessions[index]
	for s.heir != nil {
		s = s.heir
	}
	return s
}

func (r *run) onJoin(conn *replication.Conn) {
	s := r.sessionOf(conn)
	s.conn, conn.Data = conn, s
	r.joined = append(r.joined, s)
	r.log("%v joins", s)
	if !r.checkReturn(s) && !r.healing && r.chance(0.9) {
		r.possess(s, r.spawn(pick(r.dice, r.pawns, r.pawns, r.pawns, r.walkers, r.motes), nil))
		if r.has(Calls) {
			r.welcome(s)
		}
	}
	r.mayPanic("OnJoin")
}

func (r *run) onLeave(conn *replication.Conn, why netcore.Reason) {
	s := conn.Data.(*session)
	r.log("%v has gone: %v", s, why)
	if !s.doomed {
		r.fail(bounds, "%v was dropped: %v", s, why)
	}
	if s.ended {
		r.fail(lifecycle, "%v leaves the server twice", s)
	}
	r.checkLastCommands(s)
	if r.server.Frame() > r.frame { // it was there for this frame's turns
		r.admit()
	}
	if why.Code == netcore.TimedOut {
		r.reach("silent client dropped")
	}
	s.ended = true
	if s.kickedAt != r.frame {
		r.setPawn(s, nil)
	}
	r.joined = slices.DeleteFunc(r.joined, func(o *session) bool { return o == s })
	r.mayPanic("OnLeave")
}

// admit lets in as many of the sessions that wait as one frame allows.
func (r *run) admit() {
	if r.admittedAt == r.frame || r.has(Gateways) {
		return
	}
	r.admittedAt = r.frame
	room := r.rules.joinsPerFrame
	for _, s := range r.joined {
		if !s.admitted && room > 0 {
			s.admitted = true
			room--
		}
	}
}
