package main

import (
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

type player struct {
	Pos   spatial.Vec3 `rep:"position,step=0.01"`
	Purse int          `rep:"to=owner"`

	goal spatial.Vec3 // unexported, so it stays on the server
}

type coin struct {
	Pos spatial.Vec3 `rep:"position"`
}

type round struct{ CoinsLeft int }

type walk struct {
	Goal spatial.Vec3 `rep:"vector,step=0.1,min=-500,max=500"`
}

type chime struct{ Purse int }

var (
	schema  = replication.NewSchema("coins")
	players = replication.NewClass[player](schema, "Player")
	coins   = replication.NewClass[coin](schema, "Coin")
	rounds  = replication.NewClass[round](schema, "Round")
	walks   = replication.NewCommand[walk](schema, "Walk", replication.Unreliable)
	chimes  = replication.NewCall[chime](schema, "Chime", replication.Reliable)
)
