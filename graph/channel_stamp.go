package graph

import "math"

// A stamp is a frame in 32 bits, counted from the origin of a connection's channels.
// Stamps never wrap, as the origin follows the frames from far behind. A frame that it
// has passed reads as frame zero, which errs on the side of sending.
type stamp uint32

const (
	longAgo stamp = 0
	farOff  stamp = math.MaxUint32 // it stands for never

	// originLag is the least by which an origin that has moved lies behind the frame.
	originLag = 1 << 30
)

func (t *channelTable) stampOf(frame Frame) stamp {
	return stamp(min(max(frame, t.origin)-t.origin, Frame(farOff)))
}

func (t *channelTable) frameOf(s stamp) Frame {
	if s == longAgo {
		return 0
	}
	return t.origin + Frame(s)
}

// advanceOrigin must be called at least once in originLag frames.
func (t *channelTable) advanceOrigin(frame Frame) {
	if frame-t.origin < 2*originLag {
		return
	}
	by := t.stampOf(frame - originLag)
	for i := range t.channels {
		ch := &t.channels[i]
		ch.since, ch.due, ch.sentAt = ch.since.less(by), ch.due.less(by), ch.sentAt.less(by)
	}
	t.origin = frame - originLag
}

func (s stamp) less(frames stamp) stamp {
	if s == farOff {
		return farOff
	}
	return max(s, frames) - frames
}
