package replication

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/cellmap"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/handover"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/saving"
)

// The files shard_*.go are a game server's part in a world that has several. Packages cellmap and
// handover say why that is safe. A frame goes like this:
//
//	Receive   follow the map; play the neighbours' ghosts; take their notes, of which offers
//	          bring actors; restore what the dead have left; then the gateways' letters
//	the game
//	Send      commit; choose and save the families that leave; export; step; offer those
//	          families; go on with a checkpoint

// ErrFenced is the cause of the error with which a game server stops when the others of its world
// have taken it for dead, as after a long pause. Nothing that it did since its last checkpoint counts.
var ErrFenced = cellmap.ErrFenced

var errSpawnedEarly = errors.New("actors were spawned before the server's first frame, so a shared world would gain them again at each start " +
	"of each server; spawn and place them in Populate")

// A shard is one game server's share of a world.
type shard struct {
	*gateways
	config introspect.ShardConfig
	agent  *cellmap.Agent
	err    error

	worldMap *cellmap.Map // nil until it is a member
	revision uint64
	self     cellmap.Member
	peers    []*shardPeer // the other members, in order
	playing  bool
	draining bool

	pacing      pacing
	territory   territory
	ghosts      ghosts
	ledger      handover.Ledger
	departures  departures
	stubs       stubs
	read        map[feed.ID]uint64 // how far it has read the pipes of those in the graves
	seers       map[ID]map[*remote]bool
	searches    searches
	broadcasts  broadcasts
	checkpoints checkpoints
	recovery    recovery
	stats       introspect.ShardStats
	crossings   crossings

	notes exact.Of[handover.Note]
	links exact.Of[[]handover.Link]
}

func (s *Server) shareWorld(endpoint *feed.Endpoint, config introspect.ShardConfig) (*shard, error) {
	switch {
	case s.world.Len() > 0:
		return nil, errSpawnedEarly
	case s.Frame() > 1:
		return nil, errors.New("a server joins a shared world before its first frame")
	case s.config.Autosave.Path != "" || len(s.saves.data) > 0:
		return nil, errors.New("a shared world has checkpoints in place of Autosave, and no AddSaveData; keep such data in an actor with no position")
	}
	if _, err := s.saves.host(); err != nil {
		return nil, fmt.Errorf("actors pass between game servers as saves: %w", err)
	}
	if err := s.serveGateways(endpoint); err != nil {
		return nil, err
	}
	config.Checkpoint = cmp.Or(config.Checkpoint, 3*time.Second)
	sh := &shard{gateways: s.gateways, config: config, read: map[feed.ID]uint64{}}
	sh.agent = cellmap.NewAgent(config.Store, cellmap.Config{
		ID: endpoint.ID(), Name: config.Name, Grid: config.Grid, TickRate: s.TickRate(), Lease: config.Lease, CoolDown: config.CoolDown,
		Hears: func(id feed.ID, within time.Duration) bool { return sh.hearsWithin(sh.peer(id), within) },
	})
	sh.agent.Lease.Build = s.catalog.Build().Number
	sh.startGhosts()
	sh.startTerritory()
	facts.In(s.Graph()).WatchFacts(s.saves.beforeFactsChange)
	s.shard = sh
	return sh, nil
}

// Prepare implements [introspect.Shard].
func (sh *shard) Prepare(now time.Time) (ready bool, err error) {
	if !sh.playing && sh.err == nil {
		sh.server.time.set(now)
		sh.listen(now)
		sh.startPlaying(now)
		sh.beat()
		sh.flush()
	}
	return sh.playing, sh.err
}

// listen takes what has come, and follows the map.
func (sh *shard) listen(now time.Time) {
	if sh.err != nil {
		return
	}
	s := sh.server
	sh.pacing.now = now
	sh.agent.Step(now, s.time.now)
	if err := sh.agent.Err(); err != nil {
		sh.stop(err)
		return
	}
	sh.endpoint.Poll(now, s.time.now)
	if m, revision := sh.agent.Map(); revision > sh.revision {
		sh.followMap(m, revision)
	}
}

