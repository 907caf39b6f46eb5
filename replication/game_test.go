package replication_test

import (
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// The game that the tests play. Its steps are powers of two, so that the values
// in tests arrive exactly.

type Player struct {
	Pos     spatial.Vec3 `rep:"position,step=0.25"`
	Yaw     float64      `rep:"angle,degrees,bits=8"`
	Health  uint16       `rep:"max=1000"`
	Diary   string       `rep:"to=owner,max=64"`
	Handled uint32       `rep:"handled"`
	Pet     replication.Ref[Pet]
}

type Pet struct {
	Pos    spatial.Vec3 `rep:"position,step=0.25"`
	Master replication.Ref[Player]
	Guards replication.Ref[Door]
	Light  replication.Ref[Lamp]
	Toys   []replication.Ref[Chest]
}

type Chest struct {
	Pos        spatial.Vec3 `rep:"position,step=0.25"`
	Gold, Gems uint32
	Label      string `rep:"max=16"`
	Mesh       string `rep:"name"`
}

type Door struct {
	Pos    spatial.Vec3 `rep:"position,step=0.25"`
	Open   bool
	Health uint8
}

type Item struct{ Kind, Count uint16 }

// A Bag has no position, so every client gets it.
type Bag struct {
	Items replication.List[uint16, Item]
	Slots []uint16 `rep:"count=100"`
	Tags  map[string]uint8
	Blob  []byte
}

type Badge struct {
	Everyone, Spare uint8
	Once            uint8 `rep:"once"`
	Owner           uint8 `rep:"to=owner"`
	Others          uint8 `rep:"skip=owner"`
	Simulated       uint8 `rep:"to=simulated"`
	Autonomous      uint8 `rep:"to=autonomous"`
	InitialOrOwner  uint8 `rep:"to=initial|owner"`
	Replay          uint8 `rep:"to=replay"`
	SkipReplay      uint8 `rep:"skip=replay"`
	ReplayOrOwner   uint8 `rep:"to=replay|owner"`
	Group           uint8 `rep:"to=group"`
	Never           uint8 `rep:"to=never"`
}

type Lamp struct {
	Watts uint8
	Code  uint8 `rep:"to=owner"`
}

type Sensor struct{ Reading int32 }

type Note struct {
	N    uint32
	Text string
}

type Sound struct {
	Asset string `rep:"name"`
	From  replication.Ref[Chest]
}

type Move struct {
	DX int8 `rep:"min=-10,max=10"`
}

var (
	game    = replication.NewSchema("game")
	players = replication.NewClass[Player](game, "Player")
	pets    = replication.NewClass[Pet](game, "Pet")
	chests  = replication.NewClass[Chest](game, "Chest")
	doors   = replication.NewClass[Door](game, "Door", replication.Defaults(Door{Health: 100}), replication.OpenOnMulticast())
	bags    = replication.NewClass[Bag](game, "Bag")
	badges  = replication.NewClass[Badge](game, "Badge")
	lamps   = replication.NewClass[Lamp](game, "Lamp", replication.Subobject())
	sensors = replication.NewClass[Sensor](game, "Sensor", replication.Polled())

	news   = replication.NewCall[Note](game, "News", replication.Reliable)
	sounds = replication.NewCall[Sound](game, "Sound", replication.Unreliable)
	rings  = replication.NewActorCall[Note](chests, "Ring", replication.Reliable)
	sparks = replication.NewActorCall[Note](chests, "Spark", replication.Unreliable)
	creaks = replication.NewActorCall[Note](doors, "Creak", replication.Unreliable)

	moves  = replication.NewCommand[Move](game, "Move", replication.Unreliable)
	chats  = replication.NewCommand[Note](game, "Chat", replication.Reliable)
	labels = replication.NewActorCommand[Note](chests, "Label", replication.Reliable)
)

func at(x, y float64) spatial.Vec3 { return spatial.Vec3{X: x, Y: y} }

var (
	here    = at(0, 0)
	near    = at(10, 0)
	faraway = at(5000, 0)
)
