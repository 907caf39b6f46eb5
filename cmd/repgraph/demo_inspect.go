package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/repgraph/repgraph/cmd/repgraph/arena"
	"github.com/repgraph/repgraph/inspect"
)

// inspect serves the demo's inspector, once add has given it something to show.
func (c demoCommand) inspect(out *console, title string, config inspect.Config, add func(*inspect.Handler) error) (stop func() error, err error) {
	config.Token = c.InspectToken
	i, err := newInspector(out, config)
	if err != nil {
		return nil, err
	}
	if err := add(i.Handler); err != nil {
		return nil, err
	}
	return i.serve(c.Inspect, title+" is at %s until you press Ctrl-C\n")
}

// playUntilInterrupted takes the end of ctx for no failure.
func (c demoCommand) playUntilInterrupted(ctx context.Context, a *arena.Arena, out *console) (err error) {
	for err = a.Join(ctx, c.Bots); err == nil; {
		err = a.Play(ctx, time.Hour)
	}
	if ctx.Err() == nil {
		return err
	}
	report := a.Report()
	err = c.saveIfAsked(a, &report)
	out.result(report, func(w io.Writer) {
		fmt.Fprintf(w, "\n%d bots played %d frames. They were not compared with the server.\n", report.Bots, report.Frames)
	})
	return err
}
