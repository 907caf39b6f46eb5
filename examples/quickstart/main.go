// Quickstart runs a server and a client, over UDP, until a player has walked 3 m.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

type player struct {
	Pos  spatial.Vec3 `rep:"position,step=0.01"` // only clients nearby get this actor
	Ammo uint8        `rep:"to=owner"`           // and only its own gets this field
}

type move struct{ DX int8 }

var (
	schema  = replication.NewSchema("quickstart")
	players = replication.NewClass[player](schema, "Player")
	moves   = replication.NewCommand[move](schema, "Move", replication.Reliable)
)

func main() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	server, err := replication.NewServer(schema, replication.ServerConfig{})
	check(err)
	server.OnJoin(func(c *replication.Conn) { c.Possess(players.Spawn(server, player{Ammo: 30})) })
	server.OnLeave(func(c *replication.Conn, _ netcore.Reason) { c.Pawn().Destroy() })
	moves.Handle(server, func(c *replication.Conn, m move) { players.Pawn(c).Edit().Pos.X += float64(m.DX) })
	listener, err := udp.Listen("127.0.0.1:0", udp.Config{})
	check(err)
	go func() { check(server.Run(ctx, nil, listener)) }()

	client, err := replication.NewClient(schema, replication.ClientConfig{})
	check(err)
	players.OnEnter(client, func(p replication.Replica[player]) {
		fmt.Println("entered with", p.Get().Ammo, "rounds")
		check(moves.Send(client, move{DX: 3}))
	})
	players.OnChange(client, func(p replication.Replica[player], old player) {
		fmt.Println("moved from", old.Pos.X, "to", p.Get().Pos.X)
		stop()
	})
	link, err := udp.Dial(ctx, listener.Addr().String(), udp.DialConfig{})
	check(err)
	check(client.Run(ctx, nil, link))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
