package replication

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/export"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// The files remote_*.go are a game server's side of a cluster, and gateway_*.go are a gateway's.
//
//	client ──packets──▶ gateway ──uplink──▶ game server     commands, inputs and levels
//	client ◀──packets── gateway ◀──feeds─── game server     actors, facts and calls
//
// To the game, a player behind a gateway is a Conn like any other. But the game server's graph
// makes no plans for it: the gateway's does, over a mirror of the world.

// gateways are those that a game server's players come through.
type gateways struct {
	server   *Server
	endpoint *feed.Endpoint
	out      *feed.Publisher
	exporter *export.Exporter
	charter  charterWriter

	uplinks  []uplinkLetter
	sessions []*gatewaySession
	byID     map[feed.ID]*gatewaySession
	// givenUp has the last session of each gateway that has timed out.
	givenUp map[feed.ID]uint64

	named        map[string]*Conn // its own players and absentees
	tags         uint64           // counts those that it has given to calls
	lastName     uint64
	viewsChanged []*remote
	lastCall     *store.Call
	lastRelayed  *relay.Call
	closedAt     uint64 // the frame that told the gateways so, or zero
	closeBy      time.Duration

	letters    exact.Of[relay.Letter]
	directives exact.Of[relay.Directives]
	views      exact.Of[relay.View]
	room       []byte
}

// serveGateways has the server take its players from the gateways on a bus, from now on.
func (s *Server) serveGateways(endpoint *feed.Endpoint) error {
	switch {
	case s.gateways != nil || s.upstream != nil:
		return errors.New("the server is in a cluster already")
	case s.binding == nil:
		return errors.New("a server with a custom Driver cannot be behind gateways, as they plan with its policy")
	}
	g := &gateways{server: s, endpoint: endpoint, out: endpoint.Publish(), byID: map[feed.ID]*gatewaySession{}, givenUp: map[feed.ID]uint64{}}
	g.named = map[string]*Conn{}
	g.exporter, g.charter.server = export.New(s.world, s.Graph(), g, g.out), s
	endpoint.OnLetter = g.takeLetter
	endpoint.OnMalformed = func(err error) { s.log.Warn().Err(err).Msg("refused a message from the cluster") }
	s.gateways = g
	return nil
}

// receive takes what the gateways have sent, and answers it.
func (g *gateways) receive(now time.Time) {
	s := g.server
	if s.shard == nil {
		g.endpoint.Poll(now, s.time.now)
	} else if s.shard.receive(now); s.shard.err != nil {
		return
	}
	if s.shard == nil || !s.shard.isOver() {
		s.messages.deliver()
	}
	for _, letter := range g.uplinks {
		g.endpoint.Refuse(g.takeUplink(letter.from, letter.Uplink))
	}
	clear(g.uplinks)
	g.uplinks = g.uplinks[:0]
	for _, session := range slices.Clone(g.sessions) {
		if s.time.now-session.heardAt > s.config.Timeout {
			g.giveUp(session)
			continue
		}
		session.dropSilentSeats()
		const most = 16 << 10 // in one letter
		for taken := range slices.Chunk(session.takeAcks(), most) {
			g.sendAck(session.gateway, relay.Ack{Session: session.number, Taken: taken})
		}
		for answers := range slices.Chunk(session.answers, most) {
			g.sendAck(session.gateway, relay.Ack{Session: session.number, Answers: answers})
		}
		session.answers = nil
	}
	g.endpoint.Flush()
}

func (g *gateways) sendAck(to feed.ID, ack relay.Ack) {
	g.room = g.letters.Append(g.room[:0], &relay.Letter{Ack: &ack})
	g.endpoint.SendLetter(to, g.room)
}

// maxGateways is how many a game server takes, and how many that it has given up it remembers.
const maxGateways = 4096

func (g *gateways) takeLetter(from feed.ID, data []byte) error {
	letter, err := g.letters.Read(data)
	switch sh := g.server.shard; {
	case err != nil:
		return err
	case letter.Beat != nil:
		if sh != nil {
			sh.takeBeat(from, letter.Beat)
		}
	case letter.Uplink == nil || letter.Uplink.Session == 0:
		return relay.ErrMalformed
	case sh != nil && sh.isOver(): // what its players say is for their next server
		letter.Uplink.Items = nil
		fallthrough
	default:
		g.uplinks = append(g.uplinks, uplinkLetter{from, letter.Uplink})
	}
	return nil
}

