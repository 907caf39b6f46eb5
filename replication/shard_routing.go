package replication

import (
	"maps"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/cellmap"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/replication/internal/handover"
)

// A message is on one server, or in one pipe, at a time, so it runs at most once. A server that has handed its
// actor over passes it on down the same pipe, behind the offer. Any other passes it to the writer of its
// ghost, or else keeps it while it asks them all. It also keeps one for a server that has fallen silent. So a message
// is only ever lost with a server that had its actor, and had it or was about to.

// searches are for the actors of the messages that wait.
type searches struct {
	byActor map[ID]*actorSearch
	serial  uint64
}

// An actorSearch is one round of asking.
type actorSearch struct {
	serial, generation uint64
	askedAt            time.Duration
	unanswered         []feed.ID
	found              feed.ID
	isUnsure           bool
}

// route passes on a message whose actor is not here, or drops it if that is nowhere. It reports false if it must wait.
func (sh *shard) route(m *handover.Message) (done bool) {
	const mostGuesses = 8
	var next *shardPeer
	if m.Hops < mostGuesses {
		next = sh.likelyWriter(m.Target)
	}
	if next == nil {
		search := sh.searchFor(m.Target)
		if next = sh.peer(search.found); next == nil {
			return len(search.unanswered) == 0 && !search.isUnsure
		}
	}
	if !sh.hearsWithin(next, 3*sh.beatInterval()) { // what goes to one that has died is lost with it
		return false
	}
	m.Hops++
	acked := next.pipe.Acked()
	for len(next.unacked) > 0 && next.unacked[0].End <= acked {
		next.unacked[0], next.unacked = handover.Mail{}, next.unacked[1:]
	}
	next.unacked = append(next.unacked, handover.Mail{Message: *m, To: next.ID, End: sh.tell(next, handover.Note{Message: m})})
	return true
}

func (sh *shard) likelyWriter(id ID) *shardPeer {
	if p := sh.peer(sh.ledger.WentTo(id)); p != nil {
		return p
	}
	if source := sh.ghosts.follower.WriterOf(id); source != nil {
		return sh.peer(source.ID)
	}
	return nil
}

// searchFor returns the search for an actor, which it starts if there is none, or one has died since.
func (sh *shard) searchFor(id ID) *actorSearch {
	ss := &sh.searches
	if search := ss.byActor[id]; search != nil && search.generation == sh.worldMap.Generation {
		return search
	}
	ss.serial++
	search := &actorSearch{serial: ss.serial, generation: sh.worldMap.Generation, askedAt: sh.server.time.now, isUnsure: sh.mayBePassing(id)}
	for _, p := range sh.peers {
		search.unanswered = append(search.unanswered, p.ID)
		sh.tell(p, handover.Note{Question: &handover.Question{Serial: search.serial, Actor: id, Revision: sh.revision}})
	}
	if ss.byActor == nil {
		ss.byActor = map[ID]*actorSearch{}
	}
	ss.byActor[id] = search
	return search
}

// mayBePassing reports whether an actor could live though no server has it, or could have dodged a search.
func (sh *shard) mayBePassing(id ID) bool { return sh.ledger.WentTo(id) != 0 || sh.isRecovering() }

func (sh *shard) takeQuestion(from *shardPeer, q *handover.Question) {
	sh.tell(from, handover.Note{Answer: &handover.Answer{
		Question: *q, Has: sh.server.messages.localTarget(q.Actor) != nil, IsUnsure: sh.mayBePassing(q.Actor) || q.Revision < sh.revision,
	}})
}

func (ss *searches) takeAnswer(from feed.ID, answer *handover.Answer) {
	search := ss.byActor[answer.Actor]
	if search == nil || search.serial != answer.Serial {
		return
	}
	search.unanswered = slices.DeleteFunc(search.unanswered, func(id feed.ID) bool { return id == from })
	if search.isUnsure = search.isUnsure || answer.IsUnsure; answer.Has {
		search.found = from
	}
}

// endSearches follows the frame's messages. Those that still wait will ask again.
func (sh *shard) endSearches() {
	const pause = 200 * time.Millisecond
	maps.DeleteFunc(sh.searches.byActor, func(_ ID, s *actorSearch) bool {
		hasEnded := len(s.unanswered) == 0 && (!s.isUnsure || sh.server.time.now-s.askedAt > pause)
		return hasEnded || s.found != 0 || s.generation != sh.worldMap.Generation
	})
}

// takeBack is for mail from a server to the dead. It takes the messages that are sure not to have arrived.
func (sh *shard) takeBack(from feed.ID, mail []handover.Mail) {
	for _, m := range mail {
		isUnread := func(g cellmap.Grave) bool { return g.ID == m.To && g.Read != nil && m.End > g.Read[from] }
		if m.To == 0 || slices.ContainsFunc(sh.worldMap.Dead, isUnread) {
			sh.server.messages.take(&m.Message)
		}
	}
}

// unsettledMail returns the messages that the server has, or that another may lack.
func (sh *shard) unsettledMail() (mail []handover.Mail) {
	for _, m := range sh.server.messages.waiting {
		mail = append(mail, handover.Mail{Message: *m})
	}
	for _, p := range sh.peers {
		mail = append(mail, p.unacked...)
	}
	return mail
}
