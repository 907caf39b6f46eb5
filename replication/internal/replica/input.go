package replica

import (
	"math"
	"time"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/convert"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/fault"
)

// inputMemory is how long a client keeps the inputs that it has made.
const inputMemory = wire.MaxLead + time.Second

// A sampler returns the address of the game's next input.
type sampler func() layout.Ptr

// Sample sets the function that makes an input, or with nil removes it.
func (c *Client) Sample(def *schema.Call, f func() layout.Ptr) {
	number, err := c.catalog.NumberOfCall(def)
	switch {
	case err != nil:
		c.log.Report(err)
	case f == nil:
		delete(c.samplers, number)
	case c.samplers == nil:
		c.samplers = map[int]sampler{number: f}
	default:
		c.samplers[number] = f
	}
}

// sampleInputs has the game make its inputs for each frame that has come due.
func (s *session) sampleInputs() {
	c, inputs := s.client, &s.uplink.inputs
	if len(c.samplers) == 0 || !s.isOpen() || !s.welcomed || s.newest == 0 {
		return
	}
	rate := float64(c.TickRate())
	first, until := inputs.clock.advance(s.arriving.frame, s.newest, s.flow.RTT(), rate)
	for frame := first; float64(frame) <= until && s.isOpen(); frame++ {
		inputs.clock.now = max(inputs.clock.now, float64(frame-1))
		for _, number := range c.catalog.Inputs {
			if sample := c.samplers[number]; sample != nil {
				c.run("a function given to Sample", func() { s.makeInput(number, frame, sample()) })
			}
		}
	}
	inputs.clock.now = until
	oldest := until - inputMemory.Seconds()*rate
	if c.skims { // it predicts nothing, so it needs only those that it may yet send
		oldest = max(oldest, min(inputs.clock.arriving, float64(first))-2)
	}
	inputs.forgetBefore(oldest)
}

// makeInput keeps an input as the server will read it. One that the server's build lacks is missing.
func (s *session) makeInput(number int, frame uint64, value layout.Ptr) {
	c := s.client
	def := c.catalog.Calls[number]
	call, plan := s.server.input(number)
	if call < 0 {
		return
	}
	encode := def.Layout.EncodeCommand
	if plan != nil {
		encode = plan.EncodeCommand
	}
	args, err := encode(value, wire.MaxInput)
	if err != nil {
		c.log.Report(&fault.Fault{Class: def.Name, Err: err})
		return
	}
	s.uplink.inputs.add(call, wire.Input{Frame: frame, Drawn: c.DrawnTime().Round(time.Millisecond), Args: args})
}

// input returns the server's number for one of the client's inputs, or -1, and a plan if its fields differ.
func (server *serverSchema) input(number int) (call int, plan *convert.Plan) {
	if !server.differs {
		return number, nil
	}
	call = server.commands[number]
	if call >= 0 {
		plan = server.calls[call].Plan
	}
	return call, plan
}

// NewestInput stores in value the newest input that the client has made for one of the server's
// frames or before, and returns it with the server's number for its frame. That is zero if there is none.
func (c *Client) NewestInput(def *schema.Call, frame uint64, value layout.Ptr) wire.Input {
	s := c.session
	number, err := c.catalog.NumberOfCall(def)
	if err != nil || frame <= s.origin {
		c.log.Report(err)
		return wire.Input{}
	}
	call, plan := s.server.input(number)
	newest := s.uplink.inputs.newest(call, frame-s.origin)
	if newest.Frame == 0 {
		return newest
	}
	r := bitio.NewReader(newest.Args)
	if plan == nil {
		_ = def.Layout.Read(r, value, nil) // it was checked when it was made
	} else {
		convert.Reader{Decoder: layout.Decoder{Reader: r, Fault: new(layout.CodecFault)}, Budget: new(convert.NewBudget(wire.MaxInput))}.ReadAll(plan, value)
	}
	newest.Frame += s.origin
	return newest
}

// GameClock returns what turns the server's frames into its time.
func (c *Client) GameClock() wire.GameClock {
	clock := c.session.clock
	clock.TickRate = c.TickRate()
	return clock
}

// InputClock returns the last of the server's frames for which inputs have been made, or zero,
// and the share of the next that has passed.
func (c *Client) InputClock() (frame uint64, share float64) {
	s := c.session
	whole, share := math.Modf(s.uplink.inputs.clock.now)
	if whole == 0 {
		return 0, 0
	}
	return s.origin + uint64(whole), share
}

func (s *session) takeReceipt(receipt *wire.Receipt) {
	inputs := &s.uplink.inputs
	if receipt.Frame > inputs.clock.steeredIn {
		inputs.clock.steering, inputs.clock.steeredIn = receipt.Steering, receipt.Frame
		inputs.predicted.confirm(receipt)
	}
}
