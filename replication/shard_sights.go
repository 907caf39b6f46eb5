package replication

import (
	"math"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication/internal/handover"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A gateway tells a player's own game server what the player sees. That tells the writers of the
// ghosts among those, and to each of them it counts as one more viewer.

// sightLink is what goes each way between two servers for that.
type sightLink struct {
	toldSeen, heardSeen []ID
	noted               []seenActor
}

// noteSeer keeps who sees each ID, since the actor that has it here comes and goes.
func (sh *shard) noteSeer(id ID, r *remote, sees bool) {
	if sh.seers == nil {
		sh.seers = map[ID]map[*remote]bool{}
		sh.server.world.Subscribe(func(e store.Event) {
			if e.Kind == store.Created {
				for seer := range sh.seers[e.Object.ID()] {
					seer.see(e.Object.ID())
				}
			}
		})
	}
	if sh.seers[id] == nil {
		sh.seers[id] = map[*remote]bool{}
	}
	if sh.seers[id][r] = true; !sees {
		delete(sh.seers[id], r)
	}
	if len(sh.seers[id]) == 0 {
		delete(sh.seers, id)
	}
}

// shareSights does so about ten times a second, once the game has asked who sees anything.
func (sh *shard) shareSights() {
	s := sh.server
	if s.sights == nil || s.Frame()%uint64(max(s.TickRate()/10, 1)) != 0 {
		return
	}
	seen := map[*shardPeer][]ID{}
	for _, sight := range s.sights {
		for i := 0; sight != nil && i < len(sight.Seen()); i++ {
			if h, _ := s.ActorOf(sight.Seen()[i]); h.IsGhost() {
				writer := sh.likelyWriter(h.ID())
				seen[writer] = append(seen[writer], h.ID())
			}
		}
	}
	for _, p := range sh.peers {
		if slices.Sort(seen[p]); !slices.Equal(seen[p], p.toldSeen) {
			p.toldSeen = seen[p]
			sh.tell(p, handover.Note{Seen: &p.toldSeen})
		}
		sh.noteSeenBy(p, p.heardSeen)
	}
}

// noteSeenBy replaces the actors that another server's players see.
func (sh *shard) noteSeenBy(p *shardPeer, ids []ID) {
	viewer := graph.Conn{Index: math.MaxUint32 - uint32(p.Number)} // which is no connection
	for _, seen := range p.noted {
		seen.note(viewer, false)
	}
	p.noted = p.noted[:0]
	for _, id := range ids {
		if seen, ok := sh.server.seenActor(id); ok && sh.server.messages.localTarget(id) != nil {
			p.noted = append(p.noted, seen)
			seen.note(viewer, true)
		}
	}
}
