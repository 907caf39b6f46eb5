package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/replication"
)

// botsCommand is the second process. It measures from the first line on its
// standard input to the end of that, and then prints a botsReport.
type botsCommand struct {
	Address string
	Key     udp.PublicKey
	Clients int
}

type botsReport struct {
	// Whole counts the bots that ended connected, and holding their own pawns.
	Whole int `json:"whole"`
	// PacketRate is the packets a second that the bot that got fewest got.
	PacketRate float64 `json:"least_packets_per_second"`
	Cores      float64 `json:"cores"`
}

type bot struct {
	client   *replication.Client
	link     *udp.Client
	received uint64 // before the measuring began
}

func (c botsCommand) Run(ctx context.Context) error {
	runtime.GOMAXPROCS(max(1, runtime.NumCPU()/2))
	// The goroutine ends with the input, or else with the process.
	begun, ended := make(chan struct{}), make(chan struct{})
	go func() {
		in := bufio.NewReader(os.Stdin)
		_, _ = in.ReadString('\n') // an error ends the run too
		close(begun)
		_, _ = io.Copy(io.Discard, in)
		close(ended)
	}()

	var (
		w        = newWorld()
		bots     []*bot
		start    time.Time
		startCPU time.Duration
	)
	// Real clients do not all send at one instant, so each takes a slot of the frame.
	const slots, dialsPerSlot = 8, 2
	ticker := time.NewTicker(time.Second / tickRate / slots)
	defer ticker.Stop()
	for slot := 0; ; slot = (slot + 1) % slots {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ended:
			return printJSON(w.report(bots, time.Since(start), cpuTime()-startCPU))
		case <-begun:
			begun, start, startCPU = nil, time.Now(), cpuTime()
			for _, b := range bots {
				b.received = b.client.Stats().PacketsReceived
			}
		case <-ticker.C:
		}
		for range min(dialsPerSlot, c.Clients-len(bots)) {
			b, err := c.dial(ctx, w)
			if err != nil {
				return err
			}
			bots = append(bots, b)
		}
		for i, now := slot, time.Now(); i < len(bots); i += slots {
			b := bots[i]
			b.client.Receive(now, b.link)
			_ = w.inputs.Send(b.client, input{Turn: 0.005}) // the report counts a bot that is not connected
			b.client.Send(now, b.link)
		}
	}
}

func (c botsCommand) dial(ctx context.Context, w world) (b *bot, err error) {
	b = new(bot)
	b.client, err = replication.NewClient(w.schema, replication.ClientConfig{})
	if err == nil {
		b.link, err = udp.Dial(ctx, c.Address, udp.DialConfig{ServerKey: c.Key})
	}
	return b, err
}

func (w world) report(bots []*bot, elapsed, cpu time.Duration) botsReport {
	r := botsReport{Cores: cpu.Seconds() / elapsed.Seconds()}
	for i, b := range bots {
		if rate := float64(b.client.Stats().PacketsReceived-b.received) / elapsed.Seconds(); i == 0 || rate < r.PacketRate {
			r.PacketRate = rate
		}
		for replica := range w.runners.Replicas(b.client) {
			if replica.Owned() {
				r.Whole++
			}
		}
	}
	return r
}
