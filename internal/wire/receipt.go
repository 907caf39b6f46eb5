package wire

import (
	"math"
	"time"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// MaxLead is the furthest that a client's inputs run ahead of the frame that it is hearing of.
const MaxLead = 3 * time.Second

// A Receipt is the server's answer to a client's inputs. It travels as the arguments
// of a [Call] that has an input's number.
type Receipt struct {
	Frame uint64 // counted from the start of the connection
	Steering
	Confirmations []Confirmation
}

// Steering tells a client when to send its inputs. Its numbers are in frames, ahead
// of the one that is arriving at the client.
type Steering struct {
	Trip   float64 // an input that is less far ahead usually comes too late
	Lead   float64 // how far ahead to make them
	Repeat bool    // packets are being lost, so send more than one a frame
}

// A Confirmation says what a predicted actor's state is in a receipt's frame.
type Confirmation struct {
	ID layout.ID
	// Still is for how many frames it has not changed, so a record that old still holds.
	Still uint64
	// Floats has those of [layout.Layout.Floats] before they were quantized. Each that
	// is NaN, or is past the end, is not told.
	Floats []float64
}

// The forms of a float in a confirmation.
const (
	floatUntold = iota
	floatZero
	floatNarrow
	floatWide
	floatFormBits = 2
)

// Write encodes the receipt. It leaves out the floats that would take it past so many bytes.
func (c *Receipt) Write(w *bitio.Writer, room int) {
	const mostPerConfirmation = 24 // bytes, without its floats
	w.Uvarint(c.Frame)
	writeFrames(w, c.Trip)
	writeFrames(w, c.Lead)
	w.Bool(c.Repeat)
	w.Uvarint(uint64(len(c.Confirmations)))
	for i, confirmation := range c.Confirmations {
		spare := 8*(room-mostPerConfirmation*(len(c.Confirmations)-i)) - w.Len()
		floats := confirmation.Floats[:min(len(confirmation.Floats), max(spare, 0)/(floatFormBits+64))]
		layout.WriteID(w, confirmation.ID)
		w.Uvarint(confirmation.Still)
		w.Uvarint(uint64(len(floats)))
		for _, v := range floats {
			writeFloat(w, v)
		}
	}
}

func writeFloat(w *bitio.Writer, v float64) {
	switch {
	case math.IsNaN(v) || math.IsInf(v, 0):
		w.Bits(floatUntold, floatFormBits)
	case math.Float64bits(v) == 0:
		w.Bits(floatZero, floatFormBits)
	case float64(float32(v)) == v:
		w.Bits(floatNarrow, floatFormBits)
		w.Bits(uint64(math.Float32bits(float32(v))), 32)
	default:
		w.Bits(floatWide, floatFormBits)
		w.Bits(math.Float64bits(v), 64)
	}
}

// ReadReceipt reads what [Receipt.Write] wrote.
func ReadReceipt(r *bitio.Reader) Receipt {
	c := Receipt{Frame: r.Uvarint(), Steering: Steering{readFrames(r), readFrames(r), r.Bool()}}
	for range r.Count(MaxPredicted, 1) {
		confirmation := Confirmation{ID: layout.ReadID(r), Still: r.Uvarint()}
		confirmation.Floats = make([]float64, r.Count(layout.MaxFloats, floatFormBits))
		for i := range confirmation.Floats {
			confirmation.Floats[i] = readFloat(r)
		}
		c.Confirmations = append(c.Confirmations, confirmation)
	}
	return c
}

func readFloat(r *bitio.Reader) (v float64) {
	switch r.Bits(floatFormBits) {
	case floatUntold:
		return math.NaN()
	case floatNarrow:
		v = float64(math.Float32frombits(uint32(r.Bits(32))))
	case floatWide:
		v = math.Float64frombits(r.Bits(64))
	}
	if math.IsNaN(v) || math.IsInf(v, 0) {
		r.Fail(ErrMalformed)
	}
	return v
}
