package replication

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/follow"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/send"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A seat is the part of a gateway's peer that deals with the game server. The gateway checks and
// meters what the client says, and passes it on as it came.
type seat struct {
	upstream *upstream
	number   relay.Seat
	peer     *peer
	// hasAdapted says that its client was sent the schema, and so has dropped all that it had.
	hasAdapted bool

	home         *gameServer // nil while it searches
	search       *search
	epoch        uint64        // of its last adoption
	movedAt      time.Duration // zero unless it waits for one
	lastPayloads [][]byte

	outbox                 relay.Outbox
	isWaiting, isDraining  bool
	isEndedAtHome, hasLeft bool
	leftAt                 time.Duration

	origin    uint64
	needs     follow.Needs
	scope     uint32
	bandwidth int32 // its own, if not zero
	groups    []string
	sights    seatSights
	loads     pendingLoads

	// calls counts the reliable calls on no actor. It is reported as of a message that has been acked.
	calls    progress
	commands progress // likewise, of the last reliable command as of an item that has been taken
	tags     tagProgress
	reportAt time.Duration
	reports  int

	opening  []byte // the packet that answers a rejoin, until it has arrived
	repeatAt time.Duration
}

// A progress is a count that the other side is to be told once it is safe.
type progress struct {
	latest, told uint64
	marked       uint64 // is safe once mark is reached
	mark         uint64
}

// advance returns a count that has become safe, or zero, and marks the latest if it can.
func (p *progress) advance(reached, mark uint64, canMark bool) (safe uint64) {
	if p.marked > p.told && reached >= p.mark {
		p.told, safe = p.marked, p.marked
	}
	if p.marked == p.told && canMark {
		p.marked, p.mark = p.latest, mark
	}
	return safe
}

// A tagProgress is the same for the tags of calls on actors, which are in no order. Zero is none.
type tagProgress struct{ latest, marked, mark uint64 }

func (p *tagProgress) advance(out *send.Conn) (safe uint64) {
	if out.Flow().Delivered() >= p.mark {
		safe, p.marked = p.marked, 0
	}
	if mark, canMark := out.TagMark(); p.marked == 0 && canMark {
		*p = tagProgress{marked: p.latest, mark: mark}
	}
	return safe
}

const (
	reportInterval = 250 * time.Millisecond
	// maxUplink is how much of what a client has said can wait for the game server.
	maxUplink = 8 << 20
)

// tell sends an item reliably.
func (st *seat) tell(item relay.Item) {
	u := st.upstream
	item.Seat = st.number
	st.outbox.Add(item)
	if !st.isWaiting {
		st.isWaiting, u.waiting = true, append(u.waiting, st)
	}
	if st.outbox.Bytes() > maxUplink && !st.peer.isEnded() {
		st.peer.end(netcore.Reason{Code: netcore.Overflow, Text: "the game server does not take the client's commands"})
	}
}

func (st *seat) takePayload(payload []byte) {
	p, s := st.peer, st.upstream.server
	var r bitio.Reader
	r.Reset(payload)
	for !wire.AtEnd(&r) && !p.isEnded() {
		if wire.AtInputBatch(&r) {
			s.inputs.batch.Read(&r, s.catalog)
		} else {
			s.commands.read(&r, false)
			p.charge(&r)
		}
	}
	if r.Err() != nil {
		p.noteMalformed("packet", r.Err())
		return
	}
	if st.home == nil || p.isEnded() {
		return
	}
	payload = bytes.Clone(payload)
	st.outbox.Send(&st.home.mailer, st.upstream.gateway.time.now) // so that it overtakes no reliable command
	st.home.mailer.Add(relay.Item{Seat: st.number, Payload: payload})
	if st.upstream.shared.Era != 0 {
		st.keepPayload(payload)
	}
}

// takeMessage is for a level, a report of lags or a command, whose kind has been read.
func (st *seat) takeMessage(kind wire.MessageKind, r *bitio.Reader, msg []byte) {
	var command uint64
	switch kind {
	case wire.MessageLevel:
		st.peer.levelsHeard++
		if level := wire.ReadLevel(r); level.Loaded && level.Name != "" {
			st.loads.asked = st.peer.levelsHeard
		}
	case wire.MessageLags:
		wire.ReadLags(r)
	default:
		command = st.upstream.server.commands.read(r, true).Number
	}
	if st.peer.charge(r) && !st.isDraining { // its next gateway will have it
		st.commands.latest = max(st.commands.latest, command)
		st.tell(relay.Item{Message: bytes.Clone(msg)})
	}
}

func (st *seat) welcome(w *relay.Welcome) {
	u, p := st.upstream, st.peer
	if old := u.byName[w.Player]; old != nil { // it has rejoined through the gateway that it had
		old.peer.end(netcore.Reason{Code: netcore.Broken, Text: "the client has a new link"})
		u.server.roster.reap()
	}
	if w.Rejoined {
		p.out.Post(wire.Rejoined{}.Message(), "the welcome")
		p.out.DoubtCopies()
	}
	p.out.Post(wire.Confirmed{}.Message(), "the welcome")
	if p.rejoin != nil && !st.hasAdapted {
		st.opening = p.out.Opening(u.server.time.now)
		st.repeatOpening()
	}
	p.conn.player, st.calls = w.Player, progress{latest: w.Calls, told: w.Calls, marked: w.Calls}
	st.origin = min(w.Origin, u.server.Frame()-1)
	u.server.roster.join(p)
	if p.joined {
		u.byName[w.Player] = st
		u.follower.Welcome(w.Player)
	}
}

