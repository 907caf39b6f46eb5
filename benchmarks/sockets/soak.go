package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/cmd/repgraph/arena"
	"github.com/repgraph/repgraph/netcore"
)

type soakCommand struct {
	Clients   int           `default:"100" help:"How many clients at a time. A tenth of them are replaced every second."`
	Duration  time.Duration `default:"10m" help:"How long they play."`
	Transport string        `default:"udp" enum:"udp,websocket,webtransport" help:"One of ${enum}."`
	Loss      float64       `default:"0.05" help:"The share of packets lost each way."`
	Latency   time.Duration `default:"30ms" help:"The delay each way."`
}

func (c soakCommand) Validate() error {
	if c.Clients < 1 || c.Clients > maxClients || c.Duration < 4*time.Second {
		return fmt.Errorf("use 1 to %d clients, and a duration of at least 4s", maxClients)
	}
	return nil
}

// A soakReport's memory is that of the server and its clients together.
type soakReport struct {
	arena.Report
	Joins int `json:"joins"`
	// These are the least of the second quarter, once all has warmed up, and of the last.
	Early      sample   `json:"memory_early"`
	Late       sample   `json:"memory_late"`
	Samples    []sample `json:"memory"`
	LeftBehind int      `json:"goroutines_left_behind"`
}

func (c soakCommand) Run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "soak")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	file, goroutines := filepath.Join(dir, "policy.yaml"), runtime.NumGoroutine()
	if err := writePolicy(file, 0); err != nil {
		return err
	}
	a, err := arena.Open(arena.Config{
		Transport: c.Transport, Conditions: netcore.Conditions{Loss: c.Loss, Latency: c.Latency}, PolicyFile: file,
		Logger: zerolog.New(os.Stderr).Level(zerolog.WarnLevel),
	})
	if err != nil {
		return err
	}
	r, err := c.churn(ctx, a, file)
	err = errors.Join(err, a.Close())
	if err != nil {
		return err
	}
	time.Sleep(time.Second) // for the goroutines of other libraries to notice
	r.LeftBehind = runtime.NumGoroutine() - goroutines
	return errors.Join(printJSON(r), r.judge())
}

func (c soakCommand) churn(ctx context.Context, a *arena.Arena, file string) (r soakReport, err error) {
	if err := a.Join(ctx, c.Clients); err != nil {
		return r, err
	}
	r.Joins = c.Clients
	seconds, replaced := int(c.Duration.Seconds()), max(c.Clients/10, 1)
	start := time.Now()
	for second := 1; second <= seconds; second++ {
		if err := a.Play(ctx, time.Until(start.Add(time.Duration(second)*time.Second))); err != nil {
			return r, err
		}
		if second%max(seconds/40, 1) == 0 {
			s := liveSample(start)
			r.Samples = append(r.Samples, s)
			fmt.Fprintf(os.Stderr, "%4d s  %6.1f MiB  %d goroutines  %d joins  %d reloads\n", s.Seconds, s.Heap, s.Goroutines, r.Joins, a.Report().Reloads)
		}
		if err := errors.Join(a.Leave(replaced), a.Join(ctx, replaced), writePolicy(file, second)); err != nil {
			return r, err
		}
		r.Joins += replaced
	}
	n := len(r.Samples)
	r.Early, r.Late = least(r.Samples[n/4:n/2]), least(r.Samples[3*n/4:])
	r.Report, err = a.Settle(ctx, 0)
	return r, err
}

// writePolicy goes round policies that differ in their settings, nodes and routes.
func writePolicy(file string, turn int) error {
	changes := [][]string{
		{},
		{"cull_distance: 120", "cull_distance: 90", "period_frames: 2", "period_frames: 3"},
		{"{type: grid}", "{type: grid, cell_size: 80}", "per_frame: 8", "per_frame: 20"},
		{"mine: {", "far: {type: tree}\n  mine: {", "Chest: {route: world", "Chest: {route: far"},
	}
	return os.WriteFile(file, []byte(strings.NewReplacer(changes[turn%len(changes)]...).Replace(arena.DefaultPolicy)), 0o600)
}

// least returns the floor of some samples, which is what a leak raises.
func least(samples []sample) sample {
	floor := samples[0]
	for _, s := range samples {
		floor.Heap, floor.Goroutines = min(floor.Heap, s.Heap), min(floor.Goroutines, s.Goroutines)
	}
	return floor
}

func (r *soakReport) judge() error {
	switch {
	case r.Converged < r.Bots:
		return fmt.Errorf("%d of %d clients did not converge", r.Bots-r.Converged, r.Bots)
	case r.Reloads == 0:
		return errors.New("the policy was never reloaded")
	case !flat(r.Early, r.Late):
		return errors.New("memory or goroutines grew")
	case r.LeftBehind > 0:
		return fmt.Errorf("%d goroutines outlived the server and its clients", r.LeftBehind)
	}
	return nil
}
