// Shooter is a team game with fog of war and secret loadouts. Four bots play it
// over loopback for three seconds, and it prints what the first was told.
//
// Built with "-tags cluster", it plays the same game through two gateways.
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
	addresses, wait := serve(ctx, g)

	var bots []*bot
	for i := range 4 {
		b, err := newBot([]weapon{rifle, pistol}[i%2])
		check(err)
		link, err := udp.Dial(ctx, addresses[i%len(addresses)], udp.DialConfig{Token: fmt.Sprint("bot", i)})
		check(err)
		running.Go(func() { check(b.client.Run(ctx, nil, link)) })
		bots = append(bots, b)
	}
	running.Wait()
	wait()

	for _, line := range bots[0].story {
		fmt.Println("bot0", line)
	}
	fmt.Println("kills:", g.match.Get().Kills)
}

// listen trusts a client to be whoever it says it is, which will do on loopback. See netcore/token for real tickets.
func listen() *udp.Listener {
	trust := func(_ context.Context, a netcore.Applicant) (string, error) { return a.Token, nil }
	listener, err := udp.Listen("127.0.0.1:0", udp.Config{Admission: netcore.Admission{Hook: trust}})
	check(err)
	return listener
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
