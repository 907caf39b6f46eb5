package replication

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/receive"
)

// A roster is a server's connections, in each stage of their lives. It is the
// [netcore.Handler] of the server's transports.
//
//	greeting ──hello──▶ joined ──end──▶ ending ──reap──▶ lingering ──▶ closed
//
// A connection can end at any moment, even on a worker, but the game and the driver
// hear of it only when it is reaped, between the parts of a frame. It lingers only if
// it was ended on purpose and still has calls on their way.
type roster struct {
	server     *Server
	meter      receive.Meter
	flowConfig *flow.Config
	closed     bool

	greeting  []*peer // have yet to say hello, or are being told that their schema differs
	joined    []*peer // by the driver's index
	count     int     // of those
	ending    []*peer
	lingering []*peer

	groupRefs groupRefs
	resumes   resumes
	logins    logins

	onJoin  []func(*Conn)
	onLeave []func(*Conn, netcore.Reason)
	onLevel []func(*Conn, string) bool

	malformed, dropped uint64

	rewound []wire.Rewound // the classes whose lags clients report
}

func newRoster(s *Server) roster {
	c := &s.config
	limits := wire.NewRateLimits(c.PacketsPerSecond, c.BytesPerSecond, c.CommandsPerSecond)
	return roster{
		server: s, meter: receive.NewMeter(limits, c.Timeout),
		groupRefs: groupRefs{}, resumes: resumes{tickets: newTicketBook()}, logins: logins{},
	}
}

// Connect implements [netcore.Handler].
func (r *roster) Connect(link netcore.Link, from netcore.Peer) netcore.Receiver {
	s := r.server
	switch {
	case r.closed:
		link.Close(netcore.Reason{Code: netcore.Shutdown})
		return nil
	case s.shard != nil:
		link.Close(netcore.Reason{Code: netcore.Refused, Text: "this server shares its world, and takes players only through gateways"})
		return nil
	case s.upstream != nil && !s.upstream.takesPlayers():
		link.Close(s.upstream.gateway.refusal())
		return nil
	case !r.hasRoomToGreet():
		link.Close(r.full())
		return nil
	}
	return r.greet(link, from)
}

func (r *roster) greet(link netcore.Link, from netcore.Peer) *peer {
	s := r.server
	c := &Conn{server: s}
	p := &c.peer
	p.roster, p.conn, p.from, p.deadline = r, c, from, s.time.now+s.config.Timeout
	s.sender.Open(&p.out, link, r.flowConfig, s.time.now)
	p.greetingAt = len(r.greeting)
	r.greeting = append(r.greeting, p)
	return p
}

// hasRoomToGreet reports whether to take a new link. Even a full server does, if that may resume
// or replace one of its connections.
func (r *roster) hasRoomToGreet() bool {
	config, taken := &r.server.config, r.count+len(r.greeting)
	if config.Grace > 0 || config.SecondLogin == ReplaceFirst {
		taken /= 2
	}
	return taken < config.MaxConnections
}

func (r *roster) full() netcore.Reason {
	return netcore.Reason{Code: netcore.Full, Text: fmt.Sprintf("the server takes %d connections", r.server.config.MaxConnections)}
}

// join is for a client that has said hello with the right schema.
func (r *roster) join(p *peer) {
	s := r.server
	r.applySecondLogin(p)
	if r.count >= s.config.MaxConnections {
		p.end(r.full())
	}
	if p.isEnded() || !r.admit(p) {
		return
	}
	if p.seat != nil {
		p.out.SetOrigin(p.seat.origin)
	} else if p.remote != nil {
		p.remote.welcome(false)
	}
	p.issueTicket()
	p.conn.noteHandled() // a restored pawn has the count of an earlier connection
	p.tellClock()
	p.askForLags(r.rewound...)
	if !p.isEnded() {
		r.announce(p)
	}
}

// admit gives a peer its connection in the driver, and reports whether it has one.
func (r *roster) admit(p *peer) bool {
	s := r.server
	handle, err := s.absentees.connect(p.conn)
	if err != nil {
		p.end(netcore.Reason{Code: netcore.Refused, Text: err.Error()})
		return false
	}
	for int(handle.Index) >= len(r.joined) {
		r.joined = append(r.joined, nil)
	}
	r.joined[handle.Index], p.handle, p.joined = p, handle, true
	r.count++
	r.stopGreeting(p)
	r.noteLogin(p)
	p.out.Join(handle)
	s.capture.Join(handle, p.from.Identity, p.out.LoadedLevels)
	if p.remote != nil {
		s.gateways.named[s.gateways.nameOf(p.conn)] = p.conn
	}
	return true
}

func (r *roster) announce(p *peer) {
	s := r.server
	p.describe(s.log.Logger().Info()).Msg("client joined")
	for _, f := range r.onJoin {
		s.log.Run("OnJoin", func() { f(p.conn) })
	}
}

// unlist undoes admit, but for the driver's connection.
func (r *roster) unlist(p *peer) {
	r.joined[p.handle.Index] = nil
	r.server.capture.Leave(p.handle)
	r.count--
	if r.logins[p.from.Identity] == p {
		delete(r.logins, p.from.Identity)
	}
	p.closeTicket()
}

var errMoved = netcore.Reason{Code: netcore.Left, Text: "the player has moved to another game server"}

// release is for a player that has been handed over. It goes with no word to the game, its client or the driver.
func (r *roster) release(p *peer) {
	r.ending = slices.DeleteFunc(r.ending, func(other *peer) bool { return other == p })
	p.ended, p.reason = true, errMoved
	p.stopBeingAway()
	r.unlist(p)
	p.out.Fail(errMoved)
	p.out.Leave()
}

