package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/alecthomas/kong"
	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/benchmarks"
	"github.com/repgraph/repgraph/policy"
)

type benchCommand struct {
	Workload string  `default:"royale" placeholder:"W" help:"The world to time."`
	Workers  int     `placeholder:"N" help:"Goroutines that share the connections (default: one for each processor)."`
	Frames   int     `default:"300" placeholder:"N" help:"Frames to time, after a warm-up (default: ${default}, or all of a replay)."`
	Loss     float64 `placeholder:"F" help:"The share of packets lost in each direction, up to 0.5 (default: 0.01 for game and fleet, and otherwise none)."`

	Policy     []string `placeholder:"FILE" sep:"none" help:"A policy in place of the workload's. Give two to compare them."`
	PawnClass  string   `default:"Player" placeholder:"NAME" help:"The policy's class for the connections' pawns."`
	MoverClass string   `default:"Creature" placeholder:"NAME" help:"Its class for the other actors that walk."`
	StillClass string   `default:"Chest" placeholder:"NAME" help:"Its class for the rest."`

	Scale       float64 `default:"1" placeholder:"K" help:"Multiply the world's area and all that is in it."`
	Connections int     `placeholder:"N" help:"Replace the workload's number of connections."`
	FarActors   int     `placeholder:"N" help:"Add still actors out of everyone's range."`
	CPUProfile  string  `name:"cpuprofile" placeholder:"FILE" help:"Write a profile of the timed frames, for go tool pprof -tagfocus part=server."`

	Match benchReplay `group:"A real match" embed:""`
}

func (*benchCommand) Help() string {
	return "Times the server's whole frame, from the game's edits to finished packets, and checks real clients against the world. " +
		"The workloads are " + strings.Join(benchmarks.Workloads(), ", ") + `.

With --replay it plays a match that was captured with replay.Config.Capture or "repgraph demo --capture", and needs none of the game's code. It says where the bytes go, how stale each class gets, and which changes would save most.

Examples:

  repgraph bench --workload mmo --workers 1
  repgraph bench --policy old.yaml --policy new.yaml
  repgraph bench --replay match.replay --policy old.yaml --policy new.yaml --report match.html`
}

func (c *benchCommand) config() benchmarks.Config {
	return benchmarks.Config{
		Workload: c.Workload, Workers: c.Workers, Frames: c.Frames, Loss: c.Loss,
		Scale: c.Scale, Conns: c.Connections, FarActors: c.FarActors,
		Classes: benchmarks.Classes{Pawn: c.PawnClass, Mover: c.MoverClass, Still: c.StillClass},
	}
}

func (c *benchCommand) Validate(line *kong.Context) error {
	switch {
	case c.Frames < 1 || c.Scale == 0:
		return errors.New("--frames and --scale must be above 0")
	case c.CPUProfile != "" && len(c.Policy) > 1:
		return errors.New("--cpuprofile is for one policy at a time")
	}
	return errors.Join(c.validateReplay(line), c.config().Validate())
}

// A benchResult is one column of the report.
type benchResult struct {
	Policy string `json:"policy,omitempty"`
	benchmarks.Result
}

func (c *benchCommand) Run(ctx context.Context, line *kong.Context, out *console) (err error) {
	if c.Match.Replay != "" {
		return c.playReplay(ctx, line, out)
	}
	config, files := c.config(), c.Policy
	policies := make([]*policy.Policy, max(len(files), 1))
	for i, file := range files {
		policies[i], err = policy.Load(file)
		if err != nil {
			return err
		}
	}
	if c.CPUProfile != "" {
		profile, createErr := os.Create(c.CPUProfile)
		if createErr != nil {
			return createErr
		}
		defer func() { err = errors.Join(err, profile.Close()) }()
		config.CPUProfile = profile
	}
	results := make([]benchResult, len(policies))
	for i := range results {
		config.Policy = policies[i]
		if config.Policy != nil {
			results[i].Policy = files[i]
		}
		fmt.Fprintf(out.messages(zerolog.InfoLevel), "timing %d frames of %s\n", c.Frames, strings.TrimSpace(c.Workload+" "+results[i].Policy))
		results[i].Result, err = benchmarks.Run(ctx, config)
		if err != nil {
			return err
		}
	}
	var object any = results[0]
	if len(results) > 1 {
		object = map[string]any{"results": results}
	}
	out.result(object, func(w io.Writer) { printBench(w, results) })
	return nil
}

func printBench(w io.Writer, results []benchResult) {
	first := results[0]
	fmt.Fprintf(w, "%s: %d connections, %d actors, %d workers; the clients matched the world\n\n",
		first.Workload, first.Conns, first.Actors, first.Workers)
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	defer table.Flush()
	if first.Policy != "" {
		for _, r := range results {
			fmt.Fprint(table, "\t", r.Policy)
		}
		fmt.Fprintln(table)
	}
	row := func(name, format string, value func(benchResult) float64) {
		fmt.Fprint(table, name)
		for i, r := range results {
			fmt.Fprintf(table, "\t"+format, value(r))
			if i > 0 && value(first) != 0 {
				fmt.Fprintf(table, " (%+.0f%%)", 100*(value(r)/value(first)-1))
			}
		}
		fmt.Fprintln(table)
	}
	row("frame, median", "%.3f ms", func(r benchResult) float64 { return r.FrameP50 })
	row("frame, 99th percentile", "%.3f ms", func(r benchResult) float64 { return r.FrameP99 })
	row("bytes a connection and frame", "%.1f", func(r benchResult) float64 { return r.Bytes })
	row("updates a frame", "%.0f", func(r benchResult) float64 { return float64(r.Updates) })
	row("bytes an update", "%.2f", func(r benchResult) float64 { return r.BytesPerUpdate })
	row("packets a frame", "%.0f", func(r benchResult) float64 { return float64(r.Packets) })
	row("allocations a frame", "%.2f", func(r benchResult) float64 { return r.Allocs })
	row("longest wait", "%.0f frames", func(r benchResult) float64 { return float64(r.LongestWait) })
	if first.LongestFreeze > 0 {
		row("longest freeze on a client", "%.0f frames", func(r benchResult) float64 { return float64(r.LongestFreeze) })
	}
	if first.JoinFrames > 0 {
		row("all joined within", "%.0f frames", func(r benchResult) float64 { return float64(r.JoinFrames) })
		row("slowest frame meanwhile", "%.3f ms", func(r benchResult) float64 { return r.JoinFrameMax })
	}
	if len(results) == 1 && first.PeakRSS > 0 { // it is the process's, so it cannot compare two runs
		row("peak memory", "%.0f MiB", func(r benchResult) float64 { return r.PeakRSS })
	}
}
