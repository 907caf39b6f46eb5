package flow

import (
	"sort"

	"github.com/repgraph/repgraph/netcore"
)

// mail is all the state of messages and parcels. A Conn keeps a summary of it,
// so that a frame without any never touches this memory.
type mail struct {
	cfg *Config

	messagesOut messageSender
	messagesIn  messageReceiver
	parcelsOut  parcelSender
	parcelsIn   parcelReceiver

	flights queue[flight] // chunks in packets not yet settled, oldest first
	lead    int           // how many more bytes messages have had than parcels
	fault   error         // for Tick to report
}

// A flight is a chunk on its way.
type flight struct {
	seq    Seq
	parcel *parcel // nil for messages
	part   span    // empty for a cancel
}

// news says what the mail holds for the caller.
type news uint8

const (
	newsMessage news = 1 << iota
	newsParcel
	newsDelivered
	newsFault
)

// Waiting returns how many bytes of messages and parcels could go now, not
// counting the few that each chunk adds.
func (c *Conn) Waiting() int {
	if c.waiting == 0 || !c.Writable() {
		return 0
	}
	return int(c.waiting)
}

func (c *Conn) openMail() *mail {
	if c.mail == nil {
		c.mail = &mail{cfg: c.cfg}
		c.mail.messagesOut.window = messageWindow
		c.mail.parcelsOut.budget = 2 * c.cfg.maxParcelOut()
	}
	return c.mail
}

// readMail brings the summary up to date. It follows each change to the mail.
func (c *Conn) readMail() {
	m := c.mail
	c.waiting = int32(m.messagesOut.waiting() + m.parcelsOut.waiting())
	c.delivered, c.queued, c.parcelBytes = m.messagesOut.delivered, m.messagesOut.queued, m.parcelsOut.unacked
	c.news = 0
	if m.messagesIn.read < m.messagesIn.whole {
		c.news |= newsMessage
	}
	if m.parcelsIn.whole.len() > 0 {
		c.news |= newsParcel
	}
	if m.parcelsOut.delivered.len() > 0 {
		c.news |= newsDelivered
	}
	if m.fault != nil {
		c.news |= newsFault
	}
}

// appendChunks fills packet seq up to limit bytes. Of messages and parcels,
// whichever has had less room of late goes first.
func (m *mail) appendChunks(b []byte, limit int, seq Seq) []byte {
	for {
		start := len(b)
		f := flight{seq: seq}
		if m.lead > 0 {
			b, f.parcel, f.part = m.parcelsOut.appendChunk(b, limit)
		}
		if len(b) == start {
			b, f.part = m.messagesOut.appendChunk(b, []byte{chunkMessages}, limit)
		}
		if len(b) == start && m.lead <= 0 {
			b, f.parcel, f.part = m.parcelsOut.appendChunk(b, limit)
		}
		if len(b) == start {
			return b
		}
		m.flights.push(f)
		if f.parcel == nil {
			m.lead = min(m.lead+len(b)-start, netcore.MaxPacket)
		} else {
			m.lead = max(m.lead-len(b)+start, -netcore.MaxPacket)
		}
	}
}

// acked applies the ack of a packet with chunks, ahead of its settling.
func (m *mail) acked(seq Seq) {
	flights := m.flights.items()
	i := sort.Search(len(flights), func(i int) bool { return flights[i].seq >= seq })
	for ; i < len(flights) && flights[i].seq == seq; i++ {
		if f := flights[i]; f.parcel == nil {
			m.messagesOut.acked(f.part)
		} else {
			m.parcelsOut.acked(f.parcel, f.part)
		}
	}
}

// settled forgets the oldest packet with chunks, and resends them if need be.
func (m *mail) settled(seq Seq, acked bool) {
	for m.flights.len() > 0 && m.flights.first().seq == seq {
		switch f := m.flights.pop(); {
		case acked:
		case f.parcel == nil:
			m.messagesOut.lose(f.part)
		default:
			f.parcel.lost(f.part)
		}
	}
}

// receive takes chunks that validChunks has passed.
func (m *mail) receive(b []byte) (err error) {
	for len(b) > 0 && err == nil {
		var c chunk
		if c, b, _ = parseChunk(b); c.kind == chunkMessages {
			err = m.messagesIn.put(&c, m.cfg)
		} else {
			err = m.parcelsIn.put(&c, m.cfg.MaxParcelIn)
		}
	}
	return err
}
