// Package delay imitates one direction of a bad network path. The in-memory
// network and the link conditioner are both made of its lines.
package delay

import (
	"math/rand/v2"
	"slices"
	"time"
)

// Capacity is how many packets a [Line] holds. Like a router, it drops the rest.
const Capacity = 4096

// minHold is long enough for the next frame's packets to overtake one that is
// held back, at any tick rate above 20 Hz.
const minHold = 50 * time.Millisecond

// Faults mirrors netcore.Conditions, which documents the fields.
type Faults struct {
	Loss, Duplication, Reordering float64
	Latency, Jitter               time.Duration
}

// A Line holds packets until they are due. What it does to them depends only
// on its seed and on the calls made to it. It is not safe for concurrent use.
type Line struct {
	random *rand.Rand
	held   []heldPacket // by due time, from head on
	head   int          // held[:head] have left
	latest time.Time    // when the last packet that keeps its order is due
	spare  [][]byte
}

type heldPacket struct {
	due    time.Time
	packet []byte
}

// NewLine returns an empty line. Lines of different streams are independent.
func NewLine(seed, stream uint64) *Line {
	return &Line{random: rand.New(rand.NewPCG(seed, stream))}
}

// Len returns how many packets are on their way.
func (l *Line) Len() int { return len(l.held) - l.head }

// Push copies a packet onto the line, to suffer the given faults.
func (l *Line) Push(now time.Time, packet []byte, f Faults) {
	if l.happens(f.Loss) {
		return
	}
	l.hold(l.arrival(now, f), packet)
	if l.happens(f.Duplication) {
		l.hold(l.arrival(now, f), packet)
	}
}

// Pop appends the next packet that is due to dst, if there is one.
func (l *Line) Pop(now time.Time, dst []byte) ([]byte, bool) {
	if l.Len() == 0 || l.held[l.head].due.After(now) {
		return dst, false
	}
	packet := l.held[l.head].packet
	l.spare = append(l.spare, packet)
	l.head++
	if l.head >= l.Len() {
		l.held, l.head = slices.Delete(l.held, 0, l.head), 0
	}
	return append(dst, packet...), true
}

// Drain empties the line into send, in order, whether or not its packets are due.
func (l *Line) Drain(send func(packet []byte)) {
	for _, p := range l.held[l.head:] {
		send(p.packet)
	}
	l.held, l.head = nil, 0
}

// Rewind is for a clock that has stepped back to now. What is on its way becomes
// due, since it would otherwise hold up the line until the clock had caught up.
func (l *Line) Rewind(now time.Time) {
	l.latest = now
	for i := l.head; i < len(l.held); i++ {
		l.held[i].due = now
	}
}

func (l *Line) happens(chance float64) bool {
	return chance > 0 && l.random.Float64() < chance
}

func (l *Line) arrival(now time.Time, f Faults) time.Time {
	due := now.Add(f.Latency)
	if f.Jitter > 0 {
		due = due.Add(time.Duration(l.random.Int64N(int64(f.Jitter))))
	}
	if due.Before(l.latest) {
		due = l.latest
	}
	if l.happens(f.Reordering) {
		return due.Add(minHold + time.Duration(l.random.Int64N(int64(max(f.Latency, minHold)))))
	}
	l.latest = due
	return due
}

func (l *Line) hold(due time.Time, packet []byte) {
	if l.Len() == Capacity {
		return
	}
	var buffer []byte
	if last := len(l.spare) - 1; last >= 0 {
		buffer, l.spare = l.spare[last][:0], l.spare[:last]
	}
	at := len(l.held)
	for at > l.head && l.held[at-1].due.After(due) {
		at--
	}
	l.held = slices.Insert(l.held, at, heldPacket{due, append(buffer, packet...)})
}
