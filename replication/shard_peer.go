package replication

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/cellmap"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/replication/internal/follow"
	"github.com/repgraph/repgraph/replication/internal/handover"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// A shardPeer is another living game server.
type shardPeer struct {
	cellmap.Member
	pipe    *feed.Pipe
	beat    relay.Beat // its last
	heardAt time.Duration
	beganAt time.Time // the frame of its beat, if that has come in this one
	// refusesUntil is for one that has returned an offer.
	refusesUntil time.Duration
	unacked      []handover.Mail
	// isUnderstood says that its schema has come, and is this server's or has a dialect.
	isUnderstood  bool
	dialect       follow.Dialect
	hasToldRecent bool // its broadcasts from before it knew this server
	ghostLink
	sightLink
}

func (sh *shard) peer(id feed.ID) *shardPeer {
	for _, p := range sh.peers {
		if p.ID == id {
			return p
		}
	}
	return nil
}

// hears takes nil for a server that is no member.
func (sh *shard) hears(p *shardPeer) bool {
	return sh.hearsWithin(p, cmp.Or(sh.config.Lease, 2*time.Second)/2)
}

func (sh *shard) hearsWithin(p *shardPeer, d time.Duration) bool {
	return p != nil && sh.server.time.now-p.heardAt < d
}

// fence takes nothing more from a dead server. What it had said before still counts.
func (sh *shard) fence(p *shardPeer) {
	p.pipe.Close()
	sh.read[p.ID] = p.pipe.Refuse()
	if sh.playing && !sh.isOver() {
		sh.takeNotes(p, true)
	}
	sh.peers = slices.DeleteFunc(sh.peers, func(other *shardPeer) bool { return other == p })
	sh.dropGhostsOf(p)
	sh.noteSeenBy(p, nil)
	sh.broadcasts.noteDeath(p.ID, sh.server.time.now)
	sh.takeBack(sh.self.ID, p.unacked)
}

func (sh *shard) tell(p *shardPeer, note handover.Note) (end uint64) {
	sh.room = sh.notes.Append(sh.room[:0], &note)
	return p.pipe.Send(sh.room)
}

func (sh *shard) takeSchema(from *shardPeer, description []byte) (err error) {
	if from.dialect, err = follow.NewDialect(description, sh.server.catalog); err != nil {
		return fmt.Errorf("the game server %v is of another build: %w; stop all of the world's game servers, and then start the new build", from.ID, err)
	}
	from.isUnderstood = true
	return nil
}

// takeNotes stops at an offer for a frame that has yet to come here, unless the pipe has closed.
func (sh *shard) takeNotes(from *shardPeer, all bool) {
	const furthest = 8 // frames ahead; past that, this server is about to skip
	for data, ok := from.pipe.Peek(); ok && !sh.isOver(); data, ok = from.pipe.Peek() {
		note, err := sh.notes.Read(data)
		if o, frame := note.Offer, sh.server.Frame(); err == nil && !all && o != nil && o.Frame >= frame && o.Frame < frame+furthest {
			return
		}
		from.pipe.Pop()
		if err == nil {
			err = sh.takeNote(from, note)
		}
		sh.endpoint.Refuse(err)
	}
}

func (sh *shard) takeNote(from *shardPeer, note *handover.Note) error {
	switch {
	case note.Schema != nil:
		if err := sh.takeSchema(from, note.Schema); err != nil { // it will find the same, and stop
			sh.server.log.Warn().Err(err).Msg("a game server cannot join")
		}
	case note.Offer != nil:
		return sh.takeOffer(from, note.Offer)
	case note.Taken != nil:
		sh.ledger.Taken(from.ID, *note.Taken)
	case note.Report != nil:
		sh.recovery.take(from.ID, note.Report)
	case note.Message != nil:
		sh.server.messages.take(note.Message)
	case note.Seen != nil:
		from.heardSeen = *note.Seen
	case note.Question != nil:
		sh.takeQuestion(from, note.Question)
	case note.Answer != nil:
		sh.searches.takeAnswer(from.ID, note.Answer)
	case note.Broadcast != nil:
		return sh.takeBroadcast(from, note.Broadcast)
	default:
		sh.stubs.noteGone(sh, note.Gone)
	}
	return nil
}