// stop is for a server that can no longer be a part of its world. It says nothing more to anyone, and
// calls none of the game's hooks, since its players and actors live on elsewhere.
func (sh *shard) stop(why error) {
	sh.err, sh.server.roster.closed = why, true
	sh.agent.Stop()
	sh.server.Report(why)
}

// Stop implements [introspect.Shard].
func (sh *shard) Stop() { sh.agent.Stop() }

// Err implements [introspect.Shard].
func (sh *shard) Err() error { return sh.err }

// isOver reports whether the server has played its last frame in the world.
func (sh *shard) isOver() bool { return sh.err != nil || sh.checkpoints.isLast }

// hasLeft reports whether it has also nothing more to say to its players. The last server of a world sees them off.
func (sh *shard) hasLeft() bool { return sh.err != nil || sh.checkpoints.hasHeir }

func (sh *shard) followMap(m *cellmap.Map, revision uint64) {
	before := sh.worldMap
	sh.worldMap, sh.revision, sh.self = m, revision, *m.Member(sh.endpoint.ID())
	for _, p := range slices.Clone(sh.peers) {
		if m.Member(p.ID) == nil {
			sh.fence(p)
		}
	}
	for _, member := range m.Members {
		if member.ID != sh.self.ID && sh.peer(member.ID) == nil {
			p := &shardPeer{Member: member, pipe: sh.endpoint.OpenPipe(member.ID), heardAt: sh.server.time.now}
			sh.peers = append(sh.peers, p)
			sh.tell(p, handover.Note{Schema: sh.server.catalog.JSON})
			sh.tellRecentBroadcasts(p)
		}
	}
	if before == nil || !slices.Equal(before.Owners, m.Owners) || !slices.Equal(before.Members, m.Members) {
		sh.territory.change()
	}
	if before != nil && m.RolledBack > sh.recovery.rolledBack {
		sh.recovery.rolledBackAt = sh.server.time.now
	}
	sh.recovery.rolledBack = max(sh.recovery.rolledBack, m.RolledBack)
	sh.ledger.Forget(m.Round, m.Lists)
	maps.DeleteFunc(sh.read, func(id feed.ID, _ uint64) bool { return !m.Lists(id) })
	sh.reportDeaths()
}

// startPlaying does so once the server knows the frame: from another that plays, or as the first of an era.
func (sh *shard) startPlaying(now time.Time) {
	s, m := sh.server, sh.worldMap
	if m == nil || sh.err != nil {
		return
	}
	frame, known := sh.leadingFrame(now)
	if !known && m.Starter != sh.self.ID || !sh.knowsThoseThatPlay() {
		return
	}
	if !known && m.Era > 1 {
		frame = m.Frame + uint64(10*s.TickRate()) // past any that the last era played
	}
	s.world.SkipTo(max(frame, 1))
	s.world.SetServer(sh.self.Number, sh.self.FirstID)
	s.clock, sh.playing = wire.GameClock(m.Clock), true
	sh.agent.Lease.Playing = true
	sh.agent.Hurry()
}

// knowsThoseThatPlay reports whether the server has their schemas and their map, which may be of a later era.
// It stops if its build cannot join theirs.
func (sh *shard) knowsThoseThatPlay() bool {
	for _, p := range sh.peers {
		if data, ok := p.pipe.Peek(); ok && p.beat.Frame != 0 && !p.isUnderstood {
			note, err := sh.notes.Read(data)
			if p.pipe.Pop(); err == nil {
				err = sh.takeSchema(p, note.Schema)
			}
			if err != nil {
				sh.stop(err)
			}
		}
		if p.beat.Frame != 0 && (!p.isUnderstood || p.beat.Revision > sh.revision) {
			return false
		}
	}
	return true
}

