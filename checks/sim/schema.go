package sim

import (
	"reflect"
	"time"

	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// A mote has only numbers, so workers commit it. That leaves no room for a secret.
type mote struct {
	Pos      spatial.Vec3 `rep:"position,step=0.25"`
	Yaw      float32      `rep:"angle,facing,bits=8,degrees"`
	Pitch    float64      `rep:"angle,bits=5,degrees"`
	Velocity [3]float32   `rep:"vector,step=0.25,min=-64,max=64"`
	Health   uint16       `rep:"max=1000"`
	Mood     uint8        `rep:"to=owner"`
}

// A walker has only public fields, so all its updates can be shared.
type walker struct {
	Pos    spatial.Vec3 `rep:"position,step=0.25"`
	Yaw    float32      `rep:"angle,facing,bits=10,degrees"`
	Turn   attitude     `rep:"quat"`
	Health uint16       `rep:"max=1000"`
	Mana   uint8
	Tag    secret
}

// A pawn has a field of every condition.
type pawn struct {
	Pos            spatial.Vec3 `rep:"position,step=0.25"`
	Handled        uint32       `rep:"handled"`
	Link           replication.ID
	Tag            secret
	Birth          secret     `rep:"once"`
	Ammo           secret     `rep:"to=owner"`
	Rumour         secret     `rep:"skip=owner"`
	Pose           secret     `rep:"to=simulated"`
	Input          secret     `rep:"to=autonomous"`
	Loadout        secret     `rep:"to=initial|owner"`
	Highlight      secret     `rep:"to=replay"`
	Live           secret     `rep:"skip=replay"`
	Aim            secret     `rep:"to=replay|owner"`
	Ping           secret     `rep:"to=group"`
	Cheat          secret     `rep:"to=never"`
	Pockets        items      `rep:"to=owner|group"`
	Recoil         [4]float32 `rep:"vector,step=0.25,to=owner"`
	Armour, Shield uint8
}

// A crate has a field of every type.
type crate struct {
	Pos      [3]float32 `rep:"position,step=0.25"`
	Tag      secret
	Link     replication.ID
	Stacked  replication.Ref[walker]
	Open     bool
	Heat     int16 `rep:"min=-100,max=100"`
	Serial   int64
	Mass     float32
	Fuel     float64    `rep:"step=0.5,min=-64,max=64"`
	Velocity [2]float64 `rep:"vector,step=0.25"`
	Turn     quat       `rep:"quat"`
	Label    string     `rep:"max=24"`
	Mesh     string     `rep:"name"`
	Blob     []byte
	Dials    [3]uint8
	Stamps   [5]int64
	Decals   [4]string `rep:"name"`
	Stats    item
	Seal     item `rep:"atomic"`
	Prize    *item
	Slots    []uint16
	Loot     map[uint8]item
	Friends  []replication.ID
	Items    items
	Route    path
	Made     time.Time
}

// A door is placed, and has defaults.
type door struct {
	Pos    spatial.Vec3 `rep:"position,step=0.25"`
	Locked bool
	Health uint8
	Keys   []uint16
	Link   replication.ID
	Tag    secret
	Code   secret `rep:"to=owner"`
}

// A score has no position.
type score struct {
	Points int32
	Tag    secret
}

// A sensor is polled, and lies on the ground.
type sensor struct {
	Pos     [2]float64 `rep:"position,step=0.25"`
	Reading uint32
	Tag     secret
}

// A spark is torn off by its node as it is spawned.
type spark struct {
	Pos spatial.Vec3 `rep:"position,step=0.25"`
	Tag secret
}

// A gear is a subobject.
type gear struct {
	Wear  uint8
	Bolts [6]uint16
	Link  replication.ID
	Mods  map[uint8]uint16
	Tag   secret
	Maker secret `rep:"once"`
	Heat  secret `rep:"to=owner"`
}

// A message is the arguments of every call and command.
type message struct {
	Serial uint32
	Tag    secret
	Sound  string `rep:"name"`
	Target replication.ID
	Blob   []byte
}

type (
	item struct {
		Kind, Count uint16
	}
	items = replication.List[uint16, item]
	quat  [4]float32
)

// A game is the schema, which all runs share.
type game struct {
	schema *replication.Schema

	motes, walkers, pawns, crates, doors, scores, sensors, sparks, gears *class
	classes                                                              []*class
	walkerClass                                                          *replication.Class[walker] // for typed references
	pawnClass                                                            *replication.Class[pawn]

	calls         [2]*replication.Call[message] // by delivery
	commands      [2]*replication.Command[message]
	marks         *replication.Command[levelMark]
	strokes       *replication.Input[stroke]
	messageFields []field
	requestKinds
}

func newGame() *game {
	g := &game{schema: replication.NewSchema("sim"), messageFields: fieldsOf(reflect.TypeFor[message]())}
	g.motes = declareActor[mote](g, "Mote")
	g.walkers = declareActor[walker](g, "Walker")
	g.pawns = declareActor[pawn](g, "Pawn", replication.OpenOnMulticast())
	g.crates = declareActor[crate](g, "Crate")
	g.doors = declareActor[door](g, "Door", replication.Defaults(door{Locked: true, Health: 3}))
	g.scores = declareActor[score](g, "Score")
	g.sensors = declareActor[sensor](g, "Sensor", replication.Polled())
	g.sparks = declareActor[spark](g, "Spark")
	g.gears = declareActor[gear](g, "Gear", replication.Subobject())
	for delivery, name := range deliveryNames() {
		g.calls[delivery] = replication.NewCall[message](g.schema, name+"Call", replication.Delivery(delivery))
		g.commands[delivery] = replication.NewCommand[message](g.schema, name+"Command", replication.Delivery(delivery))
	}
	g.requestKinds = declareRequests(g.schema)
	g.marks = replication.NewCommand[levelMark](g.schema, "LevelMark", replication.Reliable)
	g.strokes = replication.NewInput[stroke](g.schema, "Stroke")
	return g
}

func deliveryNames() [2]string {
	return [2]string{replication.Reliable: "Reliable", replication.Unreliable: "Unreliable"}
}
