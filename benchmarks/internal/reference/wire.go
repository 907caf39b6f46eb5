package reference

import (
	"encoding/binary"
	"math"

	"github.com/repgraph/repgraph/benchmarks/workload"
)

// Both engines write the same records: a channel number, a 3-bit kind, then the kind's payload.
const (
	kindOpen   = iota // actor id and the whole state
	kindClose         // nothing
	kindFull          // the whole position, and yaw
	kindHealth        // health
	kindLow8          // the low 8 bits of each coordinate, and yaw

	channelBits = 11
	headerBits  = channelBits + 3
)

// state is what a client must end up holding for one actor.
type state struct {
	x, y, z uint32 // centimetres
	yaw     uint8
	health  uint16
}

func quantize(b *workload.Body) state {
	yaw := uint8(int32(b.Heading * (128 / math.Pi)))
	return state{uint32(b.X * 100), uint32(b.Y * 100), uint32(b.Z * 100), yaw, b.Health}
}

type bitWriter struct {
	buf  []byte
	bits uint
}

// put appends the low n bits of v; n is at most 56.
func (w *bitWriter) put(v uint64, n uint) {
	at, shift := w.bits>>3, w.bits&7
	kept := uint64(w.buf[at]) & (1<<shift - 1)
	binary.LittleEndian.PutUint64(w.buf[at:], kept|v<<shift)
	w.bits += n
}

func (w *bitWriter) header(channel uint16, kind uint64) {
	w.put(uint64(channel)|kind<<channelBits, headerBits)
}

func (w *bitWriter) pose(s state) {
	w.put(uint64(s.x)|uint64(s.y)<<21, 42)
	w.put(uint64(s.z)|uint64(s.yaw)<<14, 22)
}

func (w *bitWriter) open(channel uint16, actor uint32, s state) {
	w.header(channel, kindOpen)
	w.put(uint64(actor)|uint64(s.health)<<20, 36)
	w.pose(s)
}

type bitReader struct {
	from *bitWriter
	at   uint
}

// get takes the next n bits; n is at most 56.
func (r *bitReader) get(n uint) uint64 {
	v := binary.LittleEndian.Uint64(r.from.buf[r.at>>3:]) >> (r.at & 7) & (1<<n - 1)
	r.at += n
	return v
}

// A sink takes each connection's bits, counts them, and keeps connection 0's for checking.
type sink struct {
	bitWriter
	first                   bitWriter
	updates, bytes, packets int
}

func newSink() *sink {
	const room = 1 << 20 // for one connection's frame
	return &sink{bitWriter: bitWriter{buf: make([]byte, room)}, first: bitWriter{buf: make([]byte, room)}}
}

func (s *sink) flush(conn int) {
	n := int(s.bits+7) / 8
	s.bytes += n
	s.packets += (n + packetBytes - 1) / packetBytes
	if conn == 0 {
		s.first.bits = s.bits
		copy(s.first.buf, s.buf[:n])
	}
	s.bits = 0
}

type channelNumbers struct {
	free []uint16
	next uint16
}

func (c *channelNumbers) take() uint16 {
	if n := len(c.free); n > 0 {
		number := c.free[n-1]
		c.free = c.free[:n-1]
		return number
	}
	c.next++
	return c.next - 1
}
