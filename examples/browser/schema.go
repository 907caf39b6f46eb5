package main

import "github.com/repgraph/repgraph/replication"

// After a change here, run "go generate", and then "npm run game" in clients/ts.
//go:generate sh -c "go run . -schema | go run ../../cmd/repgraph schema - -o web/meadow.gen.ts"
//go:generate sh -c "go run . -schema | go run ../../cmd/repgraph schema - -o ../../clients/csharp/Samples/Meadow.g.cs"

// A Point is a place on the ground, in metres.
type Point struct{ X, Y float64 }

// A Walker is a player or a bot.
type Walker struct {
	Pos     Point   `rep:"position,step=0.01"`
	Heading float64 `rep:"angle,bits=8"`
	Name    string  `rep:"once,max=32"`
	Hue     uint16  `rep:"once,max=359"`
	Bot     bool    `rep:"once"`
	Gold    uint32  `rep:"to=owner"`
}

// A Chest holds gold while it is shut.
type Chest struct {
	Pos      Point `rep:"position,step=0.01"`
	Open     bool
	RefillIn uint8 // seconds until an open chest shuts, full again
}

// Meadow gives the page the rules that it needs to predict and to draw.
type Meadow struct {
	Edge, Stride, Reach, CullDistance float64
	Actors                            uint32
}

// A Move is one frame's walk.
type Move struct {
	DX, DY int8 `rep:"min=-1,max=1"`
}

// Unlock asks to open a chest.
type Unlock struct{ Chest replication.Ref[Chest] }

// Loot tells those who see a chest what was in it.
type Loot struct{ Gold uint8 }

// Say is a player's line of chat.
type Say struct {
	Line uint32 // a random number, by which the line is known if it is said again
	Text string `rep:"max=2000"`
}

// Chat passes a line on to everyone.
type Chat struct {
	Line    uint32
	Speaker replication.Ref[Walker]
	Name    string
	Hue     uint16
	Text    string
}

var (
	schema  = replication.NewSchema("meadow")
	walkers = replication.NewClass[Walker](schema, "Walker")
	chests  = replication.NewClass[Chest](schema, "Chest")
	meadows = replication.NewClass[Meadow](schema, "Meadow")
	moves   = replication.NewInput[Move](schema, "Move")
	unlocks = replication.NewCommand[Unlock](schema, "Unlock", replication.Reliable)
	says    = replication.NewCommand[Say](schema, "Say", replication.Reliable)
	loots   = replication.NewActorCall[Loot](chests, "Loot", replication.Reliable)
	chats   = replication.NewCall[Chat](schema, "Chat", replication.Reliable)
)
