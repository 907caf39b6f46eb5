package main

import (
	"context"
	"encoding/gob"
	"errors"
	"os"
	"time"

	"github.com/repgraph/repgraph/cluster"
	"github.com/repgraph/repgraph/cmd/repgraph/arena"
	"github.com/repgraph/repgraph/inspect"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/replication"
)

// demoServerCommand is a game server of a demo with gateways, which starts it. It reads that demo's
// flags from standard input and then its questions, all in gob. It answers each on standard output,
// and stops when the input ends.
type demoServerCommand struct {
	Name string `default:"server" help:"How it is listed."`
}

// A demoQuestion asks for the figures, and whatever else it says.
type demoQuestion struct{ Stop, Check bool }

type demoAnswer struct {
	TickRate int
	Figures  arena.Figures
	Check    *arena.Check
	// These are of one that shares its world. One that is fenced has no part in it any more.
	Shard  introspect.ShardStatus
	Fenced bool
}

func (c demoServerCommand) Run(out *console) (err error) {
	var demo demoCommand
	input := gob.NewDecoder(os.Stdin)
	if err := input.Decode(&demo); err != nil {
		return err
	}
	config := demo.config(out)
	link, err := demo.NATS.connect(cluster.Config{World: demo.World, Name: c.Name, Logger: config.Logger})
	if err != nil {
		return err
	}
	defer link.Close()
	host, err := arena.NewHost(config)
	if err != nil {
		return err
	}
	defer host.Close()
	if demo.Servers == 0 {
		if err := link.Serve(host.Server()); err != nil {
			return err
		}
	}
	if demo.Record != "" || demo.Capture != "" {
		finish, startErr := demo.record(host.Server())
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, finish()) }()
	}
	if demo.Inspect != "" {
		title := "The inspector"
		if demo.Servers > 0 {
			title += " of " + c.Name
		}
		stop, startErr := demo.inspect(out, title, inspect.Config{Registry: clusterRegistry(link)}, func(h *inspect.Handler) error {
			return h.AddServer("arena", host.Server())
		})
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, stop()) }()
	}

	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		answerDemo(host, input, gob.NewEncoder(out.stdout))
	}()
	if demo.Servers > 0 {
		return playShare(ctx, demo, link, host)
	}
	for pace := new(arena.Pace); pace.Wait(ctx, host.Server().TickRate()) == nil; {
		host.Step(time.Now())
	}
	return nil
}

// playShare plays the host's part of a shared world. One that is fenced stays, to tell the demo so.
func playShare(ctx context.Context, demo demoCommand, link *cluster.Cluster, host *arena.Host) error {
	config := cluster.ShareConfig{Bounds: arena.Bounds(), Populate: host.Populate}
	if !demo.failsServer() { // so a busy machine is not taken for a failure
		config.Lease = 10 * time.Second
	}
	server, pace := host.Server(), new(arena.Pace)
	shard, err := link.Share(ctx, server, config)
	if err != nil {
		return err
	}
	for pace.Wait(ctx, server.TickRate()) == nil {
		switch err := shard.Err(); {
		case err == nil:
			host.Step(time.Now())
			pace.Hurry(shard.NextFrame())
		case errors.Is(err, replication.ErrFenced):
			server.Receive(time.Now()) // which runs the demo's questions
		default:
			return err
		}
	}
	for server.Close(); server.Closing() && pace.Wait(context.Background(), server.TickRate()) == nil; {
		server.Receive(time.Now())
		server.Send(time.Now())
	}
	return nil
}

// answerDemo returns when the demo has gone.
func answerDemo(host *arena.Host, input *gob.Decoder, output *gob.Encoder) {
	answers := make(chan demoAnswer, 1)
	for {
		var question demoQuestion
		if input.Decode(&question) != nil {
			return
		}
		host.Server().Do(func() {
			answer := demoAnswer{TickRate: host.Server().TickRate(), Figures: host.Figures()}
			if shard := host.Server().Tools(introspect.Key{}).Shard(); shard != nil {
				answer.Shard, answer.Fenced = shard.Status(), shard.Err() != nil
				answer.Figures.Actors = answer.Shard.Actors // with no ghosts
			}
			if question.Stop {
				host.Stop()
			}
			if question.Check {
				answer.Check = host.NewCheck()
			}
			answers <- answer
		})
		if output.Encode(<-answers) != nil {
			return
		}
	}
}
