package shardsim

import (
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// The world's half-sides, its cells, and the default policy's cull distance.
const halfWidth, halfHeight, cellSide, cullDistance = 400, 200, 200, 150

type unit struct {
	Pos spatial.Vec3 `rep:"position"`
	stamp
	// Owner counts players from 1, and Secret is never zero.
	Owner  int32
	Secret int32        `rep:"to=owner"`
	Course spatial.Vec3 `rep:"-"`
}

// A stamp orders an actor's states. Its writer raises Version in each frame, and Life is the
// generation in which it was last restored from a checkpoint.
type stamp struct{ Life, Version uint32 }

func (s stamp) isBefore(other stamp) bool {
	return s.Life < other.Life || s.Life == other.Life && s.Version < other.Version
}

// A gear is a unit's subobject, with the same version. The next build's has a field more.
type (
	gear     struct{ Version uint32 }
	nextGear struct{ Wear, Version uint32 }
)

// A banner has no position.
type banner struct{ stamp }

// A serial numbers a command, a call or a message.
type serial struct{ N uint32 }

type stride struct{ X, Y int8 }

// A build is the game's schema. Clients always have the first.
type build struct {
	*replication.Schema
	units             *replication.Class[unit]
	banners           *replication.Class[banner]
	orders            *replication.Command[serial]
	whispers, heralds *replication.Call[serial]
	nudges            *replication.ActorCall[unit, serial]
	questions         *replication.Request[serial, serial]
	strides           *replication.Input[stride]
	deliveries        *replication.Message[unit, serial]
}

func newBuild(number uint32) *build {
	s := replication.NewSchema("shards")
	s.SetBuild(number, 0)
	units := replication.NewClass[unit](s, "Unit")
	return &build{
		Schema: s, units: units,
		banners:    replication.NewClass[banner](s, "Banner"),
		orders:     replication.NewCommand[serial](s, "Order", replication.Reliable),
		whispers:   replication.NewCall[serial](s, "Whisper", replication.Reliable),
		heralds:    replication.NewCall[serial](s, "Herald", replication.Reliable),
		nudges:     replication.NewActorCall[serial](units, "Nudge", replication.Reliable),
		questions:  replication.NewRequest[serial, serial](s, "Question"),
		strides:    replication.NewInput[stride](s, "Stride"),
		deliveries: replication.NewMessage[serial](units, "Delivery"),
	}
}

var (
	first, next = newBuild(1), newBuild(2)
	gears       = replication.NewClass[gear](first.Schema, "Gear", replication.Subobject())
	nextGears   = replication.NewClass[nextGear](next.Schema, "Gear", replication.Subobject())
)

// unitOf takes an actor of either build.
func unitOf(a replication.AnyActor) (replication.Actor[unit], bool) {
	if u, ok := first.units.Of(a); ok {
		return u, true
	}
	return next.units.Of(a)
}

func (u *unit) moveBy(x, y float64) {
	u.Pos.X, u.Pos.Y = min(max(u.Pos.X+x, -halfWidth), halfWidth), min(max(u.Pos.Y+y, -halfHeight), halfHeight)
}

func walk(u *unit, in replication.InputFrame[stride]) {
	u.moveBy(float64(in.Value.X), float64(in.Value.Y))
}
