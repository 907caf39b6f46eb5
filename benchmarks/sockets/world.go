package main

import (
	"math"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

const (
	tickRate  = 30 // that of the default policy
	frameTime = time.Second / tickRate
	// Players circle in parties that cannot see each other, so a packet is the same
	// size however many clients there are.
	partySize    = 25
	partySpacing = 1000
	radius       = 50
)

type runner struct {
	Pos spatial.Vec3 `rep:"position"`
	Yaw float64      `rep:"angle"`
}

type input struct {
	Turn float64 `rep:"step=0.001,min=0,max=1"`
}

type world struct {
	schema  *replication.Schema
	runners *replication.Class[runner]
	inputs  *replication.Command[input]
}

// A course is what one player runs around.
type course struct {
	centre spatial.Vec3
	turn   float64 // radians a frame
}

func newWorld() world {
	schema := replication.NewSchema("sockets")
	return world{schema, replication.NewClass[runner](schema, "Runner"), replication.NewCommand[input](schema, "Input", replication.Unreliable)}
}

// play is one frame of a real client.
func (w world) play(client *replication.Client, link netcore.Transport, now time.Time) {
	client.Receive(now, link)
	_ = w.inputs.Send(client, input{Turn: 0.005}) // it fails only while the client is not connected
	client.Send(now, link)
}

// serve sets the game up on a server, and returns its tick.
func (w world) serve(server *replication.Server, onInput func()) (tick func()) {
	joined := 0
	server.OnJoin(func(conn *replication.Conn) {
		party := joined / partySize
		c := &course{centre: spatial.Vec3{X: float64(party % 32), Y: float64(party / 32)}.Scale(partySpacing)}
		conn.Data = c
		conn.Possess(w.runners.Spawn(server, runner{Pos: c.centre, Yaw: float64(joined)}))
		joined++
	})
	w.inputs.Handle(server, func(conn *replication.Conn, in input) {
		conn.Data.(*course).turn = in.Turn
		onInput()
	})
	return func() {
		for conn := range server.Conns() {
			c, r := conn.Data.(*course), w.runners.Pawn(conn).Edit()
			r.Yaw += c.turn
			sin, cos := math.Sincos(r.Yaw)
			r.Pos = c.centre.Add(spatial.Vec3{X: cos, Y: sin}.Scale(radius))
		}
	}
}
