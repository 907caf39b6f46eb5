package replication

import (
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/flow"
)

// An outbox is the packet being written for a connection.
type outbox struct {
	packet     []byte       // its header so far; empty if none is started
	out        bitio.Writer // its payload
	headerSize int
	bare       int // the payload's bits before any record
	limit      int // the most bits that the payload can have
	largest    int // the most bits of a record's body that any packet takes
	width      int
	spent      int             // bytes sent in this frame
	waited     uint32          // the longest that a plain update in the packet did
	defined    []uint32        // the symbols that the packet defines
	opened     []graph.Channel // those with an open in the packet
}

func (w *sender) begin(c *Conn) {
	w.spent, w.headerSize, w.packet = 0, 0, w.packet[:0]
	w.out.Reset()
	w.width = widthFor(graph.Channel(max(len(c.channels), 1) - 1))
	w.largest = 8*(w.server.packetSize-flow.MaxHeader-maxPayloadHeader) - recordHeaderBits(maxChannelBits)
}

// used returns the bytes of this frame so far, once it has a record.
func (w *outbox) used() int {
	if w.headerSize == 0 || w.out.Len() == w.bare {
		return w.spent
	}
	return w.spent + w.headerSize + w.out.Len()/8
}

// fits makes sure that there is a packet with room for so many bits. It reports
// false if the client has too many packets to ack for there to be another.
func (w *sender) fits(c *Conn, bits int) bool {
	if w.headerSize != 0 {
		if w.out.Len()+bits <= w.limit {
			return true
		}
		w.ship(c, 0)
	}
	if !c.flow.Writable() {
		return false
	}
	w.start(c)
	payloadHeader{w.server.frame - c.origin, c.ledger.settled - c.origin, w.width}.write(&w.out)
	w.bare = w.out.Len()
	return true
}

func (w *sender) start(c *Conn) {
	w.packet = c.flow.Start(w.packet[:0])
	w.headerSize, w.bare = len(w.packet), 0
	w.limit = 8 * (w.server.packetSize - w.headerSize)
}

// ship sends the packet, with up to room bytes of messages and parcels.
func (w *sender) ship(c *Conn, room int) {
	s := w.server
	w.packet = append(w.packet, w.out.Data()...)
	packet, seq := c.flow.Finish(w.packet, min(room, s.packetSize-len(w.packet)), s.time.now)
	if w.out.Len() > 0 {
		c.ledger.record(seq, s.frame, w.waited)
		c.lastPayloadAt = s.time.now
	}
	c.link.Send(packet)
	w.spent += len(packet)
	w.stats.PacketsSent++
	w.stats.BytesSent += uint64(len(packet))

	for _, number := range w.opened {
		c.channels[number].flags &^= inPacket
	}
	w.packet, w.headerSize, w.opened, w.defined, w.waited = packet[:0], 0, w.opened[:0], w.defined[:0], 0
	w.out.Reset()
}

// clockInterval is the longest that a client goes without the frame number.
const clockInterval = 500 * time.Millisecond

// finish sends the frame's last state, then messages and parcels, or at least
// an ack or a keep-alive if one is due.
func (w *sender) finish(c *Conn, budget int) {
	now := w.server.time.now
	stale := c.isJoined && now-c.lastPayloadAt >= clockInterval
	if w.headerSize != 0 && w.out.Len() == w.bare && !stale {
		w.headerSize = 0 // it was started for nothing
		w.out.Reset()
	}
	// State may have overrun the budget, but it never shuts messages out.
	room := 0
	if waiting := c.flow.Waiting(); waiting > 0 && budget > 0 {
		room = max(budget-w.used()-flow.MinHeader, min(waiting, budget/2), flow.MinRoom)
	}
	if w.headerSize == 0 && (room > 0 && c.flow.Writable() || c.flow.Due(now)) && (!stale || !w.fits(c, 0)) {
		w.start(c)
	}
	for w.headerSize != 0 {
		if !c.flow.Writable() {
			room = 0
		}
		state, before := w.headerSize+len(w.out.Data()), w.spent
		w.ship(c, room)
		room -= w.spent - before - state
		if stuck := w.spent-before == state && state == flow.MinHeader; room >= flow.MinRoom+flow.MinHeader && !stuck &&
			c.flow.Waiting() > 0 && c.flow.Writable() {
			room -= flow.MinHeader
			w.start(c)
		}
	}
}
