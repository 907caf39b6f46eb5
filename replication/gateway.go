package replication

import (
	"crypto/sha256"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication/internal/fault"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// A Gateway is the core of one in package cluster, and is no part of the API. It owns no socket,
// clock or goroutine. It makes a [Server] for each world that it comes to serve, and has that
// one's frames filled from the feeds where a game would fill them.
type Gateway struct {
	config     GatewayConfig
	endpoint   *feed.Endpoint
	subscriber *feed.Subscriber
	time       steadyClock
	log        fault.Reporter

	upstream *upstream // nil while it serves no game server
	retiring []*Server // whose clients wait for their last calls
	sessions uint64
	lastSeat relay.Seat
	draining bool
	err      error

	standIns map[[sha256.Size]byte]*Schema
	charters exact.Of[relay.Charter]
}

// GatewayConfig configures a [Gateway]. All the rest comes from the game server.
type GatewayConfig struct {
	// Schema, if set, gives the mirror the game's own types. It must be the game server's.
	Schema *Schema
	// Options are for the game server's policies.
	Options []policy.Option
	// These are as in [ServerConfig].
	Setup                   func(*graph.Graph) error
	Workers, MaxConnections int
	Logger                  zerolog.Logger

	// OnServer, if set, gets each server that the gateway makes, before its first frame.
	OnServer func(*Server)
	// AfterFrame, if set, is called when that server has sent a frame.
	AfterFrame func(*Server)
}

// NewGateway is for repgraph's own cluster: no other module can name its first argument.
func NewGateway(_ introspect.Key, endpoint *feed.Endpoint, config GatewayConfig) *Gateway {
	g := &Gateway{
		config: config, endpoint: endpoint, subscriber: endpoint.Subscribe(), standIns: map[[sha256.Size]byte]*Schema{},
		time: newSteadyClock(10 * time.Second), log: fault.NewReporter(config.Logger),
	}
	g.subscriber.Follow(relay.CharterKey)
	endpoint.OnLetter = func(from feed.ID, letter []byte) error {
		if u := g.upstream; u != nil && u.game(from) != nil {
			return u.game(from).takeLetter(letter)
		}
		return nil
	}
	endpoint.OnMalformed = func(err error) { g.log.Warn().Err(err).Msg("refused a message from the cluster") }
	return g
}

// Step takes what has come from the clients and the cluster, and plays the frames that are whole.
// Call it whenever a message has come, and a few times in each frame. An error says that the gateway
// cannot serve this game, and is for good.
func (g *Gateway) Step(now time.Time, transports ...netcore.Transport) error {
	g.time.set(now)
	g.endpoint.Poll(now, g.time.now)
	g.watchSources()
	if u := g.upstream; u != nil {
		u.step(now, transports)
	} else {
		for _, t := range transports {
			t.Poll(now, g)
			t.Flush()
		}
	}
	g.retiring = slices.DeleteFunc(g.retiring, func(s *Server) bool {
		s.Receive(now)
		s.Send(now, transports...)
		return !s.Closing()
	})
	g.endpoint.Flush()
	return g.err
}

// Connect implements [netcore.Handler], for a gateway that has no game server.
func (g *Gateway) Connect(link netcore.Link, _ netcore.Peer) netcore.Receiver {
	link.Close(g.refusal())
	return nil
}

func (g *Gateway) refusal() netcore.Reason {
	if g.draining {
		return netcore.Reason{Code: netcore.Unavailable, Text: "the gateway is draining"}
	}
	return netcore.Reason{Code: netcore.Unavailable, Text: "the gateway has no game server"}
}

// watchSources passes over the frames of the game servers that it has no session with, up to their charters.
func (g *Gateway) watchSources() {
	const silence = time.Second // after which a world gives way to another
	for _, source := range g.subscriber.Sources() {
		u := g.upstream
		switch {
		case g.subscriber.Source(source.ID) != source, u != nil && u.game(source.ID) != nil:
		case source.IsLost() || g.time.now-source.HeardAt() > silence:
			g.subscriber.Drop(source)
		case u != nil && u.shared.Era == 0 && source.IsLive(relay.CharterKey) && g.time.now-u.heardAt() > silence:
			g.retire("the game server has been replaced")
		default:
			g.skipToCharter(source)
		}
	}
}

func (g *Gateway) skipToCharter(source *feed.Source) {
	for frame, ok := source.Ready(); ok; frame, ok = source.Ready() {
		for _, body := range source.Take() {
			if body.Key != relay.CharterKey || !body.Snapshot || g.err != nil {
				continue
			}
			charter, err := g.readCharter(body)
			if err != nil {
				g.endpoint.Refuse(err)
				g.subscriber.Drop(source)
			} else if !charter.Closed {
				g.meet(source, charter, frame)
			}
			return
		}
	}
}

// meet starts a session with a game server, if that is of the world that the gateway serves, or it has none.
func (g *Gateway) meet(source *feed.Source, charter *relay.Charter, frame uint64) {
	switch u, shared := g.upstream, charter.Shared; {
	case u == nil && g.draining:
		return
	case u == nil:
		if g.upstream, g.err = newUpstream(g, charter, frame); g.err != nil {
			return
		}
	case shared == nil || u.shared.Era == 0:
		g.log.Warn().Stringer("server", source.ID).Msg("a second game server waits until the first stops; to run both, have each call Share, or give each its own World")
		return
	case shared.Era < u.shared.Era || u.isDead(source.ID, shared.Revision):
		return
	}
	if err := g.upstream.addGame(source, charter, frame); err != nil {
		g.retire(err.Error())
	}
}

// retire lets all clients go, to rejoin, and starts again with whatever game server there is.
func (g *Gateway) retire(why string) {
	u := g.upstream
	g.log.Logger().Info().Str("reason", why).Msg("gateway let its players go")
	g.upstream, g.retiring = nil, append(g.retiring, u.server)
	u.close(netcore.Reason{Code: netcore.Unavailable, Text: why})
	for _, source := range g.subscriber.Sources() {
		g.subscriber.Drop(source)
	}
}

// Drain has the gateway take no more players, and send those that it has to other gateways.
func (g *Gateway) Drain() {
	g.draining = true
	if g.upstream != nil {
		g.upstream.drain()
	}
}

// Server returns the one that serves the players now, or nil.
func (g *Gateway) Server() *Server {
	if g.upstream == nil {
		return nil
	}
	return g.upstream.server
}

// GatewayStatus is how a [Gateway] stands.
type GatewayStatus struct {
	// Ready says that it takes players, and Drained that it has drained and has nothing left to send.
	Ready, Draining, Drained bool
	Players, Servers         int
	// Actors and Feeds are how many it mirrors and follows.
	Actors, Feeds int
	// Frame is the last that it has played, and Lag how many more it has heard of.
	Frame uint64
	Lag   int
	// Silence is the time since it last heard of a frame.
	Silence time.Duration
}

// Status returns how it stands.
func (g *Gateway) Status() GatewayStatus {
	status := GatewayStatus{Draining: g.draining, Drained: g.draining && len(g.retiring) == 0}
	if u := g.upstream; u != nil {
		status.Ready, status.Drained = u.takesPlayers(), status.Drained && len(u.seats) == 0 && u.server.roster.isEmpty()
		status.Players, status.Actors, status.Feeds = u.server.roster.count, u.follower.Len(), u.interest.Len()
		status.Servers = len(u.games)
		status.Frame, status.Lag, status.Silence = u.server.Frame()-1, u.lag(), g.time.now-u.heardAt()
	}
	return status
}
