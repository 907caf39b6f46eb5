package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

const (
	maxClients = 16_000 // within a listener's default limit
	warmUp     = time.Second
	joinLimit  = 2 * time.Minute
)

type holdCommand struct {
	Clients  int           `default:"1000" help:"How many clients."`
	Duration time.Duration `default:"1m" help:"How long to measure, once all have joined."`
}

func (c holdCommand) Validate() error {
	if c.Clients < 1 || c.Clients > maxClients || c.Duration < time.Second {
		return fmt.Errorf("use 1 to %d clients, and a duration of at least 1s", maxClients)
	}
	return nil
}

type holdReport struct {
	Clients int `json:"clients"`
	// Shortfall says why the server did not hold them, and is empty if it did.
	Shortfall string `json:"shortfall,omitempty"`

	TickRate float64 `json:"frames_per_second"`
	// These are of the time from one frame to the next, which should be 33.3 ms.
	IntervalP50 float64 `json:"interval_ms_p50"`
	IntervalP99 float64 `json:"interval_ms_p99"`
	IntervalMax float64 `json:"interval_ms_max"`

	Sent       uint64  `json:"packets_sent"`
	Received   uint64  `json:"packets_received"`
	Lost       uint64  `json:"packets_lost"`
	Inputs     uint64  `json:"inputs_handled"`
	PacketSize float64 `json:"bytes_per_packet_sent"`
	ReplySize  float64 `json:"bytes_per_packet_received"`
	// These cover the whole server: game, replication, encryption and system calls.
	// A round is a packet sent, with its share of those received.
	Cores        float64 `json:"server_cores"`
	CPUPerRound  float64 `json:"server_cpu_us_per_round"`
	CPUPerPacket float64 `json:"server_cpu_us_per_packet"`

	// Before and After follow a collection. Forcing one between would jolt the tick.
	Before  sample   `json:"memory_before"`
	After   sample   `json:"memory_after"`
	Samples []sample `json:"memory_during,omitempty"`

	Bots botsReport `json:"bots"`
}

func (c holdCommand) Run(ctx context.Context) error {
	r, err := c.measure(ctx, newGameServer, 0)
	if err != nil {
		return err
	}
	err = printJSON(r)
	if r.Shortfall != "" {
		return errors.New(r.Shortfall)
	}
	return err
}

// measure runs a server and its bots. The size of their replies matters only if it has no game.
func (c holdCommand) measure(ctx context.Context, open func() (server, error), replySize int) (holdReport, error) {
	r := holdReport{Clients: c.Clients}
	s, err := open()
	if err != nil {
		return r, err
	}
	running, stop := context.WithTimeout(ctx, joinLimit+c.Duration)
	defer stop()
	bots, err := startBots(running, s, c.Clients, replySize, stop)
	if err != nil {
		stop()
		return r, errors.Join(err, s.run(running, func() {})) // which only closes it
	}

	m := meter{server: s, report: &r, duration: c.Duration, bots: bots.input}
	err = s.run(running, func() { m.frame(time.Now()) })
	botsErr := <-bots.done
	switch {
	case err != nil || ctx.Err() != nil:
		return r, errors.Join(err, ctx.Err())
	case botsErr != nil || !m.finished:
		r.Shortfall = fmt.Sprintf("the bots' process stopped early: %v", botsErr)
		return r, nil
	}
	err = json.Unmarshal(bots.output.Bytes(), &r.Bots)
	r.Shortfall = r.judge(s.protocol())
	return r, err
}

func (r *holdReport) judge(p protocol) string {
	const interval = 1000.0 / tickRate
	switch {
	case r.Bots.Whole < r.Clients:
		return fmt.Sprintf("%d clients were lost", r.Clients-r.Bots.Whole)
	case r.TickRate < 0.99*tickRate || r.IntervalP99 > 1.5*interval:
		return "the tick was not steady"
	case r.Lost > r.Sent/100 || r.Received < r.Sent*95/100 || r.Bots.PacketRate < 0.95*tickRate:
		return "packets were lost, or held back"
	case p == gameProtocol && r.Inputs < r.Received*95/100:
		return "inputs were not handled"
	case !flat(r.Before, r.After):
		return "memory grew"
	}
	return ""
}
