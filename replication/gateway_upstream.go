package replication

import (
	"errors"
	"fmt"
	"time"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/follow"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/send"
)

// An upstream is a gateway's session with a game server. It plays each of that one's frames, in
// order, as a frame of the same number on its own server. So a client is sent what the game server
// itself would have sent it, and a frame that is lost only makes the gateway wait.
type upstream struct {
	gateway  *Gateway
	server   *Server
	source   *feed.Source
	held     follow.Source
	follower *follow.Follower
	interest *follow.Interest
	world    []feed.Key
	sighted  []string // classes
	isOver   bool     // the game server has closed, or has given the session up
	servedAt time.Duration

	seating

	heads exact.Of[relay.Directives]
}

const (
	// A gateway that is more than rushLag frames behind sends only the last of every rushFrames.
	rushLag, rushFrames = 3, 8
	// stallFrames is how long it waits for a frame before it serves its clients without one.
	stallFrames = 3
)

func newUpstream(g *Gateway, source *feed.Source, charter *relay.Charter, frame uint64) (*upstream, error) {
	s, err := g.newServer(charter)
	if err != nil {
		return nil, err
	}
	g.sessions++
	u := &upstream{gateway: g, server: s, source: source, interest: follow.NewInterest(g.subscriber), servedAt: g.time.now}
	u.follower = follow.New(s.world, s.Graph(), s.catalog, mirrorHost{u})
	u.startSeating(g.sessions)
	s.upstream = u
	s.world.SkipTo(frame + 1)
	if err := u.followCharter(charter); err != nil {
		return nil, err
	}
	u.interest.Replace(&u.world, []feed.Key{relay.WorldKey}, frame)
	if g.config.OnServer != nil {
		g.config.OnServer(s)
	}
	g.log.Logger().Info().Stringer("server", source.ID).Msg("gateway has a game server")
	return u, nil
}

func (u *upstream) takesPlayers() bool { return u.source.IsLive(relay.WorldKey) && !u.gateway.draining }

func (u *upstream) step(now time.Time, transports []netcore.Transport) {
	g, s := u.gateway, u.server
	s.Receive(now, transports...)
	if err := u.playReady(now, transports); err != nil {
		g.endpoint.Refuse(err)
		g.retire("the gateway cannot follow the game server")
		return
	}
	if frame := time.Second / time.Duration(s.TickRate()); g.time.now-u.servedAt >= stallFrames*frame {
		u.servedAt = g.time.now - (stallFrames-1)*frame
		u.keepAlive(transports)
	}
	u.sendUplink()
	switch {
	case u.isOver:
		g.retire("the game server has let the gateway go")
	case u.source.IsLost():
		g.retire("the gateway has fallen too far behind")
	case g.time.now-u.source.HeardAt() > s.config.Timeout:
		g.retire("the game server has gone silent")
	}
}

func (u *upstream) playReady(now time.Time, transports []netcore.Transport) error {
	g, s := u.gateway, u.server
	for played := 1; played <= rushFrames && !u.isOver; played++ {
		frame, ok := u.source.Ready()
		if !ok {
			break
		}
		if frame != s.Frame() {
			return fmt.Errorf("%w: frame %d follows frame %d", relay.ErrMalformed, frame, s.Frame()-1)
		}
		if err := u.play(u.source.Take()); err != nil {
			return err
		}
		_, more := u.source.Ready()
		s.sender.SetRushed(more && u.source.Lag() > rushLag && played < rushFrames && !u.isOver)
		s.Send(now, transports...)
		u.afterFrame()
		if g.config.AfterFrame != nil {
			g.config.AfterFrame(s)
		}
	}
	return nil
}

// play does to the server all that the game did in a frame.
func (u *upstream) play(bodies []feed.Body) error {
	defer u.server.log.Release(u.server.log.Hold())
	bodies, head, err := u.takeHeads(bodies)
	if err != nil {
		return err
	}
	u.welcome(head)
	for _, body := range bodies {
		if err := u.follower.Play(&u.held, body); err != nil {
			return err
		}
	}
	u.follower.Link()
	err = u.direct(head)
	u.follower.Link()
	err = errors.Join(err, u.follower.Finish())
	u.dismiss(head)
	return err
}

// takeHeads follows the charter, and returns the bodies that have actors, with the frame's directives.
func (u *upstream) takeHeads(bodies []feed.Body) (rest []feed.Body, head *relay.Directives, err error) {
	rest, head = bodies[:0], new(relay.Directives)
	for _, body := range bodies {
		switch body.Key {
		case relay.CharterKey:
			err = u.takeCharter(body.Data)
		case feed.Private:
			var data []byte
			if data, _, err = relay.ReadHead(body.Data); err == nil {
				head, err = u.heads.Read(data)
			}
			if err == nil && head.Session == u.mailer.Session {
				rest = append(rest, body)
			} else {
				head = new(relay.Directives)
			}
		default:
			rest = append(rest, body)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return rest, head, nil
}

func (u *upstream) takeCharter(data []byte) error {
	charter, err := u.gateway.charters.Read(data)
	if err != nil {
		return err
	}
	if err := u.reloadPolicies(charter.Policies); err != nil {
		u.gateway.err = err
		return err
	}
	return u.followCharter(charter)
}

func (u *upstream) afterFrame() {
	s := u.server
	u.servedAt = u.gateway.time.now
	for _, p := range s.roster.joined {
		if p != nil {
			p.seat.afterFrame()
		}
	}
	if linger := 2 * relay.LingerFrames(s.TickRate()); s.Frame() > linger {
		u.interest.Expire(s.Frame()-linger, func(key feed.Key) { u.follower.Unfollow(&u.held, key) })
	}
}

// keepAlive serves the clients while no frame comes.
func (u *upstream) keepAlive(transports []netcore.Transport) {
	s := u.server
	var conns []*send.Conn
	for p := range s.roster.served() {
		conns = append(conns, &p.out)
	}
	for _, p := range s.roster.greeting {
		if p.hasSpoken() {
			conns = append(conns, &p.out)
		}
	}
	s.sender.KeepAlive(s.time.now, conns)
	s.endStep()
	for _, t := range transports {
		t.Flush()
	}
}

// close leaves the server to see its clients off. It plans for none of them again, as its
// mirror may have stopped in the middle of a frame.
func (u *upstream) close(why netcore.Reason) {
	s := u.server
	u.interest.Close()
	u.isClosed = true
	s.sender.SetRushed(false)
	s.roster.closeFor(why)
	for _, p := range s.roster.ending {
		p.lastFrame = 0
	}
}
