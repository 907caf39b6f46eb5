package replication

import (
	"cmp"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/follow"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// An upstream is the world that a gateway serves. It plays each frame of that world's game servers, in
// order, as a frame of the same number on its own server. So a client is sent what a game server
// itself would have sent it, and a message that is lost only makes the gateway wait.
//
// It waits one frame at most for a game server that is behind the others. That one is then late: its
// frames are played as they come, and nobody waits for it until it has caught up.
type upstream struct {
	gateway  *Gateway
	server   *Server
	follower *follow.Follower
	interest *follow.Interest
	world    []feed.Key
	servedAt time.Duration

	games   []*gameServer
	shared  relay.Shared // the latest that any has said
	burials []burial
	policy  relay.Policy // in force
	sighted []string     // classes
	ranges  []relay.Range

	seating
}

const (
	// A gateway that is more than rushLag frames behind sends only the last of every rushFrames.
	rushLag, rushFrames = 3, 8
	// stallFrames is how long it waits for a frame before it serves its clients without one.
	stallFrames = 3
)

func newUpstream(g *Gateway, charter *relay.Charter, frame uint64) (*upstream, error) {
	s, err := g.newServer(charter)
	if err != nil {
		return nil, err
	}
	u := &upstream{gateway: g, server: s, interest: follow.NewInterest(g.subscriber), servedAt: g.time.now, policy: charter.Policies[0]}
	u.follower = follow.New(s.world, s.Graph(), s.catalog, mirrorHost{s, u})
	u.startSeating()
	s.upstream, s.clock = u, charter.Clock
	s.world.SkipTo(frame + 1)
	if charter.Shared != nil {
		u.shared = *charter.Shared
	}
	u.interest.Replace(&u.world, []feed.Key{relay.WorldKey}, frame)
	if g.config.OnServer != nil {
		g.config.OnServer(s)
	}
	return u, nil
}

func (u *upstream) game(id feed.ID) *gameServer {
	for _, game := range u.games {
		if game.source.ID == id {
			return game
		}
	}
	return nil
}

func (u *upstream) takesPlayers() bool {
	return !u.gateway.draining && slices.ContainsFunc(u.games, (*gameServer).isLive)
}

// heardAt returns when any game server was last heard.
func (u *upstream) heardAt() (at time.Duration) {
	for _, game := range u.games {
		at = max(at, game.source.HeardAt())
	}
	return at
}

// lag returns how many frames have been heard of, and not yet sent.
func (u *upstream) lag() (frames int) {
	for _, game := range u.games {
		if newest := game.source.NewestFrame(); newest >= u.server.Frame() {
			frames = max(frames, int(min(newest+1-u.server.Frame(), 1<<30)))
		}
	}
	return frames
}

func (u *upstream) step(now time.Time, transports []netcore.Transport) {
	g, s := u.gateway, u.server
	s.Receive(now, transports...)
	if err := u.sendFrames(now, transports); err != nil {
		g.endpoint.Refuse(err)
		g.retire("the gateway cannot follow a game server")
		return
	}
	if frame := time.Second / time.Duration(s.TickRate()); g.time.now-u.servedAt >= stallFrames*frame {
		u.servedAt = g.time.now - (stallFrames-1)*frame
		u.keepAlive(transports)
	}
	u.sendUplinks()
	for _, game := range u.games {
		if why := game.whyLost(); why != "" && len(u.games) == 1 {
			g.retire(why)
			return
		} else if why != "" {
			u.lose(game, why)
		}
	}
}

func (u *upstream) sendFrames(now time.Time, transports []netcore.Transport) error {
	g, s := u.gateway, u.server
	for sent := 1; sent <= rushFrames; sent++ {
		if err := u.playArrived(); err != nil || !u.frameIsDue() {
			return err
		}
		s.sender.SetRushed(u.lag() > rushLag && sent < rushFrames && slices.ContainsFunc(u.games, (*gameServer).hasNext))
		s.Send(now, transports...)
		u.afterFrame()
		if g.config.AfterFrame != nil {
			g.config.AfterFrame(s)
		}
	}
	return nil
}

// playArrived plays all that has come for the frame being built. One frame can free another's.
func (u *upstream) playArrived() error {
	for more := true; more; {
		more = false
		for _, game := range u.games {
			if u.game(game.source.ID) == game && game.mayPlay() { // another's frame may have buried it
				if err := game.play(); err != nil {
					return err
				}
				more = true
			}
		}
	}
	return nil
}

// frameIsDue reports whether to send the frame being built.
func (u *upstream) frameIsDue() bool {
	frame := u.server.Frame()
	var some, lacking, overdue bool
	for _, game := range u.games {
		if game.hasReached(frame) {
			some, overdue = true, overdue || game.source.NewestFrame() > frame
		} else {
			lacking = lacking || !game.isLate
		}
	}
	if !some || lacking && !overdue {
		return false
	}
	for _, game := range u.games {
		game.isLate = !game.hasReached(frame)
	}
	return true
}

func (u *upstream) afterFrame() {
	s := u.server
	u.servedAt, u.ranges = u.gateway.time.now, u.ranges[:0]
	for _, game := range u.games {
		u.ranges = append(u.ranges, game.held.Ranges()...)
	}
	slices.SortFunc(u.ranges, func(a, b relay.Range) int { return cmp.Or(cmp.Compare(a.Tier, b.Tier), cmp.Compare(b.Reach, a.Reach)) })
	u.ranges = slices.CompactFunc(u.ranges, func(a, b relay.Range) bool { return a.Tier == b.Tier })
	for _, p := range s.roster.joined {
		if p != nil {
			p.seat.afterFrame()
		}
	}
	if linger := 2 * relay.LingerFrames(s.TickRate()); s.Frame() > linger {
		u.interest.Expire(s.Frame()-linger, u.unfollow)
	}
}

func (u *upstream) unfollow(key feed.Key) {
	for _, game := range u.games {
		u.follower.Unfollow(&game.held, key)
	}
}

// keepAlive serves the clients while no frame comes.
func (u *upstream) keepAlive(transports []netcore.Transport) {
	s := u.server
	const most = 4 << 10 // bytes
	for p := range s.roster.served() {
		rate := cmp.Or(int(p.seat.bandwidth), s.Graph().Config().Bandwidth)
		s.sender.KeepAlive(s.time.now, &p.out, min(rate/s.TickRate(), most))
	}
	for _, p := range s.roster.greeting {
		if p.hasSpoken() {
			s.sender.KeepAlive(s.time.now, &p.out, most)
		}
	}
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
