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

// A gear is a unit's subobject, with the same version. A banner has no position.
type (
	gear   struct{ Version uint32 }
	banner struct{ stamp }
)

// A serial numbers a command, a call or a message.
type serial struct{ N uint32 }

type stride struct{ X, Y int8 }

var (
	schema     = replication.NewSchema("shards")
	units      = replication.NewClass[unit](schema, "Unit")
	gears      = replication.NewClass[gear](schema, "Gear", replication.Subobject())
	banners    = replication.NewClass[banner](schema, "Banner")
	orders     = replication.NewCommand[serial](schema, "Order", replication.Reliable)
	whispers   = replication.NewCall[serial](schema, "Whisper", replication.Reliable)
	heralds    = replication.NewCall[serial](schema, "Herald", replication.Reliable)
	nudges     = replication.NewActorCall[serial](units, "Nudge", replication.Reliable)
	questions  = replication.NewRequest[serial, serial](schema, "Question")
	strides    = replication.NewInput[stride](schema, "Stride")
	deliveries = replication.NewMessage[serial](units, "Delivery")
)

func (u *unit) moveBy(x, y float64) {
	u.Pos.X, u.Pos.Y = min(max(u.Pos.X+x, -halfWidth), halfWidth), min(max(u.Pos.Y+y, -halfHeight), halfHeight)
}

func walk(u *unit, in replication.InputFrame[stride]) {
	u.moveBy(float64(in.Value.X), float64(in.Value.Y))
}
