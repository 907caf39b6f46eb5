package replication

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/replication/internal/export"
	"github.com/repgraph/repgraph/replication/internal/follow"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A game server files its actors near a neighbour's cells in that neighbour's private feed. The neighbour
// mirrors them as a gateway would, as its ghosts. A session is the receiver's to start, in its beats.

type ghosts struct {
	subscriber *feed.Subscriber
	follower   *follow.Follower
	sessions   uint64
}

// A ghostLink is the ghosts that go each way between two servers.
type ghostLink struct {
	source        *feed.Source
	held          *follow.Source
	wantedSession uint64
	played        uint64 // the last of its frames

	outlet       *export.Outlet // nil until it wants them
	givenSession uint64
}

func (sh *shard) startGhosts() {
	s := sh.server
	sh.ghosts = ghosts{subscriber: sh.endpoint.Subscribe(), follower: follow.NewForGhosts(s.world, s.Graph(), s.catalog, mirrorHost{server: s})}
}

// playGhosts plays each frame that has come. No ghost waits for any other server's.
func (sh *shard) playGhosts() {
	s, g := sh.server, &sh.ghosts
	defer s.log.Release(s.log.Hold())
	for _, source := range g.subscriber.Sources() {
		p := sh.peer(source.ID)
		if p == nil || !p.isUnderstood {
			g.subscriber.Drop(source)
			continue
		}
		if p.source != source {
			g.sessions++
			p.source, p.held, p.wantedSession = source, &follow.Source{ID: p.ID, Dialect: p.dialect}, g.sessions
		}
		if err := sh.playGhostsOf(p); err != nil || source.IsLost() {
			sh.endpoint.Refuse(err)
			sh.stopFollowing(p)
		}
	}
	sh.endpoint.Refuse(g.follower.Finish()) // which lets go of those that nobody has claimed
	for _, p := range sh.peers {
		if p.beat.Ghosts > p.givenSession {
			p.closeOutlet()
			p.outlet, p.givenSession = export.NewPrivateOutlet(), p.beat.Ghosts
			sh.territory.restartSweep()
		}
	}
}

func (sh *shard) playGhostsOf(p *shardPeer) (err error) {
	f := sh.ghosts.follower
	for frame, ready := p.source.Ready(); ready && err == nil; frame, ready = p.source.Ready() {
		p.played = frame
		for _, body := range p.source.Take() {
			if head, _, _ := relay.ReadHead(body.Data); body.Key == feed.Private && bytes.Equal(head, ghostHead(p.wantedSession)) {
				err = f.Play(p.held, body)
				f.Link()
				err = errors.Join(err, f.Finish())
			}
		}
	}
	return err
}

// frameOf returns the frame that an object's state is from. A ghost's is its writer's.
func (s *Server) frameOf(o *store.Object) uint64 {
	if !o.IsGhost() {
		return s.Frame()
	}
	if source := s.shard.ghosts.follower.WriterOf(o.Root().ID()); source != nil && s.shard.peer(source.ID) != nil {
		return min(s.shard.peer(source.ID).played, s.Frame())
	}
	return s.Frame() - 1 // it is between two
}

func ghostHead(session uint64) []byte { return binary.AppendUvarint(nil, session) }

func (sh *shard) sendGhosts() {
	for _, p := range sh.peers {
		if p.outlet != nil && !p.outlet.IsQuiet() {
			sh.exporter.SendPrivate(p.ID, p.outlet, ghostHead(p.givenSession))
		}
	}
}

func (sh *shard) stopFollowing(p *shardPeer) {
	if g := &sh.ghosts; p.source != nil {
		g.follower.Withdraw(g.follower.Bury(p.held))
		g.subscriber.Drop(p.source)
		p.source, p.held = nil, nil
	}
}

func (sh *shard) dropGhostsOf(p *shardPeer) {
	sh.stopFollowing(p)
	p.closeOutlet()
}

func (l *ghostLink) closeOutlet() {
	if l.outlet != nil {
		l.outlet.Close()
	}
}
