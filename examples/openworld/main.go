// Openworld is a world with streamed levels, inventories, pets and a troll. Two bots cross
// it over loopback for five seconds, and it prints what each was told.
// With -capture FILE, it writes a match of 60 bots for "repgraph bench --replay".
//
// Built with "-tags cluster", it plays the same game on two servers and through two gateways.
// The troll is then fought over the border between those servers.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"sync"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/udp"
)

var captureFile = flag.String("capture", "", "capture a crowd's match in this `file`, and stop")

func main() {
	if flag.Parse(); *captureFile != "" {
		check(captureCrowd(*captureFile))
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	var running sync.WaitGroup

	games := newGames()
	addresses, wait := serve(ctx, games)
	time.AfterFunc(5*time.Second, stop)

	var bots []*bot
	for i := range 2 {
		b, err := newBot()
		check(err)
		link, err := udp.Dial(ctx, addresses[i%len(addresses)], udp.DialConfig{Token: fmt.Sprint("bot", i)})
		check(err)
		running.Go(func() { check(b.client.Run(ctx, b.tick, link)) })
		bots = append(bots, b)
	}
	running.Wait()
	wait()

	for i, b := range bots {
		for _, line := range b.story {
			fmt.Printf("bot%d %s\n", i, line)
		}
	}
	for i, g := range games {
		if g.blowsAcross > 0 {
			fmt.Printf("server%d sends %d blows over the border\n", i, g.blowsAcross)
		}
	}
}

func newGames() (games []*game) {
	saved := new(sync.Map)
	for range servers {
		g, err := newGame(saved)
		check(err)
		g.server.OnFault(check)
		games = append(games, g)
	}
	return games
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
