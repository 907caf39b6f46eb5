package replication

import (
	"maps"
	"time"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/replication/internal/handover"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A call to all, or to a group, goes to every game server, and each sends it to its own players. A player
// that is on its way between two could miss it or get it twice. So each server's broadcasts are numbered,
// a player takes along the numbers that it has had, and its new server makes up the difference.

type broadcasts struct {
	heard  map[feed.ID]uint64
	recent []recentBroadcast // oldest first
	bytes  int
	dead   []recentBroadcast // likewise, with no calls
}

type recentBroadcast struct {
	*handover.Broadcast
	from feed.ID
	at   time.Duration
}

// A player that takes longer than this between two servers can miss broadcasts.
const broadcastTime, broadcastBytes = time.Minute, 64 << 20

// noteDeath also forgets the servers whose broadcasts no other has any more.
func (b *broadcasts) noteDeath(server feed.ID, now time.Duration) {
	b.dead = append(b.dead, recentBroadcast{from: server, at: now})
	for ; now-b.dead[0].at > 2*broadcastTime; b.dead = b.dead[1:] {
		delete(b.heard, b.dead[0].from)
	}
}

func (b *broadcasts) note(from feed.ID, broadcast *handover.Broadcast, now time.Duration) {
	if b.heard == nil {
		b.heard = map[feed.ID]uint64{}
	}
	b.heard[from] = broadcast.Serial
	if broadcast.Call != nil {
		b.recent, b.bytes = append(b.recent, recentBroadcast{broadcast, from, now}), b.bytes+logCost(broadcast.Call)
	}
	for len(b.recent) > 0 && (now-b.recent[0].at > broadcastTime || b.bytes > broadcastBytes) {
		b.bytes -= logCost(b.recent[0].Call)
		b.recent[0], b.recent = recentBroadcast{}, b.recent[1:]
	}
}

// heardBy returns what one of this server's players has had.
func (b *broadcasts) heardBy(r *remote) map[feed.ID]uint64 {
	heard := map[feed.ID]uint64{}
	maps.Copy(heard, b.heard)
	for server, serial := range r.heard {
		heard[server] = max(heard[server], serial)
	}
	return heard
}

// broadcast is for a call that this server's own players have been sent. The group is empty for all.
func (sh *shard) broadcast(call *store.Call, group string) {
	b := &handover.Broadcast{Serial: sh.broadcasts.heard[sh.self.ID] + 1, Frame: sh.server.Frame(), Call: relay.NewCall(sh.server.world, call), Group: group}
	sh.broadcasts.note(sh.self.ID, b, sh.server.time.now)
	for _, p := range sh.peers {
		sh.tell(p, handover.Note{Broadcast: b})
	}
}

// tellRecentBroadcasts is for a new member, which may be given players that have missed them.
func (sh *shard) tellRecentBroadcasts(p *shardPeer) {
	for _, b := range sh.broadcasts.recent {
		if b.from == sh.self.ID {
			sh.tell(p, handover.Note{Broadcast: b.Broadcast})
		}
	}
	sh.tell(p, handover.Note{Broadcast: &handover.Broadcast{Serial: sh.broadcasts.heard[sh.self.ID]}})
}

func (sh *shard) takeBroadcast(p *shardPeer, b *handover.Broadcast) error {
	s, from := sh.server, p.ID
	if b.Call == nil || !p.hasToldRecent {
		sh.broadcasts.note(from, b, s.time.now)
		p.hasToldRecent = b.Call == nil
		return nil
	}
	call, err := b.Call.In(s.world, s.catalog)
	if err != nil || call.Def.Target != nil {
		return relay.ErrMalformed
	}
	sh.broadcasts.note(from, b, s.time.now)
	for c := range s.Conns() {
		if r := c.peer.remote; r != nil && r.heard[from] < b.Serial && (b.Group == "" || s.driver.IsMember(c.InGraph(), b.Group)) {
			r.sendCall(call)
		}
	}
	return nil
}

// catchUp sends a player that has arrived the broadcasts that came here before it, and not to its last server.
func (sh *shard) catchUp(r *remote) {
	s := sh.server
	for _, b := range sh.broadcasts.recent {
		heard, knowsSender := r.heard[b.from]
		isFromBefore := !knowsSender && b.Frame < r.hearsFrom // as when that had left before the player's last server joined
		if heard >= b.Serial || isFromBefore || s.time.now-b.at > broadcastTime || b.Group != "" && !s.driver.IsMember(r.peer.handle, b.Group) {
			continue
		}
		if call, err := b.Call.In(s.world, s.catalog); err == nil && call.Def.Target == nil {
			r.sendCall(call)
		}
	}
	maps.DeleteFunc(r.heard, func(server feed.ID, serial uint64) bool { return serial <= sh.broadcasts.heard[server] })
}
