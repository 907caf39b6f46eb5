package replication

import (
	"errors"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/replication/internal/follow"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// A gameServer is a gateway's session with one.
type gameServer struct {
	*upstream
	source *feed.Source
	held   follow.Source
	played uint64 // the last of its frames
	isLate bool
	// calledIn is the gateway's last frame in which it has played calls on actors.
	calledIn uint64
	// heldSince is when its next frame began to wait for another server's, or zero.
	heldSince time.Duration

	mailer   relay.Mailer
	mailedAt time.Duration
	revision uint64 // of the map, as it last said
	draining bool
	isOver   bool // it has closed, or has given the session up
}

// addGame takes the snapshot of a game server's charter, which came in a frame.
func (u *upstream) addGame(source *feed.Source, charter *relay.Charter, frame uint64) error {
	g := u.gateway
	g.sessions++
	game := &gameServer{upstream: u, source: source, held: follow.Source{ID: source.ID}, played: frame, isLate: len(u.games) > 0}
	game.mailer.Endpoint, game.mailer.To, game.mailer.Session = g.endpoint, source.ID, g.sessions
	source.WantAgain(relay.CharterKey)
	u.games = append(slices.Clone(u.games), game)
	g.log.Logger().Info().Stringer("server", source.ID).Msg("gateway has a game server")
	return game.followCharter(charter)
}

func (game *gameServer) isLive() bool { return game.source.IsLive(relay.WorldKey) }

func (game *gameServer) hasNext() bool {
	_, ready := game.source.Ready()
	return ready && !game.isOver
}

// whyLost returns why the session cannot go on, or "".
func (game *gameServer) whyLost() string {
	switch {
	case game.isOver:
		return "the game server has let the gateway go"
	case game.source.IsLost():
		return "the gateway has fallen too far behind"
	case game.gateway.time.now-game.source.HeardAt() > game.server.config.Timeout:
		return "the game server has gone silent"
	}
	return ""
}

// hasReached reports whether it has no more to add to a frame, of those that it has had.
func (game *gameServer) hasReached(frame uint64) bool {
	next, ready := game.source.Ready()
	return game.played >= frame || ready && (next > frame || game.calledIn == frame && game.source.NewestFrame() >= frame)
}

// mayPlay reports whether its next frame can go into the one being built.
func (game *gameServer) mayPlay() bool {
	frame := game.server.Frame()
	next, ready := game.source.Ready()
	return ready && next <= frame && !game.isOver && !game.awaitsCause() && (game.calledIn != frame || !game.changesCalled())
}

// awaitsCause reports whether the next frame has actors that another server's, yet to be played, hands over.
// After a while it goes ahead, and the epochs see to the rest.
func (game *gameServer) awaitsCause() bool {
	const patience = time.Second
	now := game.gateway.time.now
	if !slices.ContainsFunc(game.source.After(), func(cause feed.Cause) bool {
		other := game.game(cause.Source)
		return other != nil && other.played < cause.Frame
	}) {
		return false
	}
	if game.heldSince == 0 {
		game.heldSince = now
	}
	return now-game.heldSince < patience
}

// changesCalled reports whether the next frame could change who gets the calls that have been played.
func (game *gameServer) changesCalled() bool {
	return slices.ContainsFunc(game.source.Peek(), func(body feed.Body) bool {
		if body.Key == relay.CharterKey || game.follower.ChangesCalled(&game.held, body) {
			return true
		}
		head, err := game.readHead(body)
		return err == nil && head != nil && slices.ContainsFunc(head.List, game.changesAudience)
	})
}

// readHead returns nil unless the body is this session's private one.
func (game *gameServer) readHead(body feed.Body) (*relay.Directives, error) {
	if body.Key != feed.Private {
		return nil, nil
	}
	data, _, err := relay.ReadHead(body.Data)
	if err != nil {
		return nil, err
	}
	head, err := game.heads.Read(data)
	if err != nil || head.Session != game.mailer.Session {
		return nil, err
	}
	return head, nil
}

// play does to the gateway's server all that the game did in its next frame.
func (game *gameServer) play() error {
	s, f := game.server, game.follower
	defer s.log.Release(s.log.Hold())
	frame, _ := game.source.Ready()
	if frame <= game.played {
		return relay.ErrMalformed
	}
	game.played, game.heldSince = frame, 0
	bodies, head, err := game.takeHeads(game.source.Take())
	if err != nil {
		return err
	}
	game.welcome(head)
	for _, body := range bodies {
		if err := f.Play(&game.held, body); err != nil {
			return err
		}
	}
	f.Link()
	err = game.direct(head)
	f.Link()
	called := len(s.world.Called())
	err = errors.Join(err, f.Finish())
	if len(s.world.Called()) > called {
		game.calledIn = s.Frame()
	}
	game.dismiss(head)
	game.settleBurials()
	return err
}

// takeHeads follows the charter, and returns the bodies that have actors, with the frame's directives.
func (game *gameServer) takeHeads(bodies []feed.Body) (rest []feed.Body, head *relay.Directives, err error) {
	rest, head = bodies[:0], new(relay.Directives)
	for _, body := range bodies {
		own, err := game.readHead(body)
		switch {
		case err != nil:
		case body.Key == relay.CharterKey:
			err = game.takeCharter(body)
		case own != nil:
			rest, head = append(rest, body), own
		case body.Key != feed.Private:
			rest = append(rest, body)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return rest, head, nil
}
