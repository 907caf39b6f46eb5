package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replay"
	"github.com/repgraph/repgraph/spatial"
)

// captureCrowd has a crowd roam the world for half a minute, and captures that for docs/tuning.md. The
// clock and the network are made up, so it is over in a moment, and is the same each time.
func captureCrowd(path string) error {
	g, err := newGame(new(sync.Map))
	if err != nil {
		return err
	}
	g.populate()
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	recorder, err := replay.Record(g.server, file, replay.Config{Capture: true})
	if err != nil {
		return err
	}
	roam(g, 60, 30*time.Second)
	return errors.Join(recorder.Close(), file.Close())
}

// A roamer is a bot that walks to one place after another, and rests between.
type roamer struct {
	*bot
	link      *memory.Client
	goal      spatial.Vec3
	restUntil time.Time
}

// roam lets one player in at each frame, until there are so many.
func roam(g *game, players int, length time.Duration) {
	network, dice, start := memory.NewNetwork(1), rand.New(rand.NewPCG(1, 1)), time.Unix(0, 0)
	var crowd []*roamer
	for now := start; now.Sub(start) < length; now = now.Add(time.Second / time.Duration(g.server.TickRate())) {
		if len(crowd) < players {
			b, err := newBot()
			check(err)
			link, err := network.Dial(memory.DialConfig{
				Identity: fmt.Sprint("bot", len(crowd)), Conditions: netcore.Conditions{Latency: 40 * time.Millisecond, Loss: 0.01},
			})
			check(err)
			crowd = append(crowd, &roamer{bot: b, link: link})
		}
		g.server.Receive(now, network)
		g.tick()
		g.server.Send(now, network)
		for _, r := range crowd {
			r.client.Receive(now, r.link)
			if r.client.Connected() {
				r.tick(now, dice)
			}
			r.client.Send(now, r.link)
		}
	}
}

func (r *roamer) tick(now time.Time, dice *rand.Rand) {
	r.stream()
	if now.After(r.restUntil) {
		r.goal = spatial.Vec3{X: 300*dice.Float64() - 100, Y: 200*dice.Float64() - 100}
		r.restUntil = now.Add(time.Duration(1+dice.IntN(6)) * time.Second)
	}
	check(walks.Send(r.client, walk{Goal: r.goal}))
}
