package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/checks/shardsim"
	"github.com/repgraph/repgraph/checks/sim"
)

type simCommand struct {
	Seed    uint64       `default:"1" help:"The first seed."`
	Runs    int          `default:"200" help:"How many seeds to play."`
	With    sim.Features `placeholder:"FEATURES" help:"Features that every run has, with commas between; or all."`
	Without sim.Features `placeholder:"FEATURES" help:"Features that no run has."`
	Servers bool         `help:"Play a world of several game servers, which crash, pause and are cut off."`
	Trace   bool         `help:"Print all that happens in one run on standard error."`
	Record  string       `placeholder:"FILE" help:"Write the first client's packets and events in one run, as JSON."`
}

func (simCommand) Help() string {
	return `Each seed plays a random game on a real server and real clients, over faulty links, and checks every guarantee against a naive model. A seed always plays the same game.

Example:

  repgraph sim --seed 1 --runs 2000`
}

func (c simCommand) Validate() error {
	switch {
	case c.Runs < 1:
		return fmt.Errorf("--runs is %d; use 1 or more", c.Runs)
	case c.Runs > 1 && (c.Trace || c.Record != ""):
		return errors.New("--trace and --record are for one run; add --runs 1")
	case c.Servers && (c.With|c.Without != 0 || c.Record != ""):
		return errors.New("--servers plays another game, which has no --with, --without or --record")
	}
	return nil
}

// A simReport is the result of a simulation.
type simReport struct {
	Runs       int              `json:"runs"`
	Frames     int              `json:"frames"`
	Violations int              `json:"violations"`
	Failures   []*sim.Violation `json:"failures"`
	Reached    map[string]int   `json:"reached"`
}

func (c simCommand) Run(ctx context.Context, out *console) error {
	config := sim.Config{Seed: c.Seed, With: c.With, Without: c.Without}
	if c.Trace {
		config.Trace = out.messages(zerolog.TraceLevel)
	}
	if c.Record != "" {
		config.Record = new(sim.Recording)
	}
	shown := time.Now()
	simulator := sim.New()
	summary := sim.RunSeeds(ctx, c.Seed, c.Runs, func(seed uint64) sim.Result {
		one := config
		if one.Seed = seed; c.Servers {
			return shardsim.Run(seed, config.Trace)
		}
		return simulator.Run(one)
	}, func(s *sim.Summary) {
		if time.Since(shown) >= 2*time.Second {
			shown = time.Now()
			fmt.Fprintf(out.messages(zerolog.InfoLevel), "%d of %d runs, %d violations\n", s.Runs, c.Runs, len(s.Violations))
		}
	})
	report := simReport{summary.Runs, summary.Frames, len(summary.Violations), append([]*sim.Violation{}, summary.Violations...), summary.Reached}
	out.result(report, report.print)
	var err error
	switch {
	case report.Violations > 0:
		err = fmt.Errorf("%d of %d runs broke a guarantee; repeat the first with: %s", report.Violations, report.Runs, report.Failures[0].Repeat)
	case report.Runs < c.Runs:
		err = fmt.Errorf("interrupted after %d of %d runs", report.Runs, c.Runs)
	}
	if config.Record != nil {
		err = errors.Join(err, writeRecording(c.Record, config.Record))
	}
	return err
}

func writeRecording(path string, recording *sim.Recording) error {
	encoded, err := json.Marshal(recording)
	if err != nil {
		return err
	}
	return os.WriteFile(path, encoded, 0o666)
}

func (r simReport) print(w io.Writer) {
	const inFull = 3
	for i, v := range r.Failures {
		if i < inFull {
			fmt.Fprintln(w, v)
		} else {
			fmt.Fprintf(w, "Seed %d breaks %q in frame %d: %.160s\n", v.Seed, v.Guarantee, v.Frame, v.Problem)
		}
	}
	fmt.Fprintf(w, "%d runs, %d frames, %d violations\n", r.Runs, r.Frames, r.Violations)
}
