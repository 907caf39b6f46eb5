package predict

import "github.com/repgraph/repgraph/internal/layout"

// A handover draws an actor with no jump as it gets on or off a carrier. Its timeline cannot
// ease that, since the states before and after are in different terms, so this works in the world's.
type handover[T any] struct {
	due    bool // the carrier has changed since the last draw
	drawn  bool
	last   T       // before the easing
	at     float64 // the seconds on the input clock at which that was drawn
	easing easing
}

// draw takes the state to draw, in the world's terms, and adds what is left of the gap.
func (h *handover[T]) draw(l *layout.Layout, state T, now float64) T {
	if h.due && h.drawn {
		h.easing.add(l, layout.PtrTo(&h.last), layout.PtrTo(&state))
	}
	h.easing.decay(max(now-h.at, 0))
	h.due, h.drawn, h.last, h.at = false, true, state, now
	h.easing.apply(l, layout.PtrTo(&state))
	return state
}
