package wire

import (
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
)

// Ownership is what a client is to an actor. Each implies the one before.
type Ownership struct{ Owned, Autonomous, Pawn bool }

func (o Ownership) Write(w *bitio.Writer) {
	w.Bool(o.Owned)
	if o.Owned {
		w.Bool(o.Autonomous)
	}
	if o.Autonomous {
		w.Bool(o.Pawn)
	}
}

// ReadOwnership reads what [Ownership.Write] wrote.
func ReadOwnership(r *bitio.Reader) (o Ownership) {
	o.Owned = r.Bool()
	o.Autonomous = o.Owned && r.Bool()
	o.Pawn = o.Autonomous && r.Bool()
	return o
}

// An Identity says which actor or subobject some state belongs to.
type Identity struct {
	Class int
	ID    layout.ID
}

func (i Identity) Write(w *bitio.Writer) {
	w.Uvarint(uint64(i.Class))
	layout.WriteID(w, i.ID)
}

// ReadIdentity reads what [Identity.Write] wrote, for a subobject or else an actor.
func ReadIdentity(r *bitio.Reader, catalog *schema.Catalog, subobject bool) Identity {
	class, id := r.Uvarint(), layout.ReadID(r)
	if class >= uint64(len(catalog.Classes)) || id == 0 || catalog.Classes[class].Subobject != subobject {
		r.Fail(ErrMalformed)
		return Identity{}
	}
	return Identity{int(class), id}
}

// An Origin follows the [Identity] in an open, and says what its state builds on.
type Origin struct {
	Placed bool
	Key    Key
	// A Relative open builds on the placed state that has this Checksum.
	Relative bool
	Checksum uint32
}

func (o Origin) Write(w *bitio.Writer) {
	w.Bool(o.Placed)
	if o.Placed {
		o.Key.write(w)
		w.Bool(o.Relative)
	}
	if o.Relative {
		w.Bits(uint64(o.Checksum), 32)
	}
}

// ReadOrigin reads what [Origin.Write] wrote.
func ReadOrigin(r *bitio.Reader) (o Origin) {
	o.Placed = r.Bool()
	if o.Placed {
		o.Key, o.Relative = readKey(r), r.Bool()
	}
	if o.Relative {
		o.Checksum = uint32(r.Bits(32))
	}
	return o
}

// A Teleport starts an extension, which goes on with a [Ride], and then steps until a [StepEnd].
type Teleport struct {
	Happened  bool
	FramesAgo uint64
}

func (t Teleport) Write(w *bitio.Writer) {
	w.Bool(t.Happened)
	if t.Happened {
		w.Uvarint(t.FramesAgo)
	}
}

// ReadTeleport reads what [Teleport.Write] wrote.
func ReadTeleport(r *bitio.Reader) Teleport {
	if !r.Bool() {
		return Teleport{}
	}
	return Teleport{true, r.Uvarint()}
}

// A Ride says what an actor rides on, if that is news.
type Ride struct {
	Told    bool
	Carrier layout.ID // zero if it has got off
}

func (ride Ride) Write(w *bitio.Writer) {
	w.Bool(ride.Told)
	if ride.Told {
		layout.WriteID(w, ride.Carrier)
	}
}

// ReadRide reads what [Ride.Write] wrote.
func ReadRide(r *bitio.Reader) Ride {
	if !r.Bool() {
		return Ride{}
	}
	return Ride{true, layout.ReadID(r)}
}

// A StepKind says what happens to a subobject.
type StepKind uint8

// The kinds of step.
const (
	StepEnd    StepKind = iota
	StepAdd             // an [Identity], an [Origin] and its state follow
	StepChange          // an [Identity] and an update follow
	StepRemove
)

// EmptyExtensionBits is the size of an extension with no teleport, no ride and no step.
const EmptyExtensionBits = 2 + stepKindBits

const stepKindBits = 2

// A Step is the start of what an extension says of one subobject.
type Step struct {
	Kind    StepKind
	Parent  layout.ID // of one that is added; zero for the actor
	Removed layout.ID
}

func (s Step) Write(w *bitio.Writer) {
	w.Bits(uint64(s.Kind), stepKindBits)
	switch s.Kind {
	case StepAdd:
		w.Bool(s.Parent != 0)
		if s.Parent != 0 {
			layout.WriteID(w, s.Parent)
		}
	case StepRemove:
		layout.WriteID(w, s.Removed)
	}
}

// ReadStep reads what [Step.Write] wrote. After an error, it gives a StepEnd.
func ReadStep(r *bitio.Reader) Step {
	s := Step{Kind: StepKind(r.Bits(stepKindBits))}
	switch s.Kind {
	case StepAdd:
		if r.Bool() {
			s.Parent = layout.ReadID(r)
		}
	case StepRemove:
		s.Removed = layout.ReadID(r)
	}
	return s
}
