package replication

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/handover"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// stubs stand for other servers' players that this one's actors name, as one that is hidden from a player
// does. Like an absentee, each is a reserved connection that the game never sees. A player leaves one
// behind when it moves on, and takes it over if it comes back.
type stubs struct {
	byName map[string]*Conn
	// recent has the players that have just moved on, or have left the world, oldest first.
	recent []recentPlayer
	gone   map[string]bool
}

type recentPlayer struct {
	handover.Player
	ticket []byte
	until  time.Duration
}

// An offer is answered in far less than this, or else is still in the ledger.
const recentTime = 3 * time.Second

// players returns this server's, absentees too, in order.
func (sh *shard) players() (all []*Conn) {
	for _, p := range sh.server.roster.joined {
		if p != nil {
			all = append(all, p.conn)
		}
	}
	absent := sh.server.absentees.byIdentity
	for _, identity := range slices.Sorted(maps.Keys(absent)) {
		all = append(all, absent[identity])
	}
	return all
}

// connNamed returns the connection that stands for a player here, which may be a new stub, or nil.
func (sh *shard) connNamed(name string) *Conn {
	if c := cmp.Or(sh.named[name], sh.stubs.byName[name]); c != nil || sh.stubs.gone[name] {
		return c
	}
	handle, err := sh.server.driver.Connect(graph.ConnConfig{ManualRelease: true, OrdersTearOffs: true, Reserved: true})
	sh.server.Report(err)
	if err != nil {
		return nil
	}
	return sh.stubs.add(sh.server, name, handle)
}

func (st *stubs) add(s *Server, name string, handle graph.Conn) *Conn {
	c := &Conn{server: s, player: name}
	c.peer.handle = handle
	if st.byName == nil {
		st.byName = map[string]*Conn{}
	}
	st.byName[name] = c
	s.absentees.list(c)
	return c
}

// take returns a player's stub, which is one no longer, or nil.
func (st *stubs) take(name string) *Conn {
	c := st.byName[name]
	delete(st.byName, name)
	return c
}

// takeStub returns what has stood for a player that is now this server's, with none of its old facts, or nil.
func (sh *shard) takeStub(name string) *Conn {
	delete(sh.stubs.gone, name)
	c := sh.stubs.take(name)
	if c == nil {
		return sh.named[name] // an absentee, if it is any
	}
	g := sh.server.Graph()
	sh.server.Report(errors.Join(g.SetPawn(c.InGraph(), graph.Actor{}),
		facts.In(g).MirrorConnFacts(facts.Handle(c.InGraph()), new(facts.Conn), nil)))
	return c
}

func (st *stubs) noteGone(sh *shard, name string) {
	if c := st.take(name); c != nil {
		sh.server.Report(sh.server.driver.Disconnect(c.InGraph()))
	}
	if st.gone == nil {
		st.gone = map[string]bool{}
	}
	st.gone[name] = true
	st.recent = append(st.recent, recentPlayer{Player: handover.Player{Name: name}, until: sh.server.time.now + recentTime})
}

func (st *stubs) expire(sh *shard) {
	for ; len(st.recent) > 0 && st.recent[0].until <= sh.server.time.now; st.recent = st.recent[1:] {
		delete(st.gone, st.recent[0].Name)
	}
}

// noteGone tells the other servers that one of this one's players has left the world.
func (sh *shard) noteGone(name string) {
	for _, p := range sh.peers {
		sh.tell(p, handover.Note{Gone: name})
	}
}

func (sh *shard) playerNote(c *Conn) handover.Player {
	note := handover.Player{Name: sh.nameOf(c), From: c.Peer(), Build: c.Build(), Absentee: !c.peer.joined, LastCommand: c.peer.order.Handled()}
	if c.peer.joined {
		note.Origin, note.Ticket, note.Data = c.peer.out.Origin(), c.peer.resume.ticket.export(), sh.server.handovers.packConn(c)
	}
	return note
}

// sendAway leaves a stub in a player's place.
func (sh *shard) sendAway(c *Conn) {
	s, p := sh.server, &c.peer
	recent := recentPlayer{Player: handover.Player{Name: c.player, From: p.from}, until: s.time.now + recentTime}
	if r := p.remote; r != nil {
		if t := p.resume.ticket; t != nil {
			recent.ticket = t.name[:]
		}
		if r.seat != nil {
			r.seat.hasMoved = true
		}
		r.unseat()
		r.follow(nil)
		r.setLevels(nil)
		s.roster.release(p)
	} else {
		s.absentees.remove(c)
	}
	delete(sh.named, c.player)
	sh.stubs.add(s, c.player, c.InGraph())
	sh.stubs.recent = append(sh.stubs.recent, recent)
	facts.In(s.Graph()).SetRemote(facts.Handle(c.InGraph()), false)
}

// encodeLinks returns what the next server of some players needs.
func (sh *shard) encodeLinks(conns []*Conn) []byte {
	links := make([]handover.Link, len(conns))
	for i, c := range conns {
		if r := c.peer.remote; r != nil {
			links[i] = r.link()
		}
	}
	return sh.links.Append(nil, &links)
}

func (sh *shard) readLinks(cargo *handover.Cargo) ([]handover.Link, error) {
	links, err := sh.links.Read(cargo.Links)
	if err != nil || len(*links) != len(cargo.Players) {
		return nil, errors.Join(relay.ErrMalformed, err)
	}
	return *links, nil
}