// repeatOpening is for a client that has asked to rejoin. That acks nothing until it has its answer,
// so a loss would be found only by time-outs that double.
func (st *seat) repeatOpening() {
	const interval = 100 * time.Millisecond
	out, now := &st.peer.out, st.upstream.server.time.now
	switch {
	case out.Flow().Delivered() > 0 || out.Flow().Paused():
		st.opening = nil
	case now >= st.repeatAt:
		st.repeatAt = now + interval
		out.Link().Send(bytes.Clone(st.opening))
	}
}

// leave is for a peer that is being reaped.
func (st *seat) leave() {
	u, p := st.upstream, st.peer
	if u.byName[p.conn.player] == st {
		delete(u.byName, p.conn.player)
	}
	if u.isClosed {
		return
	}
	u.interest.Release(&st.needs, u.server.Frame())
	if waiting := st.outbox.Waiting(); !p.joined && len(waiting) == 1 && waiting[0].Join != nil {
		waiting[0].Join.IsWithdrawn = true
	}
	welcomed := p.joined && p.out.Flow().Delivered() > 0
	st.tell(relay.Item{Leave: &relay.Leave{Reason: p.reason.Clipped(), HungUp: p.hungUp, Welcomed: welcomed}})
	st.hasLeft, st.leftAt = true, u.gateway.time.now
	if st.search != nil {
		delete(u.seats, st.number)
	}
}

func (st *seat) follow(d *relay.Directive, calls []*store.Call) error {
	p, s := st.peer, st.upstream.server
	switch {
	case d.View != nil:
		return st.takeView(d.View)
	case d.Call < 0 || d.Call > len(calls):
		return relay.ErrMalformed
	case d.Call > 0:
		if calls[d.Call-1].Def.Reliable {
			st.calls.latest++
		}
		p.conn.sendCall(calls[d.Call-1])
	case d.Message != nil:
		p.out.Post(d.Message, "a message from the game server")
	case d.Level != nil:
		return p.mirrorLevel(*d.Level)
	case d.Tag != 0:
		st.tags.latest = d.Tag
	case d.Answered != 0:
		st.answerLoads(d.Answered)
	case d.Renew:
		return s.Graph().RenewView(p.handle)
	case d.Recheck:
		facts.In(s.Graph()).MirrorRecheck(facts.Handle{}, facts.Handle(p.handle))
	case d.Receipt != nil:
		return s.inputs.passOn(p.conn, d.Receipt)
	}
	return nil
}

func (st *seat) takeView(encoded []byte) error {
	u, c := st.upstream, st.peer.conn
	view, err := u.views.Read(encoded)
	if err != nil {
		return err
	}
	st.scope, st.groups, st.bandwidth = view.Scope, view.Groups, view.Bandwidth
	u.interest.SetGroups(&st.needs, view.Groups, u.server.Frame())
	return c.mirrorView(u.follower, view.Pawn, &view.Conn)
}

func (st *seat) afterFrame() {
	u, p := st.upstream, st.peer
	if p.isEnded() {
		return
	}
	s := u.server
	u.viewers = facts.In(s.Graph()).AppendViewerPositions(u.viewers[:0], facts.Handle(p.handle))
	u.interest.SetViewers(&st.needs, u.viewers, st.scope, u.ranges, s.world.Up(), s.Frame())
	st.holdView()
	if st.opening != nil {
		st.repeatOpening()
	}
	if st.movedAt != 0 && u.gateway.time.now-st.movedAt > adoptPatience {
		st.loseHome()
	}
	if len(st.sights.changed) > 0 {
		st.sights.report(st)
	}
	if s.time.now >= st.reportAt {
		st.reportAt = s.time.now + reportInterval
		st.report()
	}
}

// report tells each side what it need no longer keep for a rejoin.
func (st *seat) report() {
	const statsEvery = 4
	out := &st.peer.out
	mark, canMark := out.CallMark()
	if count := st.calls.advance(out.Flow().Delivered(), mark, canMark); count != 0 {
		st.tell(relay.Item{Calls: count})
	}
	if tag := st.tags.advance(out); tag != 0 {
		st.tell(relay.Item{Tag: tag})
	}
	if command := st.commands.advance(st.outbox.Taken(), st.outbox.Last(), true); command != 0 {
		out.Post(wire.Confirmed{Command: command}.Message(), "the confirmation of commands")
	}
	if st.reports++; st.reports%statsEvery == 2 && st.home != nil {
		st.home.mailer.Add(relay.Item{Seat: st.number, Stats: new(out.Flow().Stats())})
	}
}

// seatSights are the actors that a player sees, of the classes that the game has asked about.
type seatSights struct {
	ids     map[graph.Actor]ID
	changed map[ID]bool // since the last report
}

// note takes nil for an actor that has left the store.
func (ss *seatSights) note(sighting graph.Sighting, o *store.Object) {
	if ss.ids == nil {
		ss.ids, ss.changed = map[graph.Actor]ID{}, map[ID]bool{}
	}
	if id, seen := ss.ids[sighting.Actor]; seen && !sighting.Seen {
		ss.changed[id] = false
		delete(ss.ids, sighting.Actor)
	} else if sighting.Seen && o != nil {
		ss.ids[sighting.Actor], ss.changed[o.ID()] = o.ID(), true
	}
}

// reportAgain is for a new home.
func (ss *seatSights) reportAgain() {
	for _, id := range ss.ids {
		ss.changed[id] = true
	}
}

func (ss *seatSights) report(st *seat) {
	const perItem = 8192
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(ss.changed)), perItem) {
		var sights relay.Sights
		for _, id := range ids {
			if ss.changed[id] {
				sights.Seen = append(sights.Seen, id)
			} else {
				sights.Unseen = append(sights.Unseen, id)
			}
		}
		st.tell(relay.Item{Sights: &sights})
	}
	clear(ss.changed)
}
