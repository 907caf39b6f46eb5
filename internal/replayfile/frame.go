package replayfile

import (
	"errors"
	"math"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// A Kind is what a record says.
type Kind uint8

// The kinds of record. Their values are part of the format.
const (
	end      Kind = iota
	Open          // an object's whole state
	Update        // some of its fields
	Teleport      // its move in this frame is a jump
	Keep          // it is stale until its next open
	Leave         // it is gone; its subobjects have left before it
	Call          // on an actor, or on none
	Data          // the game's own, for an object or for the frame
	name          // defines a symbol
	rider         // an Open of an actor that rides on another

	kindBits   = 4
	reasonBits = 3
)

var errMalformed = errors.New("a record is malformed")

// A Clock says which frame it is.
type Clock struct {
	Frame    uint64
	TickRate int
	Time     time.Duration // the game's
}

func readClock(r *bitio.Reader, frame uint64) Clock {
	rate, nanoseconds := r.Uvarint(), r.Uvarint()
	if rate == 0 || rate > graph.MaxTickRate || nanoseconds > math.MaxInt64 {
		r.Fail(errMalformed)
	}
	return Clock{frame, int(rate), time.Duration(nanoseconds)}
}

// An Identity is all that an open says besides the state.
type Identity struct {
	ID     layout.ID
	Class  int       // its number in the schema
	Parent layout.ID // zero for an actor
	// These are an actor's, for the player that was recorded.
	Owned, Autonomous bool
	// Carrier is what an actor rides on, or zero. With it goes the axis that its angles turn about.
	Carrier layout.ID
	Height  layout.Height
}

// A Frame collects records. The zero value is an empty one.
type Frame struct {
	records bitio.Writer
	capture []byte
}

func (f *Frame) begin(kind Kind, id layout.ID) *bitio.Writer {
	f.records.Bits(uint64(kind), kindBits)
	layout.WriteID(&f.records, id)
	return &f.records
}

// Name defines a symbol, before any record uses it.
func (f *Frame) Name(symbol uint32, text string) {
	f.records.Bits(uint64(name), kindBits)
	f.records.Uvarint(uint64(symbol))
	f.records.Bytes([]byte(text))
}

// Open adds an object, or replaces its state, with an open against the zero value.
func (f *Frame) Open(who Identity, state *bitio.Writer) {
	w := &f.records
	if who.Carrier == 0 {
		f.begin(Open, who.ID)
	} else {
		f.begin(rider, who.ID)
		layout.WriteID(w, who.Carrier)
		w.Bits(uint64(who.Height), 1)
	}
	w.Uvarint(uint64(who.Class))
	layout.WriteID(w, who.Parent)
	w.Bool(who.Owned)
	w.Bool(who.Autonomous)
	w.Append(state.Data(), state.Len())
}

// Update adds what shadow.Table.WriteReplayUpdate wrote.
func (f *Frame) Update(id layout.ID, changes *bitio.Writer) {
	f.begin(Update, id).Append(changes.Data(), changes.Len())
}

// Teleport comes before the update that makes the jump.
func (f *Frame) Teleport(id layout.ID) { f.begin(Teleport, id) }

// Keep marks an actor stale.
func (f *Frame) Keep(id layout.ID) { f.begin(Keep, id) }

// Leave removes an object that has no subobjects left.
func (f *Frame) Leave(id layout.ID, why graph.Reason) {
	f.begin(Leave, id).Bits(uint64(why), reasonBits)
}

// Call adds a call on an actor or, with zero, on none.
func (f *Frame) Call(id layout.ID, number int, args []byte) {
	w := f.begin(Call, id)
	w.Uvarint(uint64(number))
	w.Bytes(args)
}

// Data adds the game's bytes for an object or, with zero, for the frame.
func (f *Frame) Data(id layout.ID, data []byte) { f.begin(Data, id).Bytes(data) }

func (f *Frame) append(more *Frame) { f.records.Append(more.records.Data(), more.records.Len()) }

// move returns a copy of the frame, and empties it.
func (f *Frame) move() *Frame {
	moved := &Frame{capture: f.capture}
	moved.append(f)
	f.records.Reset()
	f.capture = nil
	return moved
}

// take returns the frame as a block's payload, and empties it.
func (f *Frame) take(clock Clock) []byte {
	var w bitio.Writer
	w.Uvarint(uint64(clock.TickRate))
	w.Uvarint(uint64(clock.Time))
	w.Append(f.records.Data(), f.records.Len())
	w.Bits(uint64(end), kindBits)
	f.records.Reset()
	return w.Data()
}
