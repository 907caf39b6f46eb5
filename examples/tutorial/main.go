// Tutorial is the game that docs/tutorial.md builds: a bot follows a trail of coins.
package main

import (
	"context"
	"log"
	"sync"

	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/replication"
)

func main() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	g, err := newGame()
	check(err)
	g.server.OnFault(func(err error) { log.Print(err) })
	listener, err := udp.Listen("127.0.0.1:0", udp.Config{})
	check(err)
	var running sync.WaitGroup
	running.Go(func() { check(g.server.Run(ctx, g.tick, listener)) })

	client, err := replication.NewClient(schema, replication.ClientConfig{})
	check(err)
	narrate(client, stop)
	link, err := udp.Dial(ctx, listener.Addr().String(), udp.DialConfig{})
	check(err)
	check(client.Run(ctx, func() { seek(client) }, link))
	running.Wait()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
