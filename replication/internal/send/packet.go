package send

import (
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/internal/wire"
)

// A packet is the one being written for a connection.
type packet struct {
	data       []byte       // its header so far; empty if none is started
	out        bitio.Writer // its payload
	headerSize int
	bare       int // the payload's bits before any record
	limit      int // the most bits that the payload can have
	largest    int // the most bits of a record's body that any packet takes
	width      int
	spent      int             // bytes sent in this frame
	defined    []uint32        // the symbols that the packet defines
	opened     []graph.Channel // those with an open in the packet
}

func (w *worker) begin(c *Conn) {
	w.spent, w.headerSize, w.data = 0, 0, w.data[:0]
	w.out.Reset()
	w.width = wire.WidthFor(wire.Channel(max(len(c.channels), 1) - 1))
	w.largest = 8*(w.sender.packetSize-flow.MaxHeader-wire.MaxHeader) - wire.MaxRecordHeaderBits
}

// used returns the bytes of this frame so far, once it has a record.
func (w *packet) used() int {
	if w.headerSize == 0 || w.out.Len() == w.bare {
		return w.spent
	}
	return w.spent + w.headerSize + w.out.Len()/8
}

// makeRoom makes sure that there is a packet with room for so many bits. It reports
// false if the client has too many packets to ack for there to be another.
func (w *worker) makeRoom(c *Conn, bits int) bool {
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
	c.header(w.width).Write(&w.out)
	w.bare = w.out.Len()
	return true
}

// header returns that of a payload or a snapshot of this frame.
func (c *Conn) header(width int) wire.Header {
	return wire.Header{Frame: c.sender.frame - c.origin, Settled: c.history.settled - c.origin, Width: width, Height: c.sender.world.Height()}
}

func (w *worker) start(c *Conn) {
	w.data = c.flow.Start(w.data[:0])
	w.headerSize, w.bare = len(w.data), 0
	w.limit = 8 * (w.sender.packetSize - w.headerSize)
}

// ship sends the packet, with up to room bytes of messages and snapshots.
func (w *worker) ship(c *Conn, room int) {
	s := w.sender
	w.data = append(w.data, w.out.Data()...)
	data, seq := c.flow.Finish(w.data, min(room, s.packetSize-len(w.data)), s.now)
	if w.out.Len() > 0 {
		c.history.ship(seq, s.frame)
		c.lastPayloadAt = s.now
	}
	c.link.Send(data)
	w.spent += len(data)
	w.stats.PacketsSent++
	w.stats.BytesSent += uint64(len(data))

	for _, number := range w.opened {
		c.channels[number].flags &^= inPacket
	}
	w.data, w.headerSize, w.opened, w.defined = data[:0], 0, w.opened[:0], w.defined[:0]
	w.out.Reset()
}

// clockInterval is the longest that a client goes without the frame number. Until it has
// acked one, its clock may not have started, and every packet has that.
const clockInterval = 500 * time.Millisecond

// finish sends the frame's last state, then messages and snapshots, or at least
// an ack or a keep-alive if one is due.
func (w *worker) finish(c *Conn, budget int) {
	now := w.sender.now
	clockDue := c.joined && (!c.hasClock || now-c.lastPayloadAt >= clockInterval)
	if w.headerSize != 0 && w.out.Len() == w.bare && !clockDue {
		w.headerSize = 0 // it was started for nothing
		w.out.Reset()
	}
	// State may have overrun the budget, but it never shuts messages out.
	room := 0
	if waiting := c.flow.Waiting(); waiting > 0 && budget > 0 {
		room = max(budget-w.used()-flow.MinHeader, min(waiting, budget/2), flow.MinRoom)
	}
	if w.headerSize == 0 && (room > 0 && c.flow.Writable() || c.flow.Due(now)) {
		if clockDue && c.flow.Writable() {
			w.makeRoom(c, 0) // for a payload that is only a header
		} else {
			w.start(c)
		}
	}
	for w.headerSize != 0 {
		if !c.flow.Writable() {
			room = 0
		}
		state, before := w.headerSize+len(w.out.Data()), w.spent
		w.ship(c, room)
		room -= w.spent - before - state
		stuck := w.spent-before == state && state == flow.MinHeader
		if room >= flow.MinRoom+flow.MinHeader && !stuck &&
			c.flow.Waiting() > 0 && c.flow.Writable() {
			room -= flow.MinHeader
			w.start(c)
		}
	}
}
