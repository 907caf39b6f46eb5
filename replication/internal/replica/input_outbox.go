package replica

import (
	"bytes"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/internal/wire"
)

// An inputOutbox keeps a session's recent inputs, and repeats each in every batch for as
// long as it might still come in time.
type inputOutbox struct {
	clock     inputClock
	logs      []inputLog
	predicted predictedActors
	batch     wire.InputBatch
	sentAt    time.Duration
}

// An inputLog is the inputs of one declaration, by frame.
type inputLog struct {
	call   int
	inputs []wire.Input // never empty
	sent   uint64       // the last frame that has been in a batch
}

const (
	// repeatInterval is the least time between two batches, unless there is a new input.
	repeatInterval = 12 * time.Millisecond
	// inputRoom is about the most bytes of a batch. Commands have the rest of the packet.
	inputRoom = flow.MaxPayload / 2
)

func (o *inputOutbox) log(call int) *inputLog {
	for i := range o.logs {
		if o.logs[i].call == call {
			return &o.logs[i]
		}
	}
	return nil
}

func (o *inputOutbox) add(call int, in wire.Input) {
	if log := o.log(call); log != nil {
		if last := log.inputs[len(log.inputs)-1].Args; bytes.Equal(in.Args, last) {
			in.Args = last // so that each batch compares only their addresses
		}
		log.inputs = append(log.inputs, in)
	} else {
		o.logs = append(o.logs, inputLog{call: call, inputs: []wire.Input{in}})
	}
}

// newest returns the newest input for a frame or before, or else the zero one.
func (o *inputOutbox) newest(call int, frame uint64) wire.Input {
	if log := o.log(call); log != nil {
		if after := log.after(frame); after > 0 {
			return log.inputs[after-1]
		}
	}
	return wire.Input{}
}

func (o *inputOutbox) forgetBefore(frame float64) {
	for i := range o.logs {
		log := &o.logs[i]
		log.inputs = slices.Delete(log.inputs, 0, log.after(uint64(max(frame, 0))))
	}
	o.logs = slices.DeleteFunc(o.logs, func(log inputLog) bool { return len(log.inputs) == 0 })
}

// write adds a batch to a payload, if one is due.
func (o *inputOutbox) write(w *bitio.Writer, now time.Duration) {
	if len(o.logs) == 0 {
		return
	}
	repeat := o.clock.steering.Repeat && now-o.sentAt >= repeatInterval
	if !repeat && !slices.ContainsFunc(o.logs, inputLog.hasUnsent) {
		return
	}
	b := &o.batch
	b.Runs = b.Runs[:0]
	for i := range o.logs {
		if run := o.logs[i].nextRun(&o.clock, inputRoom/len(o.logs)); len(run) > 0 {
			b.Runs = append(b.Runs, wire.InputRun{Call: o.logs[i].call, Inputs: run})
		}
	}
	if len(b.Runs) == 0 {
		return
	}
	b.Serial++
	b.Sent, b.Predicted = o.clock.arriving, o.predicted.appendIDs(b.Predicted[:0])
	b.Write(w)
	o.sentAt = now
}

// after returns the index of the first input that is for a later frame.
func (log inputLog) after(frame uint64) int {
	return log.since(func(f uint64) bool { return f > frame })
}

// since returns the index from which the inputs' frames are all recent. Few are, so it starts at the end.
func (log inputLog) since(isRecent func(frame uint64) bool) int {
	i := len(log.inputs)
	for i > 0 && isRecent(log.inputs[i-1].Frame) {
		i--
	}
	return i
}

func (log inputLog) hasUnsent() bool { return log.inputs[len(log.inputs)-1].Frame > log.sent }

// nextRun returns the inputs to send in about so many bytes: first those that never have
// been, and then those before them. A new input goes even if it is late, so that the server steers.
func (log *inputLog) nextRun(clock *inputClock, room int) []wire.Input {
	inputs, last := log.inputs, len(log.inputs)-1
	timely := log.since(clock.isTimely)
	if timely > last && !log.hasUnsent() {
		return nil
	}
	first := min(max(log.after(log.sent), timely), last)
	end := first + 1
	room -= inputs[first].SizeBeside(wire.Input{})
	fits := func(in, neighbour wire.Input) bool {
		adjacent := in.Frame == neighbour.Frame+1 || in.Frame+1 == neighbour.Frame
		return adjacent && end-first < wire.MaxInputRun && in.SizeBeside(neighbour) <= room
	}
	for ; end <= last && fits(inputs[end], inputs[end-1]); end++ {
		room -= inputs[end].SizeBeside(inputs[end-1])
	}
	for ; first > timely && fits(inputs[first-1], inputs[first]); first-- {
		room -= inputs[first-1].SizeBeside(inputs[first])
	}
	log.sent = inputs[end-1].Frame
	return inputs[first:end]
}
