package savefile

import (
	"reflect"
	"sync"
	"time"

	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/internal/transform"
	"github.com/repgraph/repgraph/spatial"
)

// A Header says what a save is, and gives the type of each value in it.
type Header struct {
	Schema string `json:"schema"`
	// Whole is false of a chosen part of a world.
	Whole bool `json:"whole"`
	// LastID is the last that the server had given out, and ends in that server's number.
	LastID  layout.ID     `json:"last_id"`
	Frame   uint64        `json:"frame"`
	Time    time.Duration `json:"time_ns"`
	Classes []Class       `json:"classes"`
	Data    []Datum       `json:"data"`

	WorldType *exact.Type `json:"world"`
	FactsType *exact.Type `json:"facts"`
}

// A Class is one that the save's objects may have.
type Class struct {
	Name      string      `json:"name"`
	Subobject bool        `json:"subobject,omitempty"`
	Type      *exact.Type `json:"type"`
}

// A Datum is a value of the game's own.
type Datum struct {
	Name  string      `json:"name"`
	Type  *exact.Type `json:"type"`
	Value []byte      `json:"-"`
}

// An Object is an actor or a subobject, with its values encoded.
type Object struct {
	ID    layout.ID
	Class int // its index in the header
	State []byte
	// Facts is empty if they are all zero.
	Facts []byte
	// PlacedState is what a placed object began with. It is empty if that is its State.
	PlacedState []byte
}

// World and Facts are saved as a game's structs are, so the names of their fields are a
// part of the format. A field may be added, if zero means that its feature is not in use.

// World is what belongs to no one object.
type World struct {
	Groups     []string
	Players    []Player
	Tombstones []Tombstone
}

// A Player is what the server knew of one identity.
type Player struct {
	Identity string
	Pawn     uint64
	Team     Team
	Graph    facts.Conn
}

// A Team is a player's group, and what that has given its pawn for as long as it is possessed.
type Team struct {
	Group                 string
	AddedPawn, SharedPawn bool
	SharedBefore          string
}

// A Tombstone is a name of the level data whose actor is gone.
type Tombstone struct {
	Level, Name, Class string
	ID                 uint64
	Home               spatial.Vec3
	Reach              float64
}

// Facts are all that is known of an object besides its state.
type Facts struct {
	// Parent, Condition and ShownTo are a subobject's.
	Parent    uint64
	Condition string
	ShownTo   []string // identities
	Fields    []FieldRule
	Key       *Key

	Placed *Placement
	// PlacedNames has the keys of the names under which an actor has, or has had, placed subobjects.
	PlacedNames []uint64

	SharedWith string
	Autonomous bool
	Ride       *Ride
	Graph      *facts.Actor
}

// A Ride is what an actor's state is relative to.
type Ride struct {
	Carrier uint64
	// Position and Turn, a quaternion's x, y, z and w, say where the carrier was in the world.
	// With them a rider can be restored without it.
	Position spatial.Vec3
	Turn     [4]float64
}

// NewRide returns that on a carrier which is somewhere in the world.
func NewRide(carrier layout.ID, at transform.Transform) *Ride {
	v := at.Rotation.V
	return &Ride{uint64(carrier), at.Position, [4]float64{v.X, v.Y, v.Z, at.Rotation.W}}
}

// Basis returns where the carrier was in the world.
func (r *Ride) Basis() transform.Transform {
	return transform.Transform{Position: r.Position, Rotation: transform.Quat(r.Turn[0], r.Turn[1], r.Turn[2], r.Turn[3])}
}

// A FieldRule is how one object departs from a field's tag.
type FieldRule struct {
	Field     string
	Condition *string
	ShownTo   []string // identities
	Off       bool
}

// A Key is the game's own for an object, as Go would print it.
type Key struct{ Type, Value string }

// A Placement is where the level data has an object. A subobject's has no level.
type Placement struct{ Level, Name string }

var worldCodec, factsCodec = codecOf[World](), codecOf[Facts]()

func codecOf[T any]() func() *exact.Codec {
	return sync.OnceValue(func() *exact.Codec {
		codec, err := exact.CompileFields(reflect.TypeFor[T]())
		if err != nil {
			panic(err) // any test of a save would have met it
		}
		return codec
	})
}

// Append appends the encoding of the facts to b.
func (f *Facts) Append(b []byte) []byte {
	b, _ = factsCodec().Append(b, layout.PtrTo(f)) // no type within them has methods that could fail
	return b
}
