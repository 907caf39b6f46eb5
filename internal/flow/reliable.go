package flow

import (
	"sort"

	"github.com/repgraph/repgraph/netcore"
)

// reliableState is all the state of messages and fragmented messages. A Conn keeps a
// summary of it, so that a frame without any never touches this memory.
type reliableState struct {
	cfg *Config

	messagesOut   messageSender
	messagesIn    messageReceiver
	fragmentedOut fragmentedSender
	fragmentedIn  fragmentedReceiver

	inFlight queue[sentChunk] // chunks in packets not yet settled, oldest first
	lead     int              // how many more bytes messages have had than fragmented messages
	fault    error            // for Tick to report
}

// A sentChunk is a chunk on its way.
type sentChunk struct {
	seq        Seq
	fragmented *fragmentedMessage // nil for messages
	part       span               // empty for a cancel
}

// readySet says what the reliable state holds for the caller.
type readySet uint8

const (
	readyMessage readySet = 1 << iota
	readyFragmented
	readyDelivered
	readyFault
)

// Waiting returns how many bytes of messages and fragmented messages could go now, not
// counting the few that each chunk adds.
func (c *Conn) Waiting() int {
	if c.waiting == 0 || !c.Writable() {
		return 0
	}
	return int(c.waiting)
}

func (c *Conn) ensureReliable() *reliableState {
	if c.reliable == nil {
		c.reliable = &reliableState{cfg: c.cfg}
		c.reliable.messagesOut.window = messageWindow
		c.reliable.fragmentedOut.budget = 2 * c.cfg.maxFragmentedOut()
	}
	return c.reliable
}

// summarizeReliable brings the summary up to date. It follows each change to the
// reliable state.
func (c *Conn) summarizeReliable() {
	m := c.reliable
	c.waiting = int32(m.messagesOut.waiting() + m.fragmentedOut.waiting())
	c.delivered, c.queued, c.fragmentedBytes = m.messagesOut.delivered, m.messagesOut.queued, m.fragmentedOut.unacked
	c.ready = 0
	if m.messagesIn.read < m.messagesIn.whole {
		c.ready |= readyMessage
	}
	if m.fragmentedIn.whole.len() > 0 {
		c.ready |= readyFragmented
	}
	if m.fragmentedOut.delivered.len() > 0 {
		c.ready |= readyDelivered
	}
	if m.fault != nil {
		c.ready |= readyFault
	}
}

// appendChunks fills packet seq up to limit bytes. Of messages and fragmented messages,
// whichever has had less room of late goes first.
func (m *reliableState) appendChunks(b []byte, limit int, seq Seq) []byte {
	for {
		start := len(b)
		f := sentChunk{seq: seq}
		if m.lead > 0 {
			b, f.fragmented, f.part = m.fragmentedOut.appendChunk(b, limit)
		}
		if len(b) == start {
			b, f.part = m.messagesOut.appendChunk(b, limit)
		}
		if len(b) == start && m.lead <= 0 {
			b, f.fragmented, f.part = m.fragmentedOut.appendChunk(b, limit)
		}
		if len(b) == start {
			return b
		}
		m.inFlight.push(f)
		if f.fragmented == nil {
			m.lead = min(m.lead+len(b)-start, netcore.MaxPacket)
		} else {
			m.lead = max(m.lead-len(b)+start, -netcore.MaxPacket)
		}
	}
}

// acked applies the ack of a packet with chunks, ahead of its settling.
func (m *reliableState) acked(seq Seq) {
	flights := m.inFlight.items()
	i := sort.Search(len(flights), func(i int) bool { return flights[i].seq >= seq })
	for ; i < len(flights) && flights[i].seq == seq; i++ {
		if f := flights[i]; f.fragmented == nil {
			m.messagesOut.acked(f.part)
		} else {
			m.fragmentedOut.acked(f.fragmented, f.part)
		}
	}
}

// settled forgets the oldest packet with chunks, and resends them if need be.
func (m *reliableState) settled(seq Seq, acked bool) {
	for m.inFlight.len() > 0 && m.inFlight.first().seq == seq {
		switch f := m.inFlight.pop(); {
		case acked:
		case f.fragmented == nil:
			m.messagesOut.lose(f.part)
		default:
			f.fragmented.lost(f.part)
		}
	}
}

// receive takes chunks that validChunks has passed.
func (m *reliableState) receive(b []byte) (err error) {
	for len(b) > 0 && err == nil {
		var c chunk
		c, b, _ = parseChunk(b)
		if c.kind == chunkMessages {
			err = m.messagesIn.put(&c, m.cfg)
		} else {
			err = m.fragmentedIn.put(&c, m.cfg.MaxFragmentedIn)
		}
	}
	return err
}
