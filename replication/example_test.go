package replication_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"slices"
	"sync"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// A server and a client, stepped by hand over an in-memory network.
func Example() {
	type Player struct {
		Pos    spatial.Vec3 `rep:"position,step=0.01"`
		Health uint16
		Ammo   uint8 `rep:"to=owner"`
	}
	type Move struct{ DX, DY float64 }

	schema := replication.NewSchema("arena")
	players := replication.NewClass[Player](schema, "Player")
	moves := replication.NewCommand[Move](schema, "Move", replication.Unreliable)

	server, err := replication.NewServer(schema, replication.ServerConfig{})
	if err != nil {
		log.Fatal(err)
	}
	server.OnJoin(func(c *replication.Conn) { c.Possess(players.Spawn(server, Player{Health: 100})) })
	server.OnLeave(func(c *replication.Conn, _ netcore.Reason) { c.Pawn().Destroy() })
	moves.Handle(server, func(c *replication.Conn, m Move) { players.Pawn(c).Edit().Pos.X += m.DX })

	client, err := replication.NewClient(schema, replication.ClientConfig{})
	if err != nil {
		log.Fatal(err)
	}
	players.OnEnter(client, func(p replication.Replica[Player]) {
		fmt.Println("entered with health", p.Get().Health)
		check(moves.Send(client, Move{DX: 1.5}))
	})
	players.OnChange(client, func(p replication.Replica[Player], old Player) {
		fmt.Println("moved from", old.Pos.X, "to", p.Get().Pos.X)
	})
	players.OnLeave(client, func(_ replication.Replica[Player], why replication.Reason) {
		fmt.Println("left:", why)
	})

	network := memory.NewNetwork(1)
	link, err := network.Dial(memory.DialConfig{})
	if err != nil {
		log.Fatal(err)
	}
	now := time.Now()
	for range 5 {
		now = now.Add(time.Second / 30)
		server.Receive(now, network)
		// The game spawns, edits and destroys actors here.
		server.Send(now, network)

		client.Receive(now, link)
		// The game reads its replicas, draws, and sends commands here.
		client.Send(now, link)
	}
	client.Close()
	// Output:
	// entered with health 100
	// moved from 0 to 1.5
	// left: disconnected
}

func ExampleClient_Run() {
	schema := replication.NewSchema("arena")
	server, err := replication.NewServer(schema, replication.ServerConfig{})
	check(err)
	server.OnJoin(func(c *replication.Conn) { c.Kick("come back tomorrow") })
	network := memory.NewNetwork(1)
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { check(server.Run(ctx, nil, network)) })

	client, err := replication.NewClient(schema, replication.ClientConfig{})
	check(err)
	link, err := network.Dial(memory.DialConfig{})
	check(err)
	tick := func() {}

	var why netcore.Reason
	if err := client.Run(ctx, tick, link); errors.As(err, &why) {
		fmt.Println(why.Code, "with", why.Text)
	}

	stop()
	running.Wait()
	// Output: kicked with come back tomorrow
}

func ExampleSchema_MarshalJSON() {
	type Lamp struct{ On bool }
	schema := replication.NewSchema("house")
	replication.NewClass[Lamp](schema, "Lamp")

	description, err := json.Marshal(schema)
	check(err)
	fmt.Println(string(description))
	// Output: {"hash":"70deb2a69c166ef8192c6eec4055ab40","name":"house","classes":[{"name":"Lamp","fields":[{"name":"On","type":{"kind":"bool"}}]}],"calls":[]}
}

// playLocally returns a server, a client that has joined it, and a function that
// runs both for a few frames.
func playLocally(schema *replication.Schema) (*replication.Server, *replication.Client, func()) {
	return playWith(schema, replication.ServerConfig{})
}

// playWith is playLocally for a server with settings of its own.
func playWith(schema *replication.Schema, serverConfig replication.ServerConfig) (*replication.Server, *replication.Client, func()) {
	server, err := replication.NewServer(schema, serverConfig)
	check(err)
	client, err := replication.NewClient(schema, replication.ClientConfig{})
	check(err)
	network, now := memory.NewNetwork(1), time.Now()
	link, err := network.Dial(memory.DialConfig{})
	check(err)
	play := func() {
		for range 4 {
			now = now.Add(time.Second / 30)
			server.Send(now, network)
			client.Receive(now, link)
			client.Send(now, link)
			server.Receive(now, network)
		}
	}
	play()
	return server, client, play
}

func firstConn(server *replication.Server) *replication.Conn {
	return slices.Collect(server.Conns())[0]
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
