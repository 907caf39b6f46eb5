package replication_test

import (
	"context"
	"fmt"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/replication"
)

func ExampleServer_OnAway() {
	type Knight struct{ Asleep bool }
	schema := replication.NewSchema("quest")
	knights := replication.NewClass[Knight](schema, "Knight")

	server, err := replication.NewServer(schema, replication.ServerConfig{Grace: 30 * time.Second})
	check(err)
	server.OnJoin(func(c *replication.Conn) { c.Possess(knights.Spawn(server, Knight{})) })
	server.OnAway(func(c *replication.Conn, _ netcore.Reason) { knights.Pawn(c).Edit().Asleep = true })
	server.OnBack(func(c *replication.Conn) { knights.Pawn(c).Edit().Asleep = false })
	server.OnLeave(func(c *replication.Conn, _ netcore.Reason) { c.Pawn().Destroy() })

	client, err := replication.NewClient(schema, replication.ClientConfig{})
	check(err)
	knights.OnEnter(client, func(replication.Replica[Knight]) { fmt.Println("a knight enters") })
	client.OnAway(func(why error) { fmt.Println("reconnecting:", why) })
	client.OnBack(func() { fmt.Println("back") })

	network, now := memory.NewNetwork(1), time.Now()
	var link *memory.Client
	redialer := client.Redial(func(context.Context) (netcore.Transport, error) {
		link, err = network.Dial(memory.DialConfig{Identity: "ann"})
		return link, err
	}, replication.RedialConfig{Inline: true})
	playOneSecond := func() {
		for range 30 {
			now = now.Add(time.Second / 30)
			server.Receive(now, network)
			server.Send(now, network)
			client.Receive(now, redialer)
			client.Send(now, redialer)
		}
	}

	playOneSecond()
	link.Break()
	playOneSecond()
	// Output:
	// a knight enters
	// reconnecting: broken: the link was broken
	// back
}

func ExampleClient_Redial() {
	client, err := replication.NewClient(replication.NewSchema("quest"), replication.ClientConfig{})
	check(err)
	ctx, address := context.Background(), "127.0.0.1:7777"
	fetchToken := func() string { return "from the game's own login service" }
	tick := func() {}

	link := client.Redial(func(ctx context.Context) (netcore.Transport, error) {
		return udp.Dial(ctx, address, udp.DialConfig{Token: fetchToken()})
	}, replication.RedialConfig{})
	err = client.Run(ctx, tick, link)

	fmt.Println("it has stopped dialling:", err)
}
