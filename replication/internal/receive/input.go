package receive

import (
	"time"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
)

const (
	// inputHorizon is how early an input may come. One that is earlier is dropped.
	inputHorizon = 2 * time.Second
	// receiptInterval is the time between receipts while no predicted actor changes.
	receiptInterval = 100 * time.Millisecond
	// receiptsEnd is how long they go on after a client's last input.
	receiptsEnd = time.Second
)

// Inputs is all that a server keeps about one client's inputs. Batches go in, and each
// frame's input and the client's receipts come out. It knows no connection and no world,
// and its only clock is the frame, counted as the client counts it.
type Inputs struct {
	buffers   []inputBuffer
	lead      leadEstimator
	predicted []layout.ID

	receiptsUntil, nextReceipt uint64
}

// frames returns how many cover a time.
func frames(d time.Duration, tickRate int) uint64 {
	return uint64((d*time.Duration(tickRate) + time.Second - 1) / time.Second)
}

func (in *Inputs) buffer(call int) *inputBuffer {
	for i := range in.buffers {
		if in.buffers[i].call == call {
			return &in.buffers[i]
		}
	}
	in.buffers = append(in.buffers, inputBuffer{call: call})
	return &in.buffers[len(in.buffers)-1]
}

// Take keeps what it needs of a batch that has come in time for a frame.
func (in *Inputs) Take(batch *wire.InputBatch, frame uint64, tickRate int) {
	const slack = 8 // at a low tick rate, the lead is a few frames whatever the link
	horizon := frame + frames(inputHorizon, tickRate) + slack
	for _, run := range batch.Runs {
		buffer := in.buffer(run.Call)
		for _, input := range run.Inputs {
			if input.Frame <= horizon {
				buffer.add(input)
			}
		}
		buffer.advance(frame) // or they would pile up in a game that does not ask
	}
	in.lead.observe(batch, frame, tickRate)
	in.predicted = append(in.predicted[:0], batch.Predicted...)
	in.receiptsUntil = frame + frames(receiptsEnd, tickRate)
}

// Newest returns the input of one declaration for a frame or, if that has not come, the newest
// before it. Its Frame is zero if there is none, and its arguments last until the next call.
func (in *Inputs) Newest(call int, frame uint64) wire.Input { return in.buffer(call).advance(frame) }

// Discard has the input that Newest returned stand in for no other.
func (in *Inputs) Discard(call int) { in.buffer(call).discarded = true }

// Answer fills in the receipt for a frame that has been committed, and reports whether it is
// to be sent. Confirm describes an actor, if the client may predict that one.
func (in *Inputs) Answer(receipt *wire.Receipt, frame uint64, tickRate int, confirm func(layout.ID) (wire.Confirmation, bool)) bool {
	if frame > in.receiptsUntil {
		return false
	}
	due := frame >= in.nextReceipt
	receipt.Confirmations = receipt.Confirmations[:0]
	for _, id := range in.predicted {
		if confirmation, ok := confirm(id); ok {
			receipt.Confirmations = append(receipt.Confirmations, confirmation)
			due = due || confirmation.Still == 0
		}
	}
	if due {
		receipt.Frame, receipt.Steering = frame, in.lead.steering(tickRate)
		in.nextReceipt = frame + frames(receiptInterval, tickRate)
	}
	return due
}
