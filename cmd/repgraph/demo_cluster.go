package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/cluster"
	"github.com/repgraph/repgraph/cmd/repgraph/arena"
)

func (c demoCommand) runCluster(ctx context.Context, out *console) (err error) {
	c.World = cmp.Or(c.World, "demo-"+strings.ToLower(rand.Text()[:8]))
	world, config := &demoCluster{demo: c, out: out}, c.config(out)
	if c.Kill == "gateway" { // a gateway that dies may say nothing
		config.Timeout = 2*time.Second + 4*c.Latency
	}
	a := arena.New(world, config)
	defer func() { err = errors.Join(err, a.Close()) }()
	if err := world.start(ctx); err != nil {
		return err
	}
	progress := out.messages(zerolog.InfoLevel)
	fmt.Fprintf(progress, "To see the processes: repgraph cluster status --nats %s --world %s\n", world.link.URL(), c.World)
	if c.Inspect != "" {
		return c.playUntilInterrupted(ctx, a, out)
	}
	fmt.Fprintf(progress, "Connecting %d bots over %s to %d gateways\n", c.Bots, c.Transport, c.Gateways)
	return c.playAndCompare(ctx, a, out, func() error {
		switch {
		case c.Kill == "gateway":
			return world.killGateway(ctx)
		case c.failsServer():
			return world.failServer(ctx, a)
		}
		return nil
	})
}

// A demoCluster is an [arena.World] whose game servers and gateways are other processes.
// This one has the bots, their matchmaker, and NATS unless the demo is given one.
type demoCluster struct {
	demoMatchmaker
	demo demoCommand
	out  *console

	processes  []*process // the game servers, and then the gateways
	servers    []*demoServer
	before     arena.Figures // the bots came
	hasPlayers bool          // they all have come
	err        error         // of the first question that had no answer
}

// start leaves what it has started for Close, even if it fails.
func (d *demoCluster) start(ctx context.Context) (err error) {
	d.transport = d.demo.Transport
	d.link, err = d.demo.NATS.connect(cluster.Config{World: d.demo.World, Logger: d.demo.config(d.out).Logger})
	if err != nil {
		return err
	}
	if d.demo.NATS.URL == "" {
		d.demo.NATS = natsFlags{URL: d.link.URL()}
	}
	keyFile, err := d.publishKey()
	defer os.Remove(keyFile) // the gateways have read it by then
	if err != nil {
		return err
	}
	if err := d.startServers(); err != nil {
		return err
	}
	for i := range d.demo.Gateways {
		if err := d.startGateway(fmt.Sprint("gateway-", i+1), keyFile); err != nil {
			return err
		}
	}
	if err := d.awaitGateways(ctx); err != nil {
		return err
	}
	return d.awaitCells(ctx)
}

func (d *demoCluster) startGateway(name, keyFile string) error {
	const anyPort = "127.0.0.1:0"
	args := []string{"gateway", "--tethered", "--quiet", "--world=" + d.demo.World, "--name", name, "--matchmaker-key", keyFile, "--" + d.transport, anyPort}
	if d.demo.Inspect != "" {
		args = append(args, "--http", anyPort)
	}
	p, err := startProcess(d.out, name, d.demo.NATS.environment(), args...)
	if err == nil {
		d.processes = append(d.processes, p)
	}
	return err
}

func (d *demoCluster) awaitGateways(ctx context.Context) error {
	const patience = time.Minute
	for end := time.Now().Add(patience); time.Now().Before(end); {
		gateways, err := d.readyGateways(ctx)
		if err = cmp.Or(err, d.Step(time.Now())); err != nil || len(gateways) == d.demo.Gateways {
			return err
		}
	}
	return fmt.Errorf("the gateways are not ready after %v", patience)
}

// readyGateways leaves out any that the demo did not start.
func (d *demoCluster) readyGateways(ctx context.Context) ([]cluster.Process, error) {
	status, err := d.link.Status(ctx)
	return slices.DeleteFunc(status.Processes, func(p cluster.Process) bool {
		return p.Role != cluster.RoleGateway || p.State != cluster.Ready || d.process(p.Name) == nil
	}), err
}

func (d *demoCluster) process(name string) *process {
	for _, p := range d.processes {
		if p.name == name {
			return p
		}
	}
	return nil
}

// killGateway ends the one that has the most players.
func (d *demoCluster) killGateway(ctx context.Context) error {
	gateways, err := d.readyGateways(ctx)
	if len(gateways) == 0 {
		return cmp.Or(err, cluster.ErrNoGateway)
	}
	busiest := slices.MaxFunc(gateways, func(a, b cluster.Process) int { return a.Players - b.Players })
	fmt.Fprintf(d.out.messages(zerolog.InfoLevel), "Killing %s, which has %d players\n", busiest.Name, busiest.Players)
	return d.process(busiest.Name).kill()
}

func (d *demoCluster) Step(time.Time) error {
	for _, p := range d.processes {
		if err := p.check(); err != nil {
			return err
		}
	}
	return d.err
}

func (d *demoCluster) Close() error {
	var errs []error
	for _, s := range d.servers { // they leave together, as none need go on for another
		errs = append(errs, s.resume())
		s.dismiss()
	}
	for _, p := range d.processes {
		errs = append(errs, p.stop())
	}
	if d.link != nil {
		d.link.Close()
	}
	return errors.Join(errs...)
}
