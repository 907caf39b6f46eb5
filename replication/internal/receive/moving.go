package receive

import (
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
)

// A player that moves to another game server takes along what has come from it, and has yet to be used.

// OrderState is all of an [Order].
type OrderState struct {
	Handled, LastReliable uint64
	Waiting               []wire.Command
}

// State returns it. The order must not be used again.
func (o *Order) State() OrderState { return OrderState{o.handled, o.lastReliable, o.waiting} }

// Order returns one that goes on from the state. IsCommand says which numbers are those of commands.
func (s OrderState) Order(isCommand func(call int) bool) Order {
	waiting := slices.DeleteFunc(s.Waiting, func(c wire.Command) bool { return !isCommand(c.Call) })
	return Order{s.Handled, s.LastReliable, waiting[:min(len(waiting), maxWaiting)]}
}

// GoOnFrom is for a client whose reliable commands up to one were taken by a server that has since died.
func (o *Order) GoOnFrom(reliable uint64) {
	o.lastReliable, o.handled = max(o.lastReliable, reliable), max(o.handled, reliable)
}

// InputsState is all of an [Inputs].
type InputsState struct {
	Buffers                    []BufferState
	Predicted                  []layout.ID
	ReceiptsUntil, NextReceipt uint64

	HasLead                               bool
	Serial                                uint8
	Sent, Trip, Deviation, Interval, Loss float64
}

// BufferState is that of one declaration's inputs.
type BufferState struct {
	Call      int
	Latest    wire.Input
	Discarded bool
	Waiting   []wire.Input
}

// State returns it. The inputs must not be used again.
func (in *Inputs) State() *InputsState {
	e := &in.lead
	s := &InputsState{
		Predicted: in.predicted, ReceiptsUntil: in.receiptsUntil, NextReceipt: in.nextReceipt,
		HasLead: e.started, Serial: e.serial, Sent: e.sent, Trip: e.trip, Deviation: e.deviation, Interval: e.interval, Loss: e.loss,
	}
	for _, b := range in.buffers {
		s.Buffers = append(s.Buffers, BufferState{b.call, b.latest, b.discarded, b.waiting})
	}
	return s
}

// Inputs returns those that go on from the state.
func (s *InputsState) Inputs() Inputs {
	in := Inputs{
		predicted: s.Predicted[:min(len(s.Predicted), wire.MaxPredicted)], receiptsUntil: s.ReceiptsUntil, nextReceipt: s.NextReceipt,
		lead: leadEstimator{started: s.HasLead, serial: s.Serial, sent: s.Sent, trip: s.Trip, deviation: s.Deviation, interval: s.Interval, loss: s.Loss},
	}
	for _, b := range s.Buffers {
		in.buffers = append(in.buffers, inputBuffer{call: b.Call, latest: b.Latest, discarded: b.Discarded, waiting: b.Waiting})
	}
	return in
}
