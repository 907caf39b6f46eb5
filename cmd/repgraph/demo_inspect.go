package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/cmd/repgraph/arena"
	"github.com/repgraph/repgraph/inspect"
)

// playInspected plays until ctx ends, which is then no failure, and serves the
// inspector meanwhile.
func (c demoCommand) playInspected(ctx context.Context, a *arena.Arena, out *console, progress io.Writer) error {
	handler, err := inspect.New(inspect.Config{
		Token:    c.InspectToken,
		Announce: func(string) {}, // the link is printed below
		Logger:   out.logger(zerolog.ConsoleWriter{}),
	})
	if err != nil {
		return err
	}
	if err := errors.Join(handler.AddServer("arena", a.Server()), handler.AddListener(c.Transport, a.Listener())); err != nil {
		return err
	}
	listener, err := handler.Listen(c.Inspect)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	served := make(chan error)
	go func() {
		err := handler.Serve(ctx, listener)
		stop()
		served <- err
	}()

	link := fmt.Sprintf("http://%v/", listener.Addr())
	if c.InspectToken == "" { // the user's own token stays out of logs
		link = handler.Link(link)
	}
	fmt.Fprintf(progress, "The inspector is at %s until you press Ctrl-C\n", link)
	for err = a.Join(ctx, c.Bots); err == nil; {
		err = a.Play(ctx, time.Hour)
	}
	if ctx.Err() != nil {
		err = nil
	}
	stop()
	if err := errors.Join(err, <-served); err != nil {
		return err
	}
	report := a.Report()
	out.result(report, func(w io.Writer) {
		fmt.Fprintf(w, "\n%d bots played %d frames. They were not compared with the server.\n", report.Bots, report.Frames)
	})
	return nil
}
