package main

import (
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

type hero struct {
	Pos     spatial.Vec3 `rep:"position"`
	Name    string       `rep:"once,max=32"`
	Bruises int

	// Unexported fields stay on the server.
	goal spatial.Vec3
	bag  replication.Ref[bag]
}

type pet struct {
	Pos     spatial.Vec3 `rep:"position,step=0.1"`
	Master  replication.Ref[hero]
	Sitting bool
}

type bag struct {
	Items replication.List[string, int] `rep:"count=100"`
}

type chest struct {
	Pos  spatial.Vec3 `rep:"position"`
	Open bool
}

type troll struct {
	Pos    spatial.Vec3 `rep:"position"`
	Health int
}

type walk struct {
	Goal spatial.Vec3 `rep:"vector,step=0.1,min=-1000,max=1000"`
}

type loot struct{ Chest replication.Ref[chest] }

type order struct{ Sit bool }

var (
	schema = replication.NewSchema("openworld")
	heroes = replication.NewClass[hero](schema, "Hero")
	pets   = replication.NewClass[pet](schema, "Pet")
	bags   = replication.NewClass[bag](schema, "Bag")
	chests = replication.NewClass[chest](schema, "Chest")
	trolls = replication.NewClass[troll](schema, "Troll")
	walks  = replication.NewCommand[walk](schema, "Walk", replication.Unreliable)
	loots  = replication.NewCommand[loot](schema, "Loot", replication.Reliable)
	orders = replication.NewActorCommand[order](pets, "Order", replication.Reliable) // only its owner may
)

// A message runs on whichever server has its actor, so it can reach across a border.
var (
	arrows   = replication.NewMessage[int](trolls, "Arrow")
	stones   = replication.NewMessage[int](heroes, "Stone")
	openings = replication.NewMessage[replication.Ref[bag]](chests, "Open")
	payments = replication.NewMessage[int](bags, "Pay")
)
