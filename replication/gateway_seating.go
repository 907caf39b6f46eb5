package replication

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
	"github.com/repgraph/repgraph/spatial"
)

// seating is an upstream's players, and its letters to the game servers about them.
type seating struct {
	seats     map[relay.Seat]*seat // until their homes have taken their last items
	byName    map[string]*seat     // those that have joined
	floor     relay.Seat
	waiting   []*seat // have items that have yet to be taken
	searching []*seat
	isClosed  bool

	letters exact.Of[relay.Letter]
	heads   exact.Of[relay.Directives]
	views   exact.Of[relay.View]
	viewers []spatial.Vec3 // room
}

const (
	// heartbeat is the longest time between a gateway's letters to a game server.
	heartbeat = 100 * time.Millisecond
	// leavePatience is how long it repeats that a client has left. The server ends a silent seat itself.
	leavePatience = 30 * time.Second
)

func (u *upstream) startSeating() {
	u.seats, u.byName, u.floor = map[relay.Seat]*seat{}, map[string]*seat{}, u.gateway.lastSeat+1
	u.server.OnAway(func(c *Conn, why netcore.Reason) { c.peer.seat.tell(relay.Item{Away: new(why.Clipped())}) })
	u.server.OnBack(func(c *Conn) { c.peer.seat.tell(relay.Item{Back: new(c.Peer())}) })
}

// askToJoin is for a client that has said hello with the right schema. A game server decides.
func (u *upstream) askToJoin(p *peer, hasAdapted bool) {
	if !u.takesPlayers() {
		p.end(u.gateway.refusal())
		return
	}
	p.seat = &seat{upstream: u, peer: p, hasAdapted: hasAdapted}
	p.deadline = max(p.deadline, u.server.time.now+u.server.config.Timeout)
	u.register(p.seat)
	p.seat.startSearch()
}

func (u *upstream) register(st *seat) {
	u.gateway.lastSeat++
	st.number, u.seats[u.gateway.lastSeat] = u.gateway.lastSeat, st
}

func (u *upstream) seatsInOrder() []*seat {
	return slices.SortedFunc(maps.Values(u.seats), func(a, b *seat) int { return cmp.Compare(a.number, b.number) })
}

func (u *upstream) drain() {
	for _, st := range u.seatsInOrder() {
		if !st.peer.isEnded() && !st.isDraining {
			st.isDraining = true
			st.tell(relay.Item{Drain: true})
		}
	}
}

func (u *upstream) sendUplinks() {
	now := u.gateway.time.now
	u.searching = slices.DeleteFunc(u.searching, (*seat).goOnSearching)
	u.waiting = slices.DeleteFunc(u.waiting, func(st *seat) bool {
		if st.hasLeft && now-st.leftAt > leavePatience {
			delete(u.seats, st.number)
		}
		st.isWaiting = !st.outbox.IsEmpty() && u.seats[st.number] == st
		if st.isWaiting && st.home != nil {
			st.outbox.Send(&st.home.mailer, now)
		}
		return !st.isWaiting
	})
	for u.floor <= u.gateway.lastSeat && !u.seats[u.floor].isJoining() {
		u.floor++
	}
	for _, game := range u.games {
		m := &game.mailer
		m.Frame, m.Floor = game.played, u.floor
		if len(m.Items) > 0 || now-game.mailedAt >= heartbeat || game.isOver {
			m.Send()
			game.mailedAt = now
		}
	}
}

// isJoining is false of nil, and of a seat that searches, as that joins under another number.
func (st *seat) isJoining() bool { return st != nil && st.search == nil && st.outbox.Taken() == 0 }

func (game *gameServer) takeLetter(data []byte) error {
	letter, err := game.letters.Read(data)
	if err != nil || letter.Ack == nil {
		return errors.Join(relay.ErrMalformed, err)
	}
	if letter.Ack.Session != game.mailer.Session {
		return nil
	}
	game.isOver = game.isOver || letter.Ack.Over
	for _, taken := range letter.Ack.Taken {
		st := game.seats[taken.Seat]
		if st == nil {
			continue
		}
		st.outbox.Take(taken.Number, game.gateway.time.now)
		isUnknown := taken.Number == 0 && st.home == game && st.movedAt == 0 && !st.isJoining()
		if st.hasLeft && (st.outbox.IsEmpty() || isUnknown && st.isEndedAtHome) {
			delete(game.seats, st.number)
		}
	}
	for _, answer := range letter.Ack.Answers {
		if st := game.seats[answer.Seat]; st != nil {
			st.takeAnswer(game, answer)
		}
	}
	return nil
}

// seatOf returns the seat that a directive is for, unless its client has gone or it has another home.
func (game *gameServer) seatOf(d *relay.Directive) *seat {
	if st := game.seats[d.Seat]; st != nil && st.home == game && !st.peer.isEnded() {
		return st
	}
	return nil
}

// welcome comes before a frame's facts, which may name the new players.
func (game *gameServer) welcome(head *relay.Directives) {
	for i := range head.List {
		d := &head.List[i]
		if st := game.seats[d.Seat]; st != nil && d.Adopt != nil {
			st.adopt(game, d.Adopt)
		}
		if st := game.seatOf(d); st != nil && d.Welcome != nil && !st.peer.joined {
			st.welcome(d.Welcome)
		}
	}
}

// direct comes after the frame's actors, which its directives may name.
func (game *gameServer) direct(head *relay.Directives) error {
	calls := make([]*store.Call, len(head.Calls))
	for i, call := range head.Calls {
		var err error
		if calls[i], err = call.In(game.server.world, game.server.catalog); err != nil || calls[i].Def.Target != nil {
			return errors.Join(relay.ErrMalformed, err)
		}
	}
	for i := range head.List {
		d := &head.List[i]
		if st := game.seatOf(d); st != nil && st.peer.joined {
			if err := st.follow(d, calls); err != nil {
				return err
			}
		}
	}
	return nil
}

// dismiss comes last, so that those who leave get the frame's calls.
func (game *gameServer) dismiss(head *relay.Directives) {
	for i := range head.List {
		switch d, st := &head.List[i], game.seats[head.List[i].Seat]; {
		case st == nil || st.home != game:
		case d.Elsewhere:
			st.startSearch()
		case d.MovesTo != 0:
			st.movedAt = game.gateway.time.now + 1 // never zero
			st.moveTo(game.game(d.MovesTo))
		case d.End != nil:
			st.isEndedAtHome = true
			st.peer.dismiss(d.End.Reason.Clipped())
			if !d.End.Served {
				st.peer.lastFrame = 0
			}
		}
	}
}

// changesAudience reports whether a directive could change which calls its player gets.
func (game *gameServer) changesAudience(d relay.Directive) bool {
	st := game.seats[d.Seat]
	if st == nil || d.View == nil {
		return d.Welcome != nil || d.Level != nil || d.End != nil
	}
	view, err := game.views.Read(d.View)
	return err != nil || view.Scope != st.scope || !slices.Equal(view.Groups, st.groups)
}

func (u *upstream) noteSighting(sighting graph.Sighting) {
	p, o := u.server.roster.find(sighting.Conn), u.server.world.Actor(store.Handle(sighting.Actor))
	if p != nil {
		p.seat.sights.note(sighting, o)
	}
}
