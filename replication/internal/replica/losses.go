package replica

import (
	"time"

	"github.com/repgraph/repgraph/internal/flow"
)

// A server sends nothing of an actor that stands still. So where an update fails to come,
// only the numbers of the packets around it tell whether it was lost or the actor stopped.

// A lossLog knows in which recent frames packets went missing.
type lossLog struct {
	newest flow.Seq
	heard  float64 // the frame of that packet
	// busy says that it had several records, so the server's silence would be a surprise.
	busy      bool
	rate      float64 // the share of packets that are lost
	roundTrip time.Duration

	gaps [16]frameRange
	next int
}

type frameRange struct{ first, last float64 }

// add takes a packet of some frame.
func (l *lossLog) add(seq flow.Seq, frame float64, records int) {
	const gain, mostCounted = 1.0 / 128, 4
	if seq <= l.newest {
		return
	}
	frame = max(frame, l.heard)
	missing := seq - l.newest - 1
	if missing > 0 {
		l.gaps[l.next] = frameRange{l.heard, frame}
		l.next = (l.next + 1) % len(l.gaps)
	}
	l.rate += gain * (float64(min(missing, mostCounted)) - l.rate)
	l.newest, l.heard, l.busy = seq, frame, records > 1
}

// expectsLoss reports whether any of the last few hundred packets was lost, or the server is
// far enough away for that to be likely.
func (l *lossLog) expectsLoss() bool {
	return l.rate > 0.001 || l.roundTrip > 80*time.Millisecond
}

// mayHaveLost reports whether a packet within so many frames of one may be among the missing.
func (l *lossLog) mayHaveLost(frame, spread float64) bool {
	for _, gap := range l.gaps {
		if gap.first <= frame+spread && frame-spread <= gap.last {
			return true
		}
	}
	return false
}

// hidesUpdates reports whether an actor that last came in some frame may well have moved on
// unheard: each of its turns since then was lost, or the server is strangely silent.
func (l *lossLog) hidesUpdates(last float64, c *cadence) bool {
	const mostTurns = 64
	if last+c.usual > l.heard {
		return l.busy || c.usual > 1 && l.expectsLoss()
	}
	if l.heard > last+mostTurns*c.usual { // what was lost would have been sent again
		return false
	}
	for turn := last + c.usual; turn+c.spread <= l.heard; turn += c.usual {
		if !l.mayHaveLost(turn, c.spread) {
			return false
		}
	}
	return true
}

// frameOf returns the frame of a packet's payload. For a packet with none, it is an estimate,
// since the server sends the frame at least twice a second.
func (s *session) frameOf(p payload) float64 {
	if p.Frame != 0 {
		return float64(p.Frame)
	}
	return min(s.arriving.frame, float64(s.newest)+float64(s.client.TickRate())/2)
}
