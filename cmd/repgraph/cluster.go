package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/cluster"
)

type clusterCommand struct {
	Status clusterStatusCommand `cmd:"" help:"List a world's processes, with their players and their lag, and its cells."`
}

func (clusterCommand) Help() string { return clusterStatusCommand{}.Help() }

type clusterStatusCommand struct {
	World string    `env:"REPGRAPH_WORLD" default:"default" help:"The world's name on NATS."`
	NATS  natsFlags `embed:""`
}

func (clusterStatusCommand) Help() string {
	return `Each process answers for itself. Lag is the frames by which a gateway is behind its game server. If several game servers share the world, their load and a map of their cells follow. The exit status is 1 if none answers.

Example:

  repgraph cluster status --nats nats://127.0.0.1:4222`
}

func (c clusterStatusCommand) Validate() error {
	if c.NATS.URL == "" {
		return errors.New("give the cluster's NATS with --nats")
	}
	return c.NATS.check()
}

func (c clusterStatusCommand) Run(ctx context.Context, out *console) error {
	link, err := c.NATS.connect(cluster.Config{World: c.World, Logger: out.logger(zerolog.ConsoleWriter{})})
	if err != nil {
		return err
	}
	defer link.Close()
	status, err := link.Status(ctx)
	if err != nil {
		return err
	}
	out.result(status, func(w io.Writer) { printStatus(w, status) })
	if len(status.Processes) == 0 {
		return fmt.Errorf("no process of the world %q answers at %s; is --world right?", status.World, link.URL())
	}
	return nil
}

func printStatus(w io.Writer, status cluster.Status) {
	if len(status.Processes) > 0 {
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ROLE\tNAME\tID\tSTATE\tPLAYERS\tACTORS\tLAG\tADDRESSES")
		for _, p := range status.Processes {
			var addresses []string
			for _, a := range p.Addresses {
				addresses = append(addresses, a.Transport+"="+a.Address)
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%d\t%d\t%s\n",
				p.Role, cell(p.Name), cell(p.ID), cell(string(p.State)), p.Players, p.Actors, p.Lag, cell(strings.Join(addresses, " ")))
		}
		_ = table.Flush() // it writes to a buffer
	}
	marks := printShares(w, status)
	if status.Map != nil {
		printMap(w, status.Map, marks)
	}
	if status.Malformed > 0 {
		fmt.Fprintf(w, "%d answers were malformed.\n", status.Malformed)
	}
}

// cell keeps another process's text from acting on the terminal.
func cell(text string) string {
	quoted := strconv.Quote(text)
	return cmp.Or(quoted[1:len(quoted)-1], "-")
}
