package replication

import (
	"slices"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/replication/internal/handover"
)

// A message is on one server, or in one pipe, at a time. A server that has handed its actor over passes it
// on down the same pipe, behind the offer. Any other passes it to the writer of its ghost, or to the next
// server that has not had it. So it finds an actor that lives, and is run once.

type unackedMessage struct {
	*handover.Message
	end uint64 // in the pipe
}

// route passes on a message whose actor is not here. It reports false if that must wait for a recovery.
func (sh *shard) route(m *handover.Message) (done bool) {
	if !slices.Contains(m.Visited, sh.self.ID) {
		m.Visited = append(m.Visited, sh.self.ID)
	}
	isNew := func(p *shardPeer) bool { return p != nil && !slices.Contains(m.Visited, p.ID) }
	next := sh.peer(sh.ledger.WentTo(m.Target))
	if writer := sh.peer(sh.writerOf(m.Target)); next == nil && isNew(writer) {
		next = writer
	}
	if i := slices.IndexFunc(sh.peers, isNew); next == nil && i >= 0 {
		next = sh.peers[i]
	}
	const mostHops = 1 << 12
	if next == nil || m.Hops > mostHops {
		m.Visited = nil
		return !sh.isRecovering() // or else its actor has been destroyed
	}
	m.Hops++
	acked := next.pipe.Acked()
	next.unacked = slices.DeleteFunc(next.unacked, func(u unackedMessage) bool { return u.end <= acked })
	next.unacked = append(next.unacked, unackedMessage{m, sh.tell(next, handover.Note{Message: m})})
	return true
}

func (sh *shard) writerOf(id ID) feed.ID {
	if source := sh.ghosts.follower.WriterOf(id); source != nil {
		return source.ID
	}
	return 0
}

// rerouteMessages takes back those that a dead server never had.
func (sh *shard) rerouteMessages(dead *shardPeer) {
	for _, u := range dead.unacked {
		if u.end > dead.pipe.Acked() {
			u.Visited = nil
			sh.server.messages.take(u.Message)
		}
	}
}
