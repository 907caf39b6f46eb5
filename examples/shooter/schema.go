package main

import (
	"time"

	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

type weapon uint8

const (
	pistol weapon = iota + 1
	rifle
)

type soldier struct {
	Pos    spatial.Vec3 `rep:"position"`
	Name   string       `rep:"once,max=32"`
	Team   string       `rep:"once,name"`
	Health int          `rep:"min=0,max=100"`
	Weapon weapon       `rep:"to=group"` // the loadout is the team's secret
	Ammo   uint8        `rep:"to=owner"`

	readyAt time.Duration // unexported fields stay on the server
}

type match struct{ Kills map[string]int }

type equip struct {
	Weapon weapon `rep:"min=1,max=2"`
}

type control struct {
	Move spatial.Vec3  `rep:"vector,step=0.1,min=-1,max=1"`
	Aim  *spatial.Vec3 `rep:"vector,step=0.01"` // nil holds fire
}

type kill struct{ Killer, Victim string }

var (
	schema   = replication.NewSchema("shooter")
	soldiers = replication.NewClass[soldier](schema, "Soldier")
	matches  = replication.NewClass[match](schema, "Match")
	equips   = replication.NewCommand[equip](schema, "Equip", replication.Reliable)
	controls = replication.NewInput[control](schema, "Control")
	kills    = replication.NewCall[kill](schema, "Kill", replication.Reliable)
)