// stopGreeting gives a peer's place among those greeting to the last of them.
func (r *roster) stopGreeting(p *peer) {
	last := len(r.greeting) - 1
	r.greeting[last].greetingAt = p.greetingAt
	r.greeting[p.greetingAt] = r.greeting[last]
	r.greeting = slices.Delete(r.greeting, last, last+1)
}

func (r *roster) find(handle graph.Conn) *peer {
	if int(handle.Index) < len(r.joined) {
		if p := r.joined[handle.Index]; p != nil && p.handle == handle {
			return p
		}
	}
	return nil
}

// served yields the connections that may be sent calls.
func (r *roster) served() iter.Seq[*peer] {
	return func(yield func(*peer) bool) {
		for _, p := range slices.Concat(r.joined, r.lingering) {
			if p != nil && !yield(p) {
				return
			}
		}
	}
}

// observe keeps up with what happens to connections and groups in the driver.
func (r *roster) observe(e graph.Event) {
	switch e.Kind {
	case graph.Disconnecting:
		if p := r.find(e.Conn); p != nil {
			p.conn.Kick("the game removed the connection from its graph")
		}
	case graph.GroupChanged: // as it is for each member of a group that is removed
		if p := r.find(e.Conn); p != nil {
			p.conn.followGroup(e)
		}
	case graph.GroupRemoved:
		r.groupRefs.remove(e.Group)
	}
}

// serveUnplanned sends to the connections that the driver does not know.
func (r *roster) serveUnplanned() {
	s := r.server
	for _, p := range r.greeting {
		if s.time.now > p.deadline {
			why := netcore.Reason{Code: netcore.TimedOut, Text: "the client never said hello"}
			if p.seat != nil {
				why = netcore.Reason{Code: netcore.Unavailable, Text: "the game server does not answer"}
			} else if p.greeted {
				why = netcore.Reason{Code: netcore.Incompatible, Text: "the schemas differ"}
			}
			p.end(why)
		}
		if p.hasSpoken() { // or a client that resumes would take our packets for its connection's
			s.sender.SendUnplanned(&p.out, 4*netcore.MaxPacket)
		}
		if err := p.out.Err(); err != nil {
			p.end(err)
		}
	}
	r.lingering = slices.DeleteFunc(r.lingering, r.serveLingering)
}

// serveLingering sends and resends a connection's last calls. It closes one that
// is done or out of time, and returns whether it did.
func (r *roster) serveLingering(p *peer) (closed bool) {
	const mostPerSecond = 256_000
	s := r.server
	rate := min(cmp.Or(p.out.Flow().Rate(), mostPerSecond), mostPerSecond)
	s.sender.SendUnplanned(&p.out, max(rate/s.TickRate(), netcore.MaxPacket/4))
	if p.out.Err() == nil && p.out.OwesCalls() && s.time.now < p.deadline {
		return false
	}
	p.out.Close(p.reason)
	return true
}

// reap finishes with the connections that have ended, but for those that this
// frame's step may still have calls for.
func (r *roster) reap() {
	var waiting []*peer
	for len(r.ending) > 0 { // a hook may kick another
		ending := r.ending
		r.ending = nil
		for _, p := range ending {
			if p.out.Err() == nil && p.lastFrame == r.server.Frame() {
				waiting = append(waiting, p)
			} else {
				r.reapOne(p)
			}
		}
	}
	r.ending = waiting
}

func (r *roster) reapOne(p *peer) {
	s := r.server
	r.noteEnd(p)
	if p.seat != nil {
		p.seat.leave()
	}
	if p.joined {
		for _, f := range r.onLeave {
			s.log.Run("OnLeave", func() { f(p.conn, p.reason) })
		}
		p.conn.leaveTeamWithPawn()
		r.unlist(p)
		s.gateways.noteLeave(p.conn)
		_ = s.driver.Disconnect(p.handle) // the game may have done so itself
		p.conn.disownPawn()
		p.out.Leave()
	} else {
		r.stopGreeting(p)
	}
	p.order, p.conn.requests = receive.Order{}, openRequests{}
	if p.out.Err() != nil || !p.out.OwesCalls() || p.out.Flow().Paused() {
		p.out.Close(p.reason)
		return
	}
	p.deadline = s.time.now + wire.LingerTime
	r.lingering = append(r.lingering, p)
}

// noteEnd counts and logs the end of a connection.
func (r *roster) noteEnd(p *peer) {
	log, code := &r.server.log, p.reason.Code
	misbehaved := !p.hungUp && (code == netcore.Flooding || code == netcore.Broken)
	if misbehaved || !p.hungUp && (code == netcore.TimedOut || code == netcore.Overflow) {
		r.dropped++
	}
	switch {
	case !p.joined:
		log.Warn().Str("address", p.from.Address).AnErr("reason", p.reason).Msg("client never joined")
		return
	case misbehaved || code == netcore.Incompatible:
		p.describe(log.Warn()).AnErr("reason", p.reason).Msg("client left")
	default:
		p.describe(log.Logger().Info()).AnErr("reason", p.reason).Msg("client left")
	}
	if code == netcore.Overflow && !p.hungUp {
		log.Report(p.reason)
	}
}

// close ends every connection, and refuses new ones.
func (r *roster) close() { r.closeFor(netcore.Reason{Code: netcore.Shutdown}) }

func (r *roster) closeFor(why netcore.Reason) {
	r.closed = true
	for _, p := range slices.Concat(r.joined, r.greeting) {
		if p != nil {
			p.dismiss(why)
		}
	}
}

func (r *roster) isEmpty() bool { return r.count+len(r.greeting)+len(r.lingering) == 0 }

func (r *roster) isClosing() bool { return len(r.ending)+len(r.lingering) > 0 }
