package flow

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/repgraph/repgraph/netcore"
)

const (
	// Window is how many packets may be sent and not yet released.
	Window = 4096
	// maxHold is the longest an ack may wait and still measure a round trip.
	maxHold millis = 70
	// ackRepeat is the pause before an ack is sent again, if nothing else is.
	ackRepeat millis = 50
)

// A Conn is one end of a connection. Call [Conn.Init] first. It is not safe
// for concurrent use, and must not be copied once in use.
type Conn struct {
	// What a steady frame touches comes first, packed into few cache lines.
	clock      clock
	receivedAt millis // when any packet was last accepted
	newestAt   millis // when the peer's newest packet was
	sentAt     millis // when we last sent
	pause      millis // how long after spokeAt a packet is due

	timeout, keepAlive millis

	in         receivedPacketTracker
	acked      Seq       // the newest of our packets that the peer has acked
	ackedSent  shortTime // when that one left
	headerSize uint8     // of the packet being written
	timeouts   uint8     // in a row, with no timely ack between
	paused     bool      // it has no link
	rtt        roundTrip
	epoch      epochStats
	ready      readySet
	rate       int32
	waiting    int32

	packetsIn, bytesIn, bytesOut uint64

	out     sentPacketHistory
	reorder reordering

	cfg *Config

	delivered               uint64
	queued, fragmentedBytes int
	reliable                *reliableState // nil until the first message or fragmented message

	controller                  rateController
	lost, duplicates, malformed uint64
}

// Init starts the connection afresh. Its first packet is due at once.
func (c *Conn) Init(cfg *Config, now time.Duration) {
	*c = Conn{
		cfg:       cfg,
		clock:     clock{seen: now, maxStep: min(cfg.timeout()/4+1, 1000)},
		timeout:   cfg.timeout(),
		keepAlive: cfg.keepAlive(),
		rtt:       roundTrip{ackTimeout: firstAckTimeout},
	}
	c.measureAfresh(0)
}

// Writable reports whether there is room in the window for another packet with
// content. A packet that is [Conn.Due] should go, empty, even when there is not.
func (c *Conn) Writable() bool {
	return c.out.last-c.out.released < Window && c.out.last-c.acked < maxLead/2
}

// Due reports whether a packet should go even with nothing to say, as an ack
// or to keep the connection alive.
func (c *Conn) Due(now time.Duration) bool { return c.clock.advance(now)-c.sentAt >= c.pause }

// QuietUntil returns the time before which a connection that is given nothing to send needs
// no [Conn.Tick] and is not [Conn.Due], or zero if it has messages on their way. It holds
// until a packet is accepted that makes it due.
func (c *Conn) QuietUntil() time.Duration {
	if c.paused {
		return math.MaxInt64
	}
	t := c.clock.now
	if c.queued+c.fragmentedBytes > 0 || c.waiting > 0 || t-c.sentAt >= c.pause || t-c.receivedAt >= c.timeout {
		return 0
	}
	// Half a step keeps the wait from passing for a stall.
	return c.clock.seen + min(c.pause-(t-c.sentAt), c.timeout-(t-c.receivedAt), c.clock.maxStep/2).duration()
}

// Start appends a packet's header to buf, which must be empty. The caller may
// add a payload, up to [netcore.MaxPacket] in all, and then either calls
// [Conn.Finish] before the next [Conn.Accept] or drops the packet.
func (c *Conn) Start(buf []byte) []byte {
	buf = c.in.appendHeader(buf, c.out.last+1)
	c.headerSize = uint8(len(buf))
	return buf
}

