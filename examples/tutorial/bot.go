package main

import (
	"fmt"

	"github.com/repgraph/repgraph/replication"
)

// seek walks to a coin that the client knows of, if there is one.
func seek(client *replication.Client) {
	for c := range coins.Replicas(client) {
		check(walks.Send(client, walk{Goal: c.Get().Pos}))
		return
	}
}

// narrate prints what happens to the coins, and calls done when none is left.
func narrate(client *replication.Client, done func()) {
	coins.OnEnter(client, func(c replication.Replica[coin]) { fmt.Println("a coin at", c.Get().Pos.X) })
	chimes.Handle(client, func(c chime) { fmt.Println("ding! that makes", c.Purse) })
	rounds.OnChange(client, func(r replication.Replica[round], _ round) {
		if r.Get().CoinsLeft == 0 {
			done()
		}
	})
}
