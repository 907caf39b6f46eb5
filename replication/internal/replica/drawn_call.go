package replica

import (
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/internal/schema"
)

// A drawnCall waits until the frame in which it came is drawn.
type drawnCall struct {
	frame  float64
	target *Object
	args   reflect.Value
	handle CallHandler
}

// HandleDrawnCall adds a handler that runs when the call's moment is drawn.
func (c *Client) HandleDrawnCall(def *schema.Call, f CallHandler) {
	c.HandleCall(def, func(target *Object, args reflect.Value) {
		c.drawnCalls = append(c.drawnCalls, drawnCall{c.session.callFrame(), target, args, f})
	})
}

// callFrame returns the frame of the calls that are arriving. Their packet may not say, but it never goes back.
func (s *session) callFrame() float64 { return max(s.losses.heard, s.client.world.frame) }

func (call *drawnCall) isDue(s *session) bool {
	r := call.target
	if r == nil {
		return s.frameAt(s.timeline.drawn) >= call.frame
	}
	return r.moment() >= call.frame
}

// runDrawnCalls handles, in order, those whose moments have come or, if all is set, every one.
func (c *Client) runDrawnCalls(all bool) {
	if len(c.drawnCalls) == 0 {
		return
	}
	c.drawnCalls = slices.DeleteFunc(c.drawnCalls, func(call drawnCall) bool {
		due := all || call.isDue(c.session)
		if due {
			c.run(inCallback, func() { call.handle(call.target, call.args) })
		}
		return due
	})
}
