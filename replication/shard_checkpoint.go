package replication

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"sync"
	"time"

	"github.com/repgraph/repgraph/internal/cellmap"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/replication/internal/handover"
	"github.com/repgraph/repgraph/replication/internal/saving"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// checkpoints takes a server's, one at a time.
//
//	taking actors, over some frames ──▶ encoding, in the background ──▶ the agent commits it
type checkpoints struct {
	job    *checkpointJob
	dueAt  time.Duration
	founds bool // the server has filled a new world

	// isLast says that the server has closed, and has taken the checkpoint with which it resigns.
	isLast   bool
	hasHeir  bool // another server is there to go on from it
	closedAt time.Duration
	endAt    time.Duration // once it has resigned
}

type checkpointJob struct {
	handover.Checkpoint
	about    cellmap.Checkpoint
	capture  *saving.Capture
	snapshot *store.Snapshot // nil once it has every actor
	encoded  chan struct{}   // closed once data and err are set
	data     []byte
	err      error
}

// checkpointFormat is the first byte of a stored checkpoint.
const checkpointFormat = 1

var checkpointCodec = sync.OnceValue(func() *exact.Codec {
	codec, err := exact.CompileFields(reflect.TypeFor[handover.Checkpoint]())
	if err != nil {
		panic(err) // any test of a checkpoint would have met it
	}
	return codec
})

func readCheckpoint(data []byte) (*handover.Checkpoint, error) {
	if len(data) == 0 || data[0] != checkpointFormat {
		return nil, errors.New("it is not of a format that this build reads")
	}
	c := new(handover.Checkpoint)
	return c, exact.NewDescribed(checkpointCodec(), "checkpoint").Read(data[1:], layout.PtrTo(c))
}

func (sh *shard) goOnWithCheckpoint() {
	const leastActors = 1024
	c, s := &sh.checkpoints, sh.server
	if c.job == nil && !sh.agent.IsCommitting() && !c.isLast && s.time.now >= c.dueAt {
		c.job, c.dueAt = sh.startCheckpoint(), s.time.now+sh.config.Checkpoint
	}
	job := c.job
	if job == nil {
		return
	}
	frames := max(int(sh.config.Checkpoint.Seconds()*float64(s.TickRate()))/2, 1)
	if job.snapshot != nil && job.snapshot.Advance(max(job.snapshot.Len()/frames+1, leastActors)) {
		job.snapshot = nil
		sh.config.Background(job.encode)
	}
	select {
	case <-job.encoded:
	default:
		return
	}
	switch {
	case job.err != nil:
		c.job = nil
		s.Report(fmt.Errorf("a checkpoint failed: %w", job.err))
	case !sh.agent.IsCommitting():
		c.job = nil
		sh.stats.Checkpoints++
		sh.agent.Commit(job.about, job.data, c.isLast)
	}
}

// startCheckpoint takes all that cannot wait: the ledger and the players, as of this frame.
func (sh *shard) startCheckpoint() *checkpointJob {
	s, m := sh.server, sh.worldMap
	job := &checkpointJob{
		about:   cellmap.Checkpoint{Round: m.Round, Generation: m.Generation, Recovered: sh.recovery.restored, Founds: sh.checkpoints.founds},
		capture: sh.newCapture(), encoded: make(chan struct{}),
	}
	job.Era, job.Epoch = m.Era, sh.ledger.NextEpoch()
	job.Offers, job.Receipts = sh.ledger.Offers(func(feed.ID) bool { return true }), sh.ledger.Receipts()
	for _, c := range sh.stubs.byName {
		job.capture.Name(c.InGraph(), c.player)
	}
	players := sh.players()
	for _, c := range players {
		job.capture.Name(c.InGraph(), sh.nameOf(c))
	}
	for _, c := range players {
		c.addTo(job.capture, c.player)
		job.Players = append(job.Players, sh.playerNote(c))
	}
	job.capture.TakeGroupsAndData()
	for site := range s.world.Sites().Vacant() {
		job.capture.TakeTombstone(site.Tombstone())
	}
	job.snapshot = s.world.StartSnapshot(func(o *store.Object) {
		job.capture.TakeActor(o)
		if data := s.handovers.packActor(handleOf(o)); data != nil {
			job.Actors = append(job.Actors, handover.Actor{ID: o.ID(), Data: data})
		}
	})
	return job
}

// encode touches nothing of the server's.
func (job *checkpointJob) encode() {
	defer close(job.encoded)
	if job.Save, job.err = encodeCapture(job.capture); job.err == nil {
		job.data, job.err = exact.NewDescribed(checkpointCodec(), "checkpoint").Append([]byte{checkpointFormat}, layout.PtrTo(&job.Checkpoint))
	}
}

// close takes the checkpoint with which the server resigns. Its players stay with their gateways, and
// another server goes on with them. It reports whether there is one.
func (sh *shard) close() (hasHeir bool) {
	c := &sh.checkpoints
	if !sh.playing {
		sh.agent.Stop()
		c.hasHeir = true
	}
	if sh.isOver() || !sh.playing {
		return sh.hasLeft()
	}
	if c.job != nil && c.job.snapshot != nil {
		c.job.snapshot.Advance(c.job.snapshot.Len())
	}
	sh.agent.Lease.Read = maps.Clone(sh.read)
	for _, p := range sh.peers {
		sh.agent.Lease.Read[p.ID] = p.pipe.Refuse()
		sh.takeNotes(p, true)
	}
	c.job, c.isLast, c.closedAt = sh.startCheckpoint(), true, sh.server.time.now
	c.job.snapshot.Advance(c.job.snapshot.Len())
	c.job.snapshot, c.job.Mail, c.job.Links = nil, sh.unsettledMail(), sh.encodeLinks(sh.players())
	c.job.encode()
	c.hasHeir = len(sh.peers) > 0
	return c.hasHeir
}

// goOnClosing resigns once the others have all that the server has sent them, or have had time to.
func (sh *shard) goOnClosing() {
	const flushTime, patience, lingerTime = 3 * time.Second, 15 * time.Second, 300 * time.Millisecond
	c, now := &sh.checkpoints, sh.server.time.now
	if sh.err != nil {
		return
	}
	flushed := true
	for _, p := range sh.peers {
		flushed = flushed && p.pipe.Backlog() == 0
	}
	for _, session := range sh.sessions {
		flushed = flushed && session.played >= sh.server.Frame()-1
	}
	sh.out.RepeatLast()
	if flushed || now > c.closedAt+flushTime {
		sh.goOnWithCheckpoint()
	}
	if sh.agent.HasResigned() && c.endAt == 0 {
		c.endAt = now + lingerTime
	}
	if now >= c.closedAt+patience && c.endAt == 0 {
		sh.stop(errors.New("the server's last checkpoint was not stored in time, so the world goes on from the one before"))
	}
	sh.flush()
	if !sh.isClosing() {
		sh.agent.Stop()
	}
}

func (sh *shard) isClosing() bool {
	c := &sh.checkpoints
	return c.isLast && sh.err == nil && (c.endAt == 0 || sh.server.time.now < c.endAt)
}
