package replication

import (
	"cmp"
	"hash/fnv"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// A seat's home is the game server that has its player. Where there are several, the gateway asks them
// all before a join, since one may have that identity or that connection already. It asks again if a
// home dies, or if a player that was handed over is not heard of.
//
//	searching ──▶ joining ──welcome──▶ at home ──moves to──▶ moving ──adopt──▶ at home
//	    ▲            │ it is elsewhere    │ its home dies       │ nobody adopts it
//	    └────────────┴────────────────────┴─────────────────────┘

// A search is one round of asking.
type search struct {
	query   relay.Query
	askedAt time.Duration
	// generation is the one in which it asked. A later death may give the player to one that has said no.
	generation uint64
	no         []feed.ID
}

const (
	searchRound = 300 * time.Millisecond
	// adoptPatience is how long a player may be between two game servers before the gateway asks.
	adoptPatience = 2 * time.Second
)

// loseHome is for a home that may have taken the seat's join.
func (st *seat) loseHome() {
	if !st.hasLeft && !st.peer.joined && st.search == nil {
		st.home = nil
		st.peer.end(netcore.Reason{Code: netcore.Unavailable, Text: "the game server has gone"})
		return
	}
	st.startSearch()
}

// startSearch does so unless the seat's client has gone.
func (st *seat) startSearch() {
	u := st.upstream
	st.home, st.movedAt = nil, 0
	switch {
	case st.hasLeft:
		delete(u.seats, st.number)
	case st.search == nil:
		st.search, u.searching = new(search), append(u.searching, st)
	}
}

// goOnSearching reports whether the search has ended.
func (st *seat) goOnSearching() (done bool) {
	u, p := st.upstream, st.peer
	if st.search == nil || p.isEnded() {
		return true
	}
	query := relay.Query{Serial: st.search.query.Serial + 1, Player: p.conn.player}
	if !p.joined {
		query.Identity = p.from.Identity
	}
	if p.rejoin != nil && !p.joined {
		query.Ticket = p.rejoin.Proof[:len(ticketName{})]
	}
	isStranger := query.Player == "" && query.Identity == "" && query.Ticket == nil
	hasAsked := len(u.games) >= len(u.shared.Members) && st.search.generation == u.shared.Generation &&
		!slices.ContainsFunc(u.games, func(game *gameServer) bool { return !slices.Contains(st.search.no, game.source.ID) })
	if u.shared.Era == 0 || isStranger || hasAsked && !u.isRecovering() {
		st.settleAt(u.entryFor(st), nil)
		return st.search == nil
	}
	if now := u.gateway.time.now; (st.search.query.Serial == 0 || now-st.search.askedAt > searchRound) && !u.isRecovering() {
		*st.search = search{query: query, askedAt: now, generation: u.shared.Generation}
		for _, game := range u.games {
			game.mailer.Add(relay.Item{Seat: st.number, Query: &query})
		}
	}
	return false
}

// entryFor returns where a new player joins, or nil. One identity gets the same from every gateway, so
// two logins at once still meet.
func (u *upstream) entryFor(st *seat) (best *gameServer) {
	rank := func(game *gameServer) uint64 {
		h := fnv.New64a()
		h.Write([]byte(game.source.ID.String() + st.peer.from.Identity))
		if st.peer.from.Identity == "" {
			return (h.Sum64() ^ uint64(st.number)) * 0x9e3779b97f4a7c15
		}
		return h.Sum64() * 0x9e3779b97f4a7c15
	}
	for _, game := range u.games {
		if game.isLive() && (best == nil || cmp.Or(compareBools(best.draining, game.draining), cmp.Compare(rank(game), rank(best))) > 0) {
			best = game
		}
	}
	return best
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func (st *seat) takeAnswer(from *gameServer, answer relay.Answer) {
	switch {
	case st.search == nil || answer.Serial != st.search.query.Serial || answer.Passing:
	case answer.Has:
		st.settleAt(from, &st.search.query)
	default:
		st.search.no = append(st.search.no, from.source.ID)
	}
}

// settleAt ends a search with a join, under a new number, ahead of what the client has said meanwhile.
func (st *seat) settleAt(home *gameServer, found *relay.Query) {
	if home == nil {
		return
	}
	u, p := st.upstream, st.peer
	waiting := st.outbox.Waiting()
	join := &relay.Join{From: p.from, Build: p.build, Rejoin: p.rejoin, Afresh: st.hasAdapted, Found: found}
	if p.joined {
		join.Rejoin, join.Goes = nil, &relay.GoesOn{
			Player: p.conn.player, Origin: p.out.Origin(), Calls: st.calls.latest, LastCommand: st.commands.latest,
			Levels: p.out.LoadedLevels(), LevelsHeard: p.levelsHeard,
		}
		st.sights.reportAgain()
	}
	waiting = slices.DeleteFunc(slices.Clone(waiting), func(item relay.Item) bool { return item.Join != nil })
	for i := len(waiting) - 1; i >= 0 && p.joined; i-- {
		join.Goes.Unsay(waiting[i].Message)
	}
	if p.joined { // its last home's answers may have been lost
		st.answerLoads(min(join.Goes.LevelsHeard, st.loads.asked))
	}
	delete(u.seats, st.number)
	u.register(st)
	st.home, st.search, st.outbox = home, nil, relay.Outbox{}
	st.commands.marked, st.commands.mark = st.commands.told, 0
	st.tell(relay.Item{Join: join})
	for _, item := range waiting {
		st.tell(item)
	}
	if p.conn.Away() {
		st.tell(relay.Item{Away: &netcore.Reason{Code: netcore.TimedOut}})
	}
}

// moveTo has what the client says go to another game server, from the last few packets on.
func (st *seat) moveTo(home *gameServer) {
	if home == st.home {
		return
	}
	st.home = home
	st.outbox.Take(1, st.upstream.gateway.time.now) // its join has happened, though the ack may be lost, and must not happen again
	st.outbox.Rewind()
	for i := 0; home != nil && i < len(st.lastPayloads); i++ {
		home.mailer.Add(relay.Item{Seat: st.number, Payload: st.lastPayloads[i]})
	}
}

func (st *seat) adopt(home *gameServer, adopt *relay.Adopt) {
	if adopt.Epoch <= st.epoch {
		return
	}
	st.epoch, st.movedAt, st.search = adopt.Epoch, 0, nil
	st.moveTo(home)
	st.outbox.Rewind() // what went before the offer was for a seat that it lacked
	st.sights.reportAgain()
	if adopt.Calls != st.calls.latest && st.peer.joined { // its last server's frames were not waited for
		st.loseHome()
	}
}

// keepPayload is for a world in which the player may move.
func (st *seat) keepPayload(payload []byte) {
	const kept = 4
	st.lastPayloads = append(st.lastPayloads[max(len(st.lastPayloads)-kept+1, 0):], payload)
}
