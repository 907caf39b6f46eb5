package replication

import (
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
)

// An Input is what a player does in each of the server's frames, as an I. The client
// makes it a little ahead of time, and repeats it in later packets until its frame comes.
type Input[I any] struct{ def schema.Call }

// NewInput declares an input. I is a struct, tagged as a command's arguments would be,
// and takes at most [MaxInputSize] bytes. A schema can have four.
func NewInput[I any](in *Schema, name string) *Input[I] {
	i := &Input[I]{schema.Call{Name: name, Command: true, Input: true}}
	declare[I](&in.schema, &i.def, Unreliable)
	return i
}

// MaxInputSize is the most bytes that an input can encode to.
const MaxInputSize = wire.MaxInput

// inputHold is how long an input stands in for those that are missing after it.
const inputHold = 250 * time.Millisecond

// An InputFrame is one player's input for one frame.
type InputFrame[I any] struct {
	_ struct{}

	Value I
	// Frame is the server's, and Seconds is its length.
	Frame   uint64
	Seconds float64
	// Drawn is the [Client.DrawnTime] at which the client made the input, to the millisecond.
	// That is only its claim, but it is never later than the frame.
	Drawn time.Duration
	// Missing says that no input came in time. Value is then the last that did come, for a
	// quarter of a second, and after that it is zero.
	Missing bool
	// Replayed says that a client's prediction has stepped through this frame before,
	// so its sounds and effects have been played.
	Replayed bool
}

// inputFrame returns a frame's input, given the newest that is for that frame or before, if its
// own Frame is not zero. Both sides use it, so they agree on what is missing.
func inputFrame[I any](frame uint64, newest wire.Input, value I, clock wire.GameClock) InputFrame[I] {
	now := clock.At(float64(frame))
	in := InputFrame[I]{Frame: frame, Seconds: 1 / float64(clock.TickRate), Drawn: now, Missing: newest.Frame != frame}
	if age := frame - newest.Frame; newest.Frame != 0 && float64(age) <= inputHold.Seconds()*float64(clock.TickRate) {
		in.Value, in.Drawn = value, min(newest.Drawn+now-clock.At(float64(newest.Frame)), now)
	}
	return in
}

// Of returns a connection's input for the frame being built. There is exactly one for each
// frame, whatever the client has sent, and asking again gives the same.
func (i *Input[I]) Of(conn *Conn) InputFrame[I] {
	if conn == nil {
		return InputFrame[I]{Missing: true}
	}
	s := conn.server
	number, err := s.catalog.NumberOfCall(&i.def)
	if err != nil {
		s.Report(err)
		return InputFrame[I]{Missing: true}
	}
	given := &conn.inputs().given[slices.Index(s.catalog.Inputs, number)]
	in, ok := (*given).(*InputFrame[I])
	if !ok {
		in = new(InputFrame[I])
		*given = in
	}
	if in.Frame != s.Frame() {
		*in = InputFrame[I]{}
		newest := conn.readInput(number, layout.PtrTo(&in.Value))
		*in = inputFrame(s.Frame(), newest, in.Value, s.clock)
	}
	return *in
}

// Sample has the client call f once for each of the server's frames, at the end of
// Receive, and send what it returns. That goes on over later connections, until Sample is
// given another function, or nil.
func (i *Input[I]) Sample(client *Client, f func() I) {
	if f == nil {
		client.core.Sample(&i.def, nil)
		return
	}
	var value I
	client.core.Sample(&i.def, func() layout.Ptr {
		value = f()
		return layout.PtrTo(&value)
	})
}

// At returns a client's input for a frame of the last few seconds, as [Input.Of] gives it
// on the server unless it comes too late.
func (i *Input[I]) At(client *Client, frame uint64) InputFrame[I] {
	var value I
	newest := client.core.NewestInput(&i.def, frame, layout.PtrTo(&value))
	return inputFrame(frame, newest, value, client.core.GameClock())
}

// InputClock returns the last frame for which the client has made its inputs, and how far
// it has come towards the next. It runs ahead of the server, which steers it. It is zero
// until a connected client samples an [Input].
func (c *Client) InputClock() (frame uint64, share float64) { return c.core.InputClock() }