// An uplinkLetter waits until the frame's handovers have arrived, as it may be for their players.
type uplinkLetter struct {
	from feed.ID
	*relay.Uplink
}

func (g *gateways) takeUplink(from feed.ID, up *relay.Uplink) error {
	session := g.byID[from]
	switch {
	case up.Session <= g.givenUp[from]:
		g.sendAck(from, relay.Ack{Session: up.Session, Over: true})
		return nil
	case session != nil && up.Session < session.number, session == nil && len(g.sessions) == maxGateways:
		return nil
	case session != nil && up.Session > session.number:
		g.endSession(session, "its gateway has started again")
		fallthrough
	case session == nil:
		session = newGatewaySession(g, from, up.Session)
		g.sessions, g.byID[from] = append(g.sessions, session), session
		g.server.log.Logger().Info().Stringer("gateway", from).Msg("gateway joined")
	}
	return session.take(up)
}

func (g *gateways) giveUp(session *gatewaySession) {
	if len(g.givenUp) == maxGateways {
		delete(g.givenUp, slices.Min(slices.Collect(maps.Keys(g.givenUp))))
	}
	g.givenUp[session.gateway] = session.number
	g.endSession(session, "its gateway has gone silent")
}

// endSession leaves a gateway's players away, to rejoin through any gateway.
func (g *gateways) endSession(session *gatewaySession, why string) {
	g.server.log.Logger().Info().Stringer("gateway", session.gateway).Msg("gateway left")
	delete(g.byID, session.gateway)
	g.sessions = slices.DeleteFunc(g.sessions, func(other *gatewaySession) bool { return other == session })
	session.outlet.Close()
	for _, number := range slices.Sorted(maps.Keys(session.seats)) {
		if r := session.seats[number].remote; r != nil {
			r.loseSeat(netcore.Reason{Code: netcore.Broken, Text: why})
		}
	}
}

// send exports a frame that has been committed. It stands in for the plans of the remote players.
func (g *gateways) send() {
	const snapshotActors = 8192 // in one frame, give or take a feed
	s := g.server
	for _, r := range g.viewsChanged {
		r.sendView()
	}
	clear(g.viewsChanged)
	g.viewsChanged = g.viewsChanged[:0]
	if s.shard != nil {
		s.shard.planDepartures()
	}
	g.exporter.Export()
	if s.shard != nil {
		s.shard.sendGhosts()
	}

	for _, p := range s.roster.ending { // those that wait for this frame's calls
		if p.remote != nil {
			p.remote.endSeat(relay.End{Reason: p.reason, Served: p.out.Err() == nil})
		}
	}
	for _, session := range g.sessions {
		g.exporter.SendPrivate(session.gateway, session.outlet, session.takeHead())
	}
	if s.roster.closed && g.closedAt == 0 {
		g.closedAt, g.closeBy = s.Frame(), s.time.now+wire.LingerTime
	}
	if changes := g.charter.changes(); changes != nil {
		g.out.Send(relay.CharterKey, changes)
	}
	for actors := 0; actors < snapshotActors; actors++ {
		switch want, ok := g.out.NextWant(); {
		case !ok:
			actors = snapshotActors
		case want.Key == relay.CharterKey:
			g.out.SendSnapshot(want, g.charter.snapshot())
			actors += snapshotActors / 16
		default:
			actors += g.exporter.SendSnapshot(want)
		}
	}
	g.out.EndFrame(s.Frame())
	g.endpoint.Flush()
}

// isClosing reports whether a closed server still waits for a gateway to have played its last frame.
func (g *gateways) isClosing() bool {
	if !g.server.roster.closed || len(g.sessions) == 0 {
		return false
	}
	return g.closedAt == 0 || g.server.time.now < g.closeBy &&
		slices.ContainsFunc(g.sessions, func(session *gatewaySession) bool { return session.played < g.closedAt })
}
