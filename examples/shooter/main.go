// Shooter is a team game with fog of war and secret loadouts. Four bots play it
// over loopback for three seconds, and it prints what the first was told.
package main

import (
	"context"
	"fmt"
	"log"
	"sync"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/udp"
)

func main() {
	ctx, stop := context.WithTimeout(context.Background(), 3*time.Second)
	defer stop()
	var running sync.WaitGroup

	g, err := newGame()
	check(err)
	g.server.OnFault(check)
	// On loopback, a client is whoever it says it is. See netcore/token for real tickets.
	trust := func(_ context.Context, a netcore.Applicant) (string, error) { return a.Token, nil }
	listener, err := udp.Listen("127.0.0.1:0", udp.Config{Admission: netcore.Admission{Hook: trust}})
	check(err)
	running.Go(func() { check(g.server.Run(ctx, g.tick, listener)) })

	var bots []*bot
	for i := range 4 {
		b, err := newBot([]weapon{rifle, pistol}[i%2])
		check(err)
		link, err := udp.Dial(ctx, listener.Addr().String(), udp.DialConfig{Token: fmt.Sprint("bot", i)})
		check(err)
		running.Go(func() { check(b.client.Run(ctx, b.tick, link)) })
		bots = append(bots, b)
	}
	running.Wait()

	for _, line := range bots[0].story {
		fmt.Println("bot0", line)
	}
	fmt.Println("kills:", g.match.Get().Kills)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