func (r *remote) link() handover.Link {
	p, s := r.peer, r.server
	link := handover.Link{
		Levels: p.out.LoadedLevels(), LevelsHeard: p.levelsHeard, Commands: p.order.State(),
		CallsArrived: r.calls.arrived, Calls: r.calls.sent, HeldCalls: r.calls.held, Heard: s.shard.broadcasts.heardBy(r),
		HearsFrom: r.hearsFrom, Lags: p.conn.lags, Stats: r.stats, IsRestored: r.isRestored,
	}
	if r.seat != nil {
		link.Gateway, link.Seat, link.Taken = r.seat.session.gateway, r.seat.number, r.seat.taken
	}
	if p.conn.input != nil {
		link.Inputs = p.conn.input.State()
	}
	if p.conn.Away() {
		link.AwayFor = max(p.deadline-s.time.now, 1)
	}
	return link
}

// admit gives a player that has come from another server its connection, with no word to the game.
func (sh *shard) admit(note *handover.Player, link *handover.Link, epoch uint64) *Conn {
	s := sh.server
	if note.Absentee {
		return sh.admitAbsentee(note)
	}
	var seat *remoteSeat
	if session := sh.byID[link.Gateway]; session != nil {
		seat = session.addSeat(link.Seat, link.Taken)
	}
	r := sh.admitRemote(seat, note)
	if r == nil {
		return nil
	}
	p := r.peer
	r.setLevels(link.Levels)
	p.levelsHeard, r.stats, r.isRestored = link.LevelsHeard, link.Stats, link.IsRestored
	r.heard, r.hearsFrom = link.Heard, link.HearsFrom
	p.order = link.Commands.Order(func(call int) bool { return call >= 0 && call < len(s.catalog.Calls) && s.catalog.Calls[call].Command })
	if link.Inputs != nil && len(s.catalog.Inputs) > 0 {
		p.conn.inputs().Inputs = link.Inputs.Inputs()
	}
	p.conn.lags = link.Lags
	r.calls = newCallLog(link.CallsArrived, link.Calls, link.HeldCalls)
	r.direct(relay.Directive{Adopt: &relay.Adopt{Epoch: epoch, Calls: r.calls.count()}})
	if link.AwayFor > 0 || seat == nil {
		p.deadline = s.time.now + cmp.Or(link.AwayFor, p.grace())
		p.resume.place = s.roster.resumes.listAsAway(p)
	}
	return p.conn
}

// admitRemote returns nil if the graph refuses it.
func (sh *shard) admitRemote(seat *remoteSeat, note *handover.Player) *remote {
	r := sh.newRemote(seat, note.From, note.Build)
	r.peer.conn.player = note.Name
	if !sh.server.roster.admit(r.peer) {
		return nil
	}
	r.peer.out.SetOrigin(min(note.Origin, sh.server.Frame()-1))
	r.peer.resume.ticket = sh.server.roster.resumes.tickets.adopt(r.peer, note.Ticket)
	r.showAgain()
	return r
}

func (sh *shard) admitAbsentee(note *handover.Player) *Conn {
	s := sh.server
	delete(sh.stubs.gone, note.Name)
	c := sh.connNamed(note.Name)
	if c == nil || s.absentees.byIdentity[note.From.Identity] != nil {
		return c // it stays a stub, so that what is its alone goes to nobody
	}
	sh.takeStub(note.Name)
	c.peer.from, sh.named[note.Name] = note.From, c
	s.absentees.list(c)
	return c
}

// hasPlayer reports whether a gateway's query is for one of this server's.
func (sh *shard) hasPlayer(q *relay.Query) bool {
	s := sh.server
	if q.Player != "" {
		return sh.named[q.Player] != nil
	}
	if len(q.Ticket) == len(ticketName{}) && s.roster.resumes.tickets.byName[ticketName(q.Ticket)] != nil {
		return true
	}
	return s.absentees.byIdentity[q.Identity] != nil || s.roster.logins[q.Identity] != nil
}

// isPassing reports whether it may be for one that is on its way from here to another.
func (sh *shard) isPassing(q *relay.Query) bool {
	is := func(p handover.Player) bool {
		return p.Name == q.Player || q.Identity != "" && p.From.Identity == q.Identity
	}
	return sh.ledger.IsOffering(is) || slices.ContainsFunc(sh.stubs.recent, func(p recentPlayer) bool {
		return !sh.stubs.gone[p.Name] && (is(p.Player) || q.Ticket != nil && bytes.Equal(p.ticket, q.Ticket))
	})
}

// goOn seats a client that has stayed with its gateway while its game server was lost. If no checkpoint
// had its player, that joins again.
func (sh *shard) goOn(seat *remoteSeat, j *relay.Join) {
	s, goes := sh.server, j.Goes
	var r *remote
	c := sh.named[goes.Player]
	isKnown := c != nil && c.peer.joined
	if isKnown {
		r = c.peer.remote
		r.endSeat(relay.End{Reason: netcore.Reason{Code: netcore.Broken, Text: "the client has a new seat"}, Served: true})
		r.seat, seat.remote = seat, r
		r.showAgain()
	} else if r = sh.admitRemote(seat, &handover.Player{Name: goes.Player, From: j.From, Build: j.Build, Origin: goes.Origin}); r == nil {
		return
	}
	p := r.peer
	r.setLevels(goes.Levels)
	p.levelsHeard = goes.LevelsHeard
	p.order.GoOnFrom(goes.LastCommand)
	if r.isRestored { // its log has the calls since
		r.calls.arrived = goes.Calls
	} else if !r.calls.reaches(goes.Calls) {
		r.calls = newCallLog(goes.Calls, nil, r.calls.held)
	}
	if p.resume.ticket == nil {
		p.issueTicket()
	}
	r.resendCalls(goes.Calls)
	if isKnown {
		p.noteBack(j.From)
	} else {
		s.roster.announce(p)
	}
}
