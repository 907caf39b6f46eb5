package replication

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/export"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// A gatewaySession is a game server's dealings with one gateway, for as long as neither gives the other up.
type gatewaySession struct {
	*gateways
	gateway feed.ID
	number  uint64
	heardAt time.Duration
	played  uint64 // the last frame that the gateway is known to have

	seats   map[relay.Seat]*remoteSeat
	floor   relay.Seat    // no join below it is news
	left    []*remoteSeat // are kept until the floor has passed them
	sweepAt time.Duration
	answers []relay.Answer
	acks    []*remoteSeat

	outlet *export.Outlet
	head   relay.Directives
	calls  map[*relay.Call]int // their places in the head
}

// A remoteSeat is one client's stay with the gateway.
type remoteSeat struct {
	session  *gatewaySession
	number   relay.Seat
	taken    uint64  // of its reliable items
	remote   *remote // nil once the seat has ended
	heardAt  time.Duration
	owesAck  bool
	hasMoved bool // its items are another server's to take
}

func newGatewaySession(g *gateways, gateway feed.ID, number uint64) *gatewaySession {
	return &gatewaySession{
		gateways: g, gateway: gateway, number: number, outlet: export.NewPrivateOutlet(),
		seats: map[relay.Seat]*remoteSeat{}, calls: map[*relay.Call]int{},
	}
}

func (gs *gatewaySession) take(up *relay.Uplink) error {
	gs.heardAt, gs.played = gs.server.time.now, max(gs.played, up.Frame)
	var errs []error
	for i := range up.Items {
		errs = append(errs, gs.takeItem(&up.Items[i]))
	}
	gs.floor = max(gs.floor, up.Floor)
	for len(gs.left) > 0 && gs.left[0].number < gs.floor {
		if seat := gs.left[0]; gs.seats[seat.number] == seat { // its player may have come back to it
			delete(gs.seats, seat.number)
		}
		gs.left[0], gs.left = nil, gs.left[1:]
	}
	return errors.Join(errs...)
}

// takeItem acts on each reliable item once, in order. It ignores one that comes too soon.
func (gs *gatewaySession) takeItem(item *relay.Item) error {
	seat := gs.seats[item.Seat]
	switch {
	case item.Query != nil:
		gs.answers = append(gs.answers, gs.answer(item.Seat, item.Query))
		return nil
	case seat == nil && item.Number == 1 && item.Join != nil && item.Seat >= gs.floor && len(gs.seats) < 4*gs.server.config.MaxConnections+1024:
		seat = gs.addSeat(item.Seat, 0)
	case seat == nil || seat.hasMoved:
		if item.Leave != nil {
			gs.acks = append(gs.acks, &remoteSeat{number: item.Seat})
		}
		return nil
	}
	seat.heardAt = gs.heardAt
	if item.Number != 0 {
		if !seat.owesAck {
			seat.owesAck, gs.acks = true, append(gs.acks, seat)
		}
		if item.Number != seat.taken+1 {
			return nil
		}
		seat.taken++
	}
	switch {
	case item.Number == 1 && item.Join != nil:
		gs.join(seat, item.Join)
	case seat.remote != nil:
		return seat.remote.take(item)
	}
	return nil
}

func (gs *gatewaySession) addSeat(number relay.Seat, taken uint64) *remoteSeat {
	gs.seats[number] = &remoteSeat{session: gs, number: number, taken: taken, heardAt: gs.server.time.now}
	return gs.seats[number]
}

// vacate is for a seat that has no player any more. It stays for as long as its join could be repeated.
func (seat *remoteSeat) vacate() {
	seat.remote, seat.session.left = nil, append(seat.session.left, seat)
}

// answer says whether a client belongs with this server.
func (g *gateways) answer(seat relay.Seat, q *relay.Query) relay.Answer {
	a := relay.Answer{Seat: seat, Serial: q.Serial}
	if shard := g.server.shard; shard != nil {
		a.Has, a.Passing = shard.hasPlayer(q), shard.isPassing(q)
	}
	return a
}

// dropSilentSeats is for those that their gateway has forgotten.
func (gs *gatewaySession) dropSilentSeats() {
	now, patience := gs.server.time.now, 2*gs.server.config.Timeout+feed.HistoryTime
	if now < gs.sweepAt {
		return
	}
	gs.sweepAt = now + gs.server.config.Timeout
	for _, number := range slices.Sorted(maps.Keys(gs.seats)) {
		if seat := gs.seats[number]; seat.remote != nil && now-seat.heardAt > patience {
			seat.remote.leaveSeat(netcore.Reason{Code: netcore.Broken, Text: "its gateway has lost it"})
		}
	}
}

func (gs *gatewaySession) takeAcks() (taken []relay.Taken) {
	for _, seat := range gs.acks {
		seat.owesAck, taken = false, append(taken, relay.Taken{Seat: seat.number, Number: seat.taken})
	}
	gs.acks = nil
	return taken
}

func (seat *remoteSeat) direct(d relay.Directive) {
	d.Seat = seat.number
	seat.session.head.List = append(seat.session.head.List, d)
}

func (seat *remoteSeat) directCall(call *relay.Call) {
	gs := seat.session
	if gs.calls[call] == 0 {
		gs.head.Calls = append(gs.head.Calls, call)
		gs.calls[call] = len(gs.head.Calls)
	}
	seat.direct(relay.Directive{Call: gs.calls[call]})
}

// takeHead returns the frame's directives, which last until it is next called. Even with
// none it has the session, by which the gateway knows its own actors from an earlier one's.
func (gs *gatewaySession) takeHead() []byte {
	gs.head.Session = gs.number
	gs.room = gs.directives.Append(gs.room[:0], &gs.head)
	clear(gs.head.List)
	clear(gs.calls)
	gs.head.List, gs.head.Calls = gs.head.List[:0], nil
	return gs.room
}
