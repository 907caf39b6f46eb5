package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"time"
)

type compareCommand struct {
	Clients  int           `default:"1000" help:"How many clients."`
	Duration time.Duration `default:"5s" help:"How long to measure each server, in each turn."`
	Turns    int           `default:"3" help:"How many times to measure each server."`
}

func (c compareCommand) Validate() error {
	if c.Turns < 1 {
		return fmt.Errorf("use at least 1 turn, not %d", c.Turns)
	}
	return holdCommand{c.Clients, c.Duration}.Validate()
}

// A compareReport's times are the CPU for a packet and its reply, in µs. Each is the median of the turns.
type compareReport struct {
	Clients    int `json:"clients"`
	PacketSize int `json:"bytes_per_packet_sent"`
	ReplySize  int `json:"bytes_per_packet_received"`

	Server   float64 `json:"server_cpu_us"`
	Listener float64 `json:"listener_alone_cpu_us"`
	// Bare is the floor: a bare server that makes the same system calls as a listener.
	Bare float64 `json:"bare_socket_cpu_us"`
	// Net is the same server on a socket of package net.
	Net float64 `json:"bare_net_socket_cpu_us"`

	ServerOverBare   float64 `json:"server_over_bare"`
	ListenerOverBare float64 `json:"listener_over_bare"`
	ServerOverNet    float64 `json:"server_over_bare_net"`

	Sending scalingReport `json:"sending"`
}

func (c compareCommand) Run(ctx context.Context) error {
	r := compareReport{Clients: c.Clients}
	// The game comes first, and sets the sizes for the others.
	subjects := []struct {
		name   string
		open   func() (server, error)
		result *float64
		times  []float64
	}{
		{name: "the server", result: &r.Server, open: newGameServer},
		{name: "the listener alone", result: &r.Listener, open: func() (server, error) { return newLinkServer(r.PacketSize) }},
		{name: "a bare socket", result: &r.Bare, open: func() (server, error) { return newBareServer(c.Clients, r.PacketSize, true) }},
		{name: "a bare socket of package net", result: &r.Net, open: func() (server, error) { return newBareServer(c.Clients, r.PacketSize, false) }},
	}
	for range c.Turns {
		for i := range subjects {
			s := &subjects[i]
			held, err := holdCommand{c.Clients, c.Duration}.measure(ctx, s.open, r.ReplySize)
			if err != nil {
				return err
			}
			if held.Shortfall != "" {
				return fmt.Errorf("%s did not hold %d clients: %s", s.name, c.Clients, held.Shortfall)
			}
			fmt.Fprintf(os.Stderr, "%s: %.1f µs (the bots used %.2f cores)\n", s.name, held.CPUPerRound, held.Bots.Cores)
			r.PacketSize, r.ReplySize = int(math.Round(held.PacketSize)), int(math.Round(held.ReplySize))
			s.times = append(s.times, held.CPUPerRound)
			*s.result = median(s.times)
		}
	}
	r.ServerOverBare, r.ListenerOverBare, r.ServerOverNet = r.Server/r.Bare, r.Listener/r.Bare, r.Server/r.Net

	var err error
	r.Sending, err = measureScaling(ctx, c.Clients, r.PacketSize)
	if err != nil {
		return err
	}
	return printJSON(r)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
