package replica

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/internal/layout/convert"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
)

// An inbox holds the packets that a client has yet to apply. They are not acked
// until then, so dropping one is the same as losing it.
type inbox struct {
	packets [][]byte
	spare   [][]byte
	closed  *netcore.Reason // the link ended after the last of them
}

const maxInbox = flow.Window

func (in *inbox) add(packet []byte) {
	if len(in.packets) == maxInbox {
		in.drop(maxInbox / 4)
	}
	var buf []byte
	if n := len(in.spare); n > 0 {
		buf, in.spare = in.spare[n-1][:0], in.spare[:n-1]
	}
	in.packets = append(in.packets, append(buf, packet[:min(len(packet), netcore.MaxPacket+1)]...))
}

// drop removes the oldest n packets.
func (in *inbox) drop(n int) {
	const maxSpare = 64
	in.spare = append(in.spare, in.packets[:min(n, maxSpare-len(in.spare))]...)
	in.packets = slices.Delete(in.packets, 0, n)
}

// obsolete returns the frame up to which the waiting packets are better treated as
// lost: the server has made up for them already, or they trail the newest by over
// maxAge frames. So after a pause the client goes to the present, with no replay.
func (in *inbox) obsolete(maxAge uint64) uint64 {
	if in.closed != nil {
		maxAge = math.MaxUint64 // nothing will be sent again
	}
	for _, packet := range slices.Backward(in.packets) {
		if payload, ok := flow.Payload(packet); ok && len(payload) > 0 {
			var r bitio.Reader
			r.Reset(payload)
			if h := wire.ReadHeader(&r); r.Err() == nil {
				return max(h.Settled, h.Frame-min(maxAge, h.Frame))
			}
		}
	}
	return 0
}

// applyInbox applies packets until there are none or the time is up.
func (s *session) applyInbox() {
	if s.link == nil || s.replayed {
		return
	}
	c, in := s.client, &s.inbox
	s.arriving.advance(c.now, c.TickRate())
	s.advanceTimeline()
	newestPayload, obsolete, done := s.newestPayload, in.obsolete(uint64(c.TickRate()/2+1)), 0
	timeUp := func() bool { return false }
	if c.config.TimeLimit > 0 && in.closed == nil {
		deadline := c.config.Now().Add(c.config.TimeLimit)
		timeUp = func() bool { return !c.config.Now().Before(deadline) }
	}
	// The time is not up before one packet is applied, or a slow client could
	// spend every frame on dropping those that became obsolete while it was behind.
	for applied := false; done < len(in.packets) && s.isOpen() && (!applied || !timeUp()); done++ {
		switch err := s.applyPacket(in.packets[done], obsolete); {
		case err == nil:
			applied = true
		case !errors.Is(err, flow.ErrDuplicate) && !errors.Is(err, errSuperseded):
			c.log.Warn().Err(err).Msg("dropped a malformed packet")
		}
	}
	in.drop(done)
	// A snapshot may have been long on its way, so it can start the clock but not correct it.
	if !s.arriving.set && s.newest > 0 {
		s.arriving.observe(s.newest, c.TickRate())
	} else if s.newestPayload != newestPayload {
		s.arriving.observe(s.newestPayload, c.TickRate())
	}
	s.losses.roundTrip = s.flow.RTT()
	s.advanceTimeline()
	if in.closed != nil {
		s.loseLink(*in.closed)
	}
	if err := s.flow.Tick(c.now); err != nil {
		s.takeFlowError(err)
	}
	s.flow.Release(s.flow.Settled())
}

// applyPacket checks a whole packet, applies it, and only then tells the game.
func (s *session) applyPacket(packet []byte, obsolete uint64) error {
	c := s.client
	p, err := s.flow.Open(packet)
	if err != nil {
		return err
	}
	defer c.decoder.reset()
	var state payload
	if len(p.Payload) > 0 {
		// Past settled, the channel numbers in a packet may mean other actors.
		state, err = c.decoder.payload(c, p.Payload, max(obsolete, s.settled))
		if err != nil {
			if errors.Is(err, convert.ErrBudget) { // it would only come again
				s.end(netcore.Reason{Code: netcore.Overflow, Text: err.Error()})
			} else if !errors.Is(err, errSuperseded) {
				s.malformed++
			}
			return err
		}
		if err := s.checkLevelData(state); err != nil {
			return err
		}
	}
	if err := s.flow.Accept(&p, c.now); err != nil {
		s.end(err)
		return nil
	}
	s.newestPayload = max(s.newestPayload, state.Frame)
	s.losses.add(p.Seq, s.frameOf(state), len(state.records))
	s.applyState(state)
	for data, ok := s.flow.NextFragmented(); ok && s.isOpen(); data, ok = s.flow.NextFragmented() {
		s.takeFragmented(data)
	}
	for msg, ok := s.flow.Next(); ok && s.isOpen(); msg, ok = s.flow.Next() {
		s.takeMessage(msg)
	}
	for _, r := range state.records {
		if r.kind == wire.RecordCall && s.isOpen() {
			c.world.deliver(r.channel, r.call)
		}
	}
	c.dispatch()
	return nil
}

// checkLevelData refuses a payload with an open that builds on a placed state
// which this client lacks. The server will take the packet for lost, and by then
// have heard to send that level's actors in full.
func (s *session) checkLevelData(p payload) error {
	w := &s.client.world
	for i := range p.records {
		rec := &p.records[i]
		if rec.kind != wire.RecordOpen || !rec.Placed || p.Frame <= w.channels.peek(rec.channel).frame || w.findBaselines(rec) {
			continue
		}
		s.uplink.addUrgent(wire.Lacks{Key: rec.Key}.Message())
		if !s.server.differs {
			s.client.log.Warn().Str("class", rec.class.def.Name).Uint64("id", uint64(rec.id)).
				Msg("the server placed an actor that this client did not, or not alike; its level will come in full")
		}
		return errSuperseded
	}
	return nil
}

// takeFragmented acts on a fragmented message, or on the same bytes from a State message.
func (s *session) takeFragmented(data []byte) {
	c := s.client
	if c.skims {
		return
	}
	if fragmented, err := c.decoder.fragmented(c, data); err == nil {
		s.applyState(fragmented)
		s.takeLargeCall(fragmented, len(data))
	} else if !errors.Is(err, errSuperseded) {
		s.end(fmt.Errorf("a fragmented message from the server: %w", err))
	}
}

func (s *session) takeLargeCall(fragmented payload, size int) {
	if rec := &fragmented.records[len(fragmented.records)-1]; rec.kind == wire.RecordCall && s.isOpen() {
		if err := s.takeOrderedCall(rec.channel, rec.call, size); err != nil {
			s.end(err)
		}
	}
}

func (s *session) applyState(p payload) {
	s.newest, s.settled = max(s.newest, p.Frame), max(s.settled, p.Settled)
	if len(p.records) > 0 {
		s.client.world.height = p.Height
	}
	if w := &s.client.world; len(w.orphans) > 0 {
		w.closeSucceeded(p.records)
	}
	for i := 0; i < len(p.records) && s.isOpen(); i++ {
		if err := s.client.world.apply(&p.records[i], p.Frame); err != nil {
			s.end(err)
		}
	}
}
