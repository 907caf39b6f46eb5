package replication_test

import (
	"fmt"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
)

func ExampleConn_Kick() {
	server, client, play := playLocally(replication.NewSchema("arena"))
	banned := map[string]bool{firstConn(server).Peer().Identity: true}

	for c := range server.Conns() {
		if banned[c.Peer().Identity] {
			c.Kick("you are banned")
		}
	}

	play()
	fmt.Println(client.Err())
	// Output: kicked: you are banned
}

func ExampleConn_Owned() {
	type Pack struct{ Gold int }
	schema := replication.NewSchema("quest")
	packs := replication.NewClass[Pack](schema, "Pack")
	server, client, play := playLocally(schema)

	server.OnLeave(func(c *replication.Conn, _ netcore.Reason) {
		for actor := range c.Owned() {
			actor.Destroy()
		}
	})

	pack := packs.Spawn(server, Pack{})
	check(pack.SetOwner(firstConn(server)))
	client.Close()
	play()
	fmt.Println(pack.Alive())
	// Output: false
}

func ExampleServer_Do() {
	type Board struct{ News string }
	schema := replication.NewSchema("town")
	boards := replication.NewClass[Board](schema, "Board")
	server, _, play := playLocally(schema)
	board, news := boards.Spawn(server, Board{}), "market day"

	server.Do(func() { board.Edit().News = news })

	play()
	fmt.Println(board.Get().News)
	// Output: market day
}

func ExampleClient_Closing() {
	schema := replication.NewSchema("quest")
	saves := replication.NewCommand[struct{}](schema, "Save", replication.Reliable)
	server, err := replication.NewServer(schema, replication.ServerConfig{})
	check(err)
	saves.Handle(server, func(*replication.Conn, struct{}) { fmt.Println("saved") })
	client, err := replication.NewClient(schema, replication.ClientConfig{})
	check(err)
	network, now := memory.NewNetwork(1), time.Now()
	link, err := network.Dial(memory.DialConfig{})
	check(err)
	frame := func() {
		now = now.Add(time.Second / 30)
		server.Receive(now, network)
		server.Send(now, network)
		client.Receive(now, link)
		client.Send(now, link)
	}
	for !client.Connected() {
		frame()
	}

	check(saves.Send(client, struct{}{}))
	client.Close()
	for client.Closing() {
		frame() // Receive and Send, on the old transport
	}
	check(link.Close())
	// Output: saved
}
