package replica

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
)

// To rejoin, a session that is away has a new one say hello for it, to a gateway that knows nothing
// of it. The new one applies nothing until that gateway's first message has come.
//
//	              ┌── Rejoined ───▶ it takes over the replicas, the clocks and the commands
//	asking ───────┤
//	              └── any other ──▶ the old one ends, and the new one is a first join
//
// Frames count from the same origin in both, so all that is drawn or predicted goes on.

func (s *session) hasPass() bool { return len(s.pass.Proofs) > 0 }

// askToRejoin gives an attempt a new session.
func (s *session) askToRejoin(a *attempt) {
	c, proof := s.client, s.pass.Proofs[0]
	if len(s.pass.Proofs) > 1 { // the last is shown again, as a gateway that is not ready uses none
		s.pass.Proofs = s.pass.Proofs[1:]
	}
	s.ticket, s.view.isRebuilding = wire.Ticket{}, true // from now on it could not resume
	a.session, a.shown, a.request = newSession(c, s.link, s.server), proof, nil
	a.uplink.addMessage(wire.Rejoin{Proof: proof, Calls: s.calls}.Message())
	a.greet()
}

// speaker returns the session that tells the server of levels.
func (c *Client) speaker() *session {
	if c.joining != nil {
		return c.joining
	}
	if away := c.session.absence; away != nil && away.attempt != nil && c.session.isOpen() {
		return away.attempt.session
	}
	return c.session
}

// sendHello is send for a session that has yet to hear whether it has rejoined. That reads no acks, so it
// would find a loss only by time-outs that double. It keeps its first packet as the request to repeat.
func (a *attempt) sendHello() {
	now := a.client.now
	_ = a.flow.Tick(now) // the attempt has a deadline of its own
	a.flow.Release(a.flow.Settled())
	if a.request != nil {
		a.uplink.send(now)
	} else if a.uplink.sendPacket(now) {
		a.request, a.askAt = bytes.Clone(a.uplink.packet), now+askInterval
	}
}

// firstMessage returns the kind of the server's first, if one of the packets has it.
func (in *inbox) firstMessage() (kind wire.MessageKind, found bool) {
	for _, packet := range in.packets {
		if first, ok := flow.Opening(packet); ok {
			return wire.MessageKind(first), true
		}
	}
	return 0, false
}

// reviewRejoin acts on the gateway's answer, or the lack of one.
func (s *session) reviewRejoin(a *attempt) {
	c, next := s.client, a.session
	switch kind, answered := next.inbox.firstMessage(); {
	case answered && kind == wire.MessageRejoined:
		s.pass.Proofs = slices.DeleteFunc(s.pass.Proofs, func(p wire.Proof) bool { return p == a.shown })
		next.takeOver(s)
		next.comeBack()
	case answered:
		c.joining = next // the callbacks may load levels
		mayJoin := c.giveWay()
		if c.joining = nil; !mayJoin {
			return
		}
		if kind == wire.MessageSchema {
			next.server = c.ownSchema()
		}
		c.world.restartPlacements()
		c.session, c.err = next, nil
	case next.inbox.closed != nil:
		s.loseLink(*next.inbox.closed)
	case c.now >= a.deadline:
		s.loseLink(netcore.Reason{Code: netcore.TimedOut, Text: "the server did not answer a request to rejoin"})
	}
}

// takeOver has a session go on with the connection that another had.
func (s *session) takeOver(old *session) {
	s.standing, s.losses.heard = old.standing, old.losses.heard
	s.view.shown, s.view.isRebuilding, s.hasRejoined = old.view.shown, true, true
	s.uplink.takeOver(&old.uplink)
	old.link, old.uplink.link = nil, nil
	s.client.session = s
	s.client.world.orphanAll()
}

// An orphan is an actor that came on a channel of an earlier gateway. It stands as it was until the
// new gateway opens it, or has sent a whole view without it.

func (w *world) orphanAll() {
	for _, page := range w.channels.pages {
		for i := 0; page != nil && i < len(page); i++ {
			for _, call := range page[i].calls { // whose actor never came, so its repeat is wanted
				delete(w.client.session.tags.had, call.tag)
			}
			w.dropCalls(page[i].calls)
			if r := page[i].replica; r != nil {
				r.channel, w.orphans[r] = 0, true
			}
		}
	}
	w.channels = channelTable{}
}

func (w *world) closeOrphans() {
	byID := func(a, b *Object) int { return cmp.Compare(a.id, b.id) }
	for _, r := range slices.SortedFunc(maps.Keys(w.orphans), byID) {
		w.close(r, wire.Relevancy)
	}
}

// closeSucceeded is for the placed orphans whose names some records give to later actors. They
// leave first, so that the game's replica can serve those.
func (w *world) closeSucceeded(records []record) {
	for i := range records {
		rec := &records[i]
		if rec.kind != wire.RecordOpen || !rec.Placed {
			continue
		}
		if p := w.placements.byKey[rec.Key]; p != nil && w.orphans[p.replica] && p.replica.id != rec.id {
			w.close(p.replica, wire.Destroyed)
			w.client.dispatch()
		}
	}
}