// Finish appends up to room bytes of waiting messages and fragmented messages to a started
// packet, and notes it as sent.
func (c *Conn) Finish(buf []byte, room int, now time.Duration) (packet []byte, seq Seq) {
	t := c.clock.advance(now)
	var flags uint16
	if c.Waiting() > 0 {
		start := len(buf)
		buf = c.reliable.appendChunks(buf, start+min(room, netcore.MaxPacket-start)-footerSize, c.out.last+1)
		if len(buf) > start {
			buf = binary.LittleEndian.AppendUint16(buf, uint16(len(buf)-start))
			buf[0] |= flagChunks
			flags = packetHasChunks
			c.summarizeReliable()
		}
	}
	if len(buf) == int(c.headerSize) {
		flags = packetAckOnly
	}
	if t-c.newestAt > maxHold {
		buf[0] |= flagHeld
	}
	c.out.push(sentPacket{shortTime(t), flags | uint16(len(buf))&packetSizeMask})
	c.bytesOut += uint64(len(buf))

	if c.pause == 0 && c.in.newest > 0 {
		c.pause = min(ackRepeat, c.keepAlive)
	} else if c.pause == 0 || t != c.sentAt {
		c.pause = c.keepAlive
	}
	if t != c.sentAt {
		c.sentAt = t
		c.in.countAckRound()
	}
	return buf, c.out.last
}

// Open checks a packet, and changes nothing but counters. A packet that is
// opened and never accepted is as good as lost. The error is [ErrDuplicate] or
// [ErrMalformed].
func (c *Conn) Open(packet []byte) (p Packet, err error) {
	c.packetsIn++
	c.bytesIn += uint64(len(packet))
	var ok bool
	p.raw = packet
	p.packetLayout, ok = parseLayout(packet)
	if !ok || p.has(flagChunks) && !validChunks(p.chunks()) {
		c.malformed++
		return Packet{}, ErrMalformed
	}
	p.Seq, ok = c.in.expand(Seq(binary.LittleEndian.Uint32(packet) >> flagBits & seqMask))
	if !ok || !c.in.isNew(p.Seq) {
		c.duplicates++
		return Packet{}, ErrDuplicate
	}
	// Only the peer's newest packet is believed about acks. Its ack cannot be
	// behind the last one, nor maxLead past it, so sixteen bits fix it exactly.
	if p.Seq > c.in.newest {
		p.ack = c.acked + Seq(binary.LittleEndian.Uint16(packet[3:])-uint16(c.acked))
		if p.ack > c.out.last || Seq(p.rangeLength) > p.ack {
			c.malformed++
			return Packet{}, ErrMalformed
		}
	}
	p.Payload = packet[p.payloadAt:p.payloadEnd:p.payloadEnd]
	return p, nil
}

// Accept takes an opened packet's acks, messages and fragmented messages, and schedules
// its ack. An error is the [netcore.Reason] for dropping the peer.
func (c *Conn) Accept(p *Packet, now time.Duration) error {
	if !c.in.isNew(p.Seq) { // a copy was accepted since p was opened
		c.duplicates++
		return nil
	}
	t := c.clock.advance(now)
	if p.has(flagChunks) {
		err := c.ensureReliable().receive(p.chunks())
		c.summarizeReliable()
		if err != nil {
			return err
		}
	}
	if p.Seq > c.in.newest {
		c.newestAt = t
		c.takeAcks(p, t)
	}
	c.in.add(p.Seq)
	c.receivedAt = t
	if !p.AckOnly() {
		c.pause = 0
	}
	return nil
}

// Rate returns the bytes a second that the path will take, at least [MinRate],
// or 0 if no limit is known. While it is paused, that is 1. Keeping to it is up to the caller.
func (c *Conn) Rate() int { return int(c.rate) }

// RTT returns the smoothed round-trip time, or 0 before it is measured.
func (c *Conn) RTT() time.Duration { return time.Duration(c.rtt.mean) * time.Millisecond >> 8 }

// Stats returns the connection's measurements.
func (c *Conn) Stats() netcore.Stats {
	return netcore.Stats{
		RTT:             c.RTT(),
		Jitter:          time.Duration(c.rtt.deviation) * time.Millisecond >> 8,
		Loss:            float64(c.epoch.loss) / (1 << 16),
		PacketsSent:     c.out.last,
		BytesSent:       c.bytesOut,
		PacketsReceived: c.packetsIn,
		BytesReceived:   c.bytesIn,
		PacketsLost:     c.lost,
		Duplicates:      c.duplicates,
		Malformed:       c.malformed,
		QueuedBytes:     c.queued + c.fragmentedBytes,
		SendRate:        c.Rate(),
	}
}

func reason(code netcore.Code, format string, args ...any) error {
	return netcore.Reason{Code: code, Text: fmt.Sprintf(format, args...)}
}
