package replication

import (
	"errors"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/follow"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// A gateway learns of a game server's death from the others. From then on it takes nothing from that
// one, so a server that was only paused cannot write. Its actors stand still and its players wait,
// until another has restored them.

// A burial is a dead game server whose actors have yet to be restored.
type burial struct {
	generation uint64 // no earlier than that of its death
	at         time.Duration
	orphans    follow.Orphans
}

var errNewEra = errors.New("the world has started again")

// isDead reports whether a game server that knows of a revision of the map is no longer in that.
func (u *upstream) isDead(id feed.ID, revision uint64) bool {
	return revision < u.shared.Revision && !slices.Contains(u.shared.Members, id)
}

// isRecovering reports whether a dead game server's players have yet to be restored.
func (u *upstream) isRecovering() bool { return u.shared.Recovered < u.shared.Generation }

func (game *gameServer) followShared(said *relay.Shared) error {
	u, known := game.upstream, &game.shared
	if said.Era > known.Era {
		return errNewEra
	}
	game.revision, game.draining = said.Revision, said.Draining
	if said.Revision > known.Revision {
		known.Revision, known.Members, known.Generation = said.Revision, said.Members, said.Generation
	}
	for _, other := range u.games {
		if other != game && u.isDead(other.source.ID, other.revision) {
			u.bury(other)
		}
	}
	known.Recovered = max(known.Recovered, said.Recovered)
	if said.RolledBack > known.RolledBack {
		known.RolledBack = said.RolledBack
		for c := range u.server.Conns() {
			c.peer.out.Post(wire.Rollback{}.Message(), "the news of a rollback")
		}
	}
	return nil
}

func (u *upstream) bury(game *gameServer) {
	u.gateway.log.Logger().Info().Stringer("server", game.source.ID).Msg("a game server has left the world")
	u.burials = append(u.burials, burial{u.shared.Generation, u.gateway.time.now, u.follower.Bury(&game.held)})
	u.dropGame(game)
	for _, st := range u.seatsInOrder() {
		if st.home == game {
			st.loseHome()
		}
	}
}

// settleBurials follows a frame, which may have restored what the dead have left. What it has not is gone.
func (u *upstream) settleBurials() {
	const patience = time.Minute
	u.burials = slices.DeleteFunc(u.burials, func(b burial) bool {
		isDue := b.generation <= u.shared.Recovered || u.gateway.time.now-b.at > patience
		if isDue {
			u.follower.Withdraw(b.orphans)
		}
		return isDue
	})
}

// lose is for a game server that may well live. Its players rejoin, and a new session starts if it is heard again.
func (u *upstream) lose(game *gameServer, why string) {
	u.gateway.log.Logger().Info().Stringer("server", game.source.ID).Str("reason", why).Msg("gateway lost a game server")
	u.follower.Withdraw(u.follower.Bury(&game.held))
	u.dropGame(game)
	for _, st := range u.seatsInOrder() {
		if st.home == game {
			st.peer.dismiss(netcore.Reason{Code: netcore.Unavailable, Text: why})
			st.peer.lastFrame = 0
			st.loseHome()
		}
	}
}

func (u *upstream) dropGame(game *gameServer) {
	u.games = slices.DeleteFunc(slices.Clone(u.games), func(other *gameServer) bool { return other == game })
	u.gateway.subscriber.Drop(game.source)
}