// receive is the shard's part of the start of a frame.
func (sh *shard) receive(now time.Time) {
	if sh.pacing.began.IsZero() && sh.server.world.Len() > 0 && sh.err == nil {
		sh.stop(errSpawnedEarly)
	}
	sh.pacing.beginFrame(sh.config.Clock)
	sh.listen(now)
	if sh.isOver() {
		sh.goOnClosing()
		return
	}
	sh.keepPace(now)
	sh.beat()
	sh.playGhosts()
	for _, p := range sh.peers {
		sh.takeNotes(p, false)
	}
	sh.recover()
	sh.found()
	sh.stubs.expire(sh)
	sh.flush()
}

// found fills a new world, if that falls to this server.
func (sh *shard) found() {
	if m := sh.worldMap; !m.Founded && m.Founder == sh.self.ID && !sh.checkpoints.founds {
		sh.checkpoints.founds, sh.checkpoints.dueAt = true, 0
		if sh.config.Populate != nil {
			sh.server.log.Run("Populate", sh.config.Populate)
		}
	}
}

// endFrame comes after all of a frame's hooks.
func (sh *shard) endFrame() {
	s := sh.server
	if sh.isOver() {
		return
	}
	sh.territory.sweep()
	sh.endSearches()
	sh.shareSights()
	sh.goOnWithCheckpoint()
	lease := &sh.agent.Lease
	if ready := sh.isReady(); ready != lease.Ready || sh.draining != lease.Draining {
		lease.Ready, lease.Draining = ready, sh.draining
		sh.agent.Hurry()
	}
	lease.Frame, lease.LastID, lease.Players = s.Frame(), s.world.LastID(), s.roster.count
	lease.FrameTime, lease.Actors = sh.pacing.endFrame(sh.config.Clock), sh.territory.counted
	sh.flush()
}

// isReady reports whether it can take players. It must first know which broadcasts are old.
func (sh *shard) isReady() bool {
	return sh.agent.Lease.Ready || !slices.ContainsFunc(sh.peers, func(p *shardPeer) bool { return !p.hasToldRecent })
}

func (sh *shard) flush() {
	if sh.err != nil {
		return
	}
	for _, p := range sh.peers {
		p.pipe.Flush()
	}
	sh.endpoint.Flush()
}

// shared returns what the gateways are to know.
func (sh *shard) shared() *relay.Shared {
	m := sh.worldMap
	shared := &relay.Shared{
		Era: m.Era, Revision: sh.revision, Generation: m.Generation, Draining: sh.draining || !sh.agent.Lease.Ready,
		Recovered: max(m.Recovered, sh.recovery.restored), RolledBack: sh.recovery.rolledBack,
	}
	for _, member := range m.Members {
		shared.Members = append(shared.Members, member.ID)
	}
	return shared
}

// Drain implements [introspect.Shard].
func (sh *shard) Drain() {
	sh.draining = true
	sh.territory.restartSweep()
}

// Status implements [introspect.Shard].
func (sh *shard) Status() introspect.ShardStatus {
	status := introspect.ShardStatus{
		ShardStats: sh.stats, ID: sh.endpoint.ID(), Map: sh.worldMap, Revision: sh.revision, Lease: sh.agent.Lease,
		IsCoordinator: sh.agent.IsCoordinator(), Ghosts: sh.ghosts.follower.Len(), Actors: sh.exporter.Len(), Stored: sh.agent.Committed().Serial,
	}
	status.Drained = sh.isDrained()
	return status
}

// isDrained reports whether it has handed over all that it has, or no other server is staying to take that.
func (sh *shard) isDrained() bool {
	s := sh.server
	isEmpty := sh.exporter.Len()+s.roster.count+len(s.absentees.byIdentity) == 0 && sh.ledger.AllTaken()
	return sh.draining && (isEmpty || !slices.ContainsFunc(sh.peers, func(p *shardPeer) bool { return !p.beat.Draining }))
}

// saveHost returns the parts of the server that a handover or a checkpoint saves.
func (sh *shard) saveHost() saving.Host {
	host, _ := sh.server.saves.host() // it did not fail as the server joined
	host.Data, host.Merges = nil, true
	return host
}
