package replication

import (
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

// seating is an upstream's players, and its letters to the game server about them.
type seating struct {
	seats    map[relay.Seat]*seat // until the game server has taken their last items
	byName   map[string]*seat     // those that have joined
	lastSeat relay.Seat
	waiting  []*seat // have items that the game server has yet to take
	mailer   relay.Mailer
	mailedAt time.Duration
	isClosed bool

	letters exact.Of[relay.Letter]
	views   exact.Of[relay.View]
	viewers []spatial.Vec3 // room
}

// heartbeat is the longest time between a gateway's letters.
const heartbeat = 100 * time.Millisecond

func (u *upstream) startSeating(session uint64) {
	u.seats, u.byName = map[relay.Seat]*seat{}, map[string]*seat{}
	u.mailer.Endpoint, u.mailer.To = u.gateway.endpoint, u.source.ID
	u.mailer.Session, u.mailer.Floor = session, 1
	u.server.OnAway(func(c *Conn, why netcore.Reason) { c.peer.seat.tell(relay.Item{Away: new(why.Clipped())}) })
	u.server.OnBack(func(c *Conn) { c.peer.seat.tell(relay.Item{Back: new(c.Peer())}) })
}

// askToJoin is for a client that has said hello with the right schema. The game server decides.
func (u *upstream) askToJoin(p *peer) {
	if !u.takesPlayers() {
		p.end(u.gateway.refusal())
		return
	}
	u.lastSeat++
	p.seat = &seat{upstream: u, number: u.lastSeat, peer: p}
	u.seats[u.lastSeat] = p.seat
	p.deadline = max(p.deadline, u.server.time.now+u.server.config.Timeout)
	p.seat.tell(relay.Item{Join: &relay.Join{From: p.from, Build: p.build, Rejoin: p.rejoin}})
}

func (u *upstream) drain() {
	for _, number := range slices.Sorted(maps.Keys(u.seats)) {
		if st := u.seats[number]; !st.peer.isEnded() && !st.isDraining {
			st.isDraining = true
			st.tell(relay.Item{Drain: true})
		}
	}
}

func (u *upstream) sendUplink() {
	m, now := &u.mailer, u.gateway.time.now
	m.Frame = u.server.Frame() - 1
	u.waiting = slices.DeleteFunc(u.waiting, func(st *seat) bool {
		st.outbox.Send(m, now)
		st.isWaiting = !st.outbox.IsEmpty()
		return !st.isWaiting
	})
	if len(m.Items) > 0 || now-u.mailedAt >= heartbeat || u.isOver {
		m.Send()
		u.mailedAt = now
	}
}

func (u *upstream) takeLetter(data []byte) error {
	letter, err := u.letters.Read(data)
	if err != nil || letter.Ack == nil {
		return errors.Join(relay.ErrMalformed, err)
	}
	if letter.Ack.Session != u.mailer.Session {
		return nil
	}
	u.isOver = u.isOver || letter.Ack.Over
	for _, taken := range letter.Ack.Taken {
		st := u.seats[taken.Seat]
		if st == nil {
			continue
		}
		st.outbox.Take(taken.Number, u.gateway.time.now)
		if st.hasLeft && st.outbox.IsEmpty() {
			delete(u.seats, st.number)
		}
	}
	for m := &u.mailer; m.Floor <= u.lastSeat && (u.seats[m.Floor] == nil || u.seats[m.Floor].outbox.Taken() > 0); {
		m.Floor++
	}
	return nil
}

// seatOf returns the seat that a directive is for, unless its client has gone.
func (u *upstream) seatOf(d *relay.Directive) *seat {
	if st := u.seats[d.Seat]; st != nil && !st.peer.isEnded() {
		return st
	}
	return nil
}

// welcome comes before a frame's facts, which may name the new players.
func (u *upstream) welcome(head *relay.Directives) {
	for i := range head.List {
		d := &head.List[i]
		if st := u.seatOf(d); st != nil && d.Welcome != nil && !st.peer.joined {
			st.welcome(d.Welcome)
		}
	}
}

// direct comes after the frame's actors, which its directives may name.
func (u *upstream) direct(head *relay.Directives) error {
	calls := make([]*store.Call, len(head.Calls))
	for i, call := range head.Calls {
		var err error
		if calls[i], err = call.In(u.server.world, u.server.catalog); err != nil || calls[i].Def.Target != nil {
			return errors.Join(relay.ErrMalformed, err)
		}
	}
	for i := range head.List {
		d := &head.List[i]
		if st := u.seatOf(d); st != nil && st.peer.joined {
			if err := st.follow(d, calls); err != nil {
				return err
			}
		}
	}
	return nil
}

// dismiss comes last, so that those who leave get the frame's calls.
func (u *upstream) dismiss(head *relay.Directives) {
	for i := range head.List {
		d := &head.List[i]
		st := u.seats[d.Seat]
		if st == nil || d.End == nil {
			continue
		}
		st.peer.dismiss(d.End.Reason.Clipped())
		if !d.End.Served {
			st.peer.lastFrame = 0
		}
	}
}

func (u *upstream) noteSighting(sighting graph.Sighting) {
	p, o := u.server.roster.find(sighting.Conn), u.server.world.Actor(store.Handle(sighting.Actor))
	if p != nil {
		p.seat.sights.note(sighting, o)
	}
}
