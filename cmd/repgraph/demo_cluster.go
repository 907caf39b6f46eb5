package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/gob"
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
	if c.Kill != "" { // a gateway that dies may say nothing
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
		if c.Kill == "" {
			return nil
		}
		return world.killGateway(ctx)
	})
}

// A demoCluster is an [arena.World] whose game server and gateways are other processes.
// This one has the bots, their matchmaker, and NATS unless the demo is given one.
type demoCluster struct {
	demoMatchmaker
	demo demoCommand
	out  *console

	processes []*process // the game server, and then the gateways
	questions *gob.Encoder
	answers   *gob.Decoder
	last      demoAnswer
	err       error // of the first question that had no answer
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
	if err := d.startServer(); err != nil {
		return err
	}
	for i := range d.demo.Gateways {
		if err := d.startGateway(fmt.Sprint("gateway-", i+1), keyFile); err != nil {
			return err
		}
	}
	return d.awaitGateways(ctx)
}

func (d *demoCluster) startServer() error {
	p, err := startProcess(d.out, "server", nil, "demo-server")
	if err != nil {
		return err
	}
	d.processes, d.questions, d.answers = append(d.processes, p), gob.NewEncoder(p.input), gob.NewDecoder(p.output)
	if err := d.questions.Encode(d.demo); err != nil {
		return err
	}
	d.ask(demoQuestion{})
	return d.err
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

// ask keeps the last answer if there is no new one. The next step then fails.
func (d *demoCluster) ask(question demoQuestion) {
	var answer demoAnswer
	if d.err != nil {
		return
	}
	if d.questions.Encode(question) != nil || d.answers.Decode(&answer) != nil {
		d.err = errors.New("the game server has stopped")
		return
	}
	d.last = answer
}

func (d *demoCluster) Step(time.Time) error {
	for _, p := range d.processes {
		if err := p.check(); err != nil {
			return err
		}
	}
	return d.err
}

func (d *demoCluster) TickRate() int { return d.last.TickRate }

func (d *demoCluster) Figures() arena.Figures {
	d.ask(demoQuestion{})
	return d.last.Figures
}

func (d *demoCluster) Stop() { d.ask(demoQuestion{Stop: true}) }

func (d *demoCluster) NewCheck() *arena.Check {
	d.ask(demoQuestion{Check: true})
	return cmp.Or(d.last.Check, new(arena.Check)) // which no bot matches
}

func (d *demoCluster) Close() error {
	var errs []error
	for _, p := range d.processes {
		errs = append(errs, p.stop())
	}
	if d.link != nil {
		d.link.Close()
	}
	return errors.Join(errs...)
}
