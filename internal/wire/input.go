package wire

import (
	"bytes"
	"time"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
)

const (
	// MaxInput is the most bytes that one input takes.
	MaxInput = 128
	// MaxInputRun is the most inputs in an [InputRun].
	MaxInputRun = 64
	// MaxPredicted is how many actors a client can have confirmed.
	MaxPredicted = 4

	frameParts = 16      // a fraction of a frame travels in so many
	maxFrame   = 1 << 48 // keeps a frame's parts exact in a float
	maxDrawn   = 1 << 42 // milliseconds, which fit a Duration
)

// An Input is what a client made for one frame. Frames count from the start of the connection.
type Input struct {
	Frame uint64
	Drawn time.Duration // in whole milliseconds
	Args  []byte
}

// An InputRun is the inputs of one declaration, for frames in a row.
type InputRun struct {
	Call   int
	Inputs []Input
}

// An InputBatch is all that one packet says about a client's inputs. It stands among
// the commands of a payload.
type InputBatch struct {
	Serial    uint8   // counts the batches
	Sent      float64 // the frame that was arriving at the client as this left
	Predicted []layout.ID
	Runs      []InputRun

	// These are the memory of a batch that has been read.
	inputs []Input
	args   []byte
}

// Write encodes the batch, starting with a number that no command has.
func (b *InputBatch) Write(w *bitio.Writer) {
	w.Uvarint(0)
	w.Bits(uint64(b.Serial), 8)
	writeFrames(w, b.Sent)
	w.Uvarint(uint64(len(b.Predicted)))
	for _, id := range b.Predicted {
		layout.WriteID(w, id)
	}
	w.Uvarint(uint64(len(b.Runs)))
	for _, run := range b.Runs {
		run.write(w)
	}
}

func (run InputRun) write(w *bitio.Writer) {
	w.Uvarint(uint64(run.Call))
	w.Uvarint(run.Inputs[0].Frame)
	w.Uvarint(uint64(len(run.Inputs)))
	var before Input
	for _, in := range run.Inputs {
		w.Varint((in.Drawn - before.Drawn).Milliseconds())
		changed := !bytes.Equal(in.Args, before.Args)
		w.Bool(changed)
		if changed {
			w.Bytes(in.Args)
		}
		before = in
	}
}

// SizeBeside returns about the bytes that the input adds to a run that has its neighbour.
func (in Input) SizeBeside(neighbour Input) int {
	const overhead = 3
	if bytes.Equal(in.Args, neighbour.Args) {
		return overhead
	}
	return overhead + len(in.Args)
}

// AtInputBatch reports whether what comes next in a payload is an [InputBatch], and not a [Command].
func AtInputBatch(r *bitio.Reader) bool {
	rest := *r
	return rest.Uvarint() == 0
}

// Read replaces the batch, and reuses its memory.
func (b *InputBatch) Read(r *bitio.Reader, catalog *schema.Catalog) {
	b.Predicted, b.Runs, b.inputs, b.args = b.Predicted[:0], b.Runs[:0], b.inputs[:0], b.args[:0]
	r.Uvarint()
	b.Serial, b.Sent = uint8(r.Bits(8)), readFrames(r)
	for range r.Count(MaxPredicted, 1) {
		b.Predicted = append(b.Predicted, layout.ReadID(r))
	}
	for range r.Count(schema.MaxInputs, 1) {
		b.Runs = append(b.Runs, b.readRun(r, catalog))
	}
}

func (b *InputBatch) readRun(r *bitio.Reader, catalog *schema.Catalog) InputRun {
	call, frame, count := r.Uvarint(), r.Uvarint(), r.Count(MaxInputRun, 1)
	if call >= uint64(len(catalog.Calls)) || !catalog.Calls[call].Input || frame == 0 || frame > maxFrame {
		r.Fail(ErrMalformed)
		return InputRun{}
	}
	first := len(b.inputs)
	var (
		drawn int64
		args  []byte
	)
	for i := range uint64(count) {
		drawn += r.Varint()
		if drawn < 0 || drawn > maxDrawn {
			r.Fail(ErrMalformed)
		}
		if changed := r.Bool(); changed {
			start := len(b.args)
			b.args = r.Bytes(b.args, MaxInput)
			args = b.args[start:]
		}
		b.inputs = append(b.inputs, Input{frame + i, time.Duration(drawn) * time.Millisecond, args})
	}
	return InputRun{int(call), b.inputs[first:]}
}

// writeFrames writes a number of frames that need not be whole.
func writeFrames(w *bitio.Writer, frames float64) { w.Uvarint(uint64(max(frames, 0) * frameParts)) }

func readFrames(r *bitio.Reader) float64 {
	parts := r.Uvarint()
	if parts > maxFrame*frameParts {
		r.Fail(ErrMalformed)
	}
	return float64(parts) / frameParts
}
