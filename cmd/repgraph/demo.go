package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/cmd/repgraph/arena"
	"github.com/repgraph/repgraph/inspect"
	"github.com/repgraph/repgraph/netcore"
)

const maxBots, maxGateways, maxServers = 10_000, 64, 16

type demoCommand struct {
	Bots      int           `default:"20" help:"How many clients play."`
	Duration  time.Duration `default:"10s" help:"How long they play."`
	Transport string        `default:"udp" enum:"udp,websocket,webtransport" help:"One of ${enum}."`
	Loss      float64       `placeholder:"F" help:"The share of packets lost each way, from 0 to 1."`
	Latency   time.Duration `placeholder:"D" help:"The delay each way, such as 100ms."`
	Policy    string        `placeholder:"FILE" help:"A policy file, reloaded whenever it changes."`
	Record    string        `placeholder:"FILE" help:"Write a replay of the whole world to this file, replacing it."`
	Save      string        `placeholder:"FILE" help:"Save the world to this file at the end, replacing it."`
	Load      string        `placeholder:"FILE" help:"Go on from a save. Bots that played in it get their players back."`
	Capture   string        `placeholder:"FILE" help:"Write a replay that also holds every player's view and secrets, for \"bench --replay\"."`
	Settle    time.Duration `placeholder:"D" help:"How long the bots get to catch up. By default 30s, or more for a slow link or policy."`
	Seed      uint64        `default:"1" help:"Decides the world and the link's faults."`

	Inspect      string `placeholder:"ADDR" help:"Serve the inspector and metrics here, such as 127.0.0.1:7070, and play until interrupted."`
	InspectToken string `placeholder:"TOKEN" env:"REPGRAPH_INSPECT_TOKEN" help:"What the inspector asks for. It needs one beyond loopback."`

	Gateways int       `group:"Cluster" placeholder:"N" help:"Put the game behind so many gateways, with each role in a process of its own."`
	Servers  int       `group:"Cluster" placeholder:"M" help:"Share the world among so many game servers. It needs --gateways."`
	Kill     string    `group:"Cluster" enum:",gateway,server" default:"" placeholder:"ROLE" help:"End the busiest gateway or server half-way through, with SIGKILL."`
	Pause    string    `group:"Cluster" enum:",server" default:"" placeholder:"ROLE" help:"Stop the busiest server half-way through, with SIGSTOP, and let it go on once its cells have moved."`
	World    string    `group:"Cluster" placeholder:"NAME" help:"The world's name on NATS. By default, a random one."`
	NATS     natsFlags `group:"Cluster" embed:""`
}

func (demoCommand) Help() string {
	return `Bots play in an arena over loopback. Then the world stops, the link stays as bad as it was, and each bot's copy is compared with the server. The exit status is 1 if any differs, or if several servers have doubled or lost an actor.

The classes are Player, Creature, Chest, Match, Inventory and Score. "repgraph policy init" writes a policy that fits them.

Example:

  repgraph demo --bots 50 --duration 5s --loss 0.2 --latency 100ms
  repgraph demo --save arena.save && repgraph demo --load arena.save
  repgraph demo --bots 50 --gateways 2 --kill gateway
  repgraph demo --bots 50 --gateways 2 --servers 3 --duration 20s --kill server
  repgraph demo --bots 50 --inspect 127.0.0.1:7070`
}

func (c demoCommand) Validate() error {
	switch {
	case c.Bots < 1 || c.Bots > maxBots:
		return fmt.Errorf("--bots is %d; use 1 to %d", c.Bots, maxBots)
	case c.Duration <= 0:
		return fmt.Errorf("--duration is %v; use a time above zero, such as 10s", c.Duration)
	case !(c.Loss >= 0 && c.Loss <= 1):
		return fmt.Errorf("--loss is %g; use 0 to 1, such as 0.2 for 20%%", c.Loss)
	case c.Latency < 0 || c.Latency > time.Minute:
		return fmt.Errorf("--latency is %v; use 0 to 1m", c.Latency)
	case c.Settle < 0:
		return fmt.Errorf("--settle is %v; use a time above zero", c.Settle)
	case c.Record != "" && c.Capture != "":
		return errors.New("a capture is a replay too, so use --capture without --record")
	case c.Gateways < 0 || c.Gateways > maxGateways:
		return fmt.Errorf("--gateways is %d; use 0 to %d", c.Gateways, maxGateways)
	case c.Gateways > 0 && (c.Save != "" || c.Load != ""):
		return errors.New("--save and --load are for a demo in one process; leave out --gateways")
	case c.Servers < 0 || c.Servers > maxServers:
		return fmt.Errorf("--servers is %d; use 0 to %d", c.Servers, maxServers)
	case c.Servers > 0 && c.Gateways == 0:
		return errors.New("players reach a shared world through gateways; add --gateways")
	case c.Servers > 0 && c.Record != "":
		return errors.New("--record is for a world that one server has whole; leave out --servers")
	case c.Kill != "" && c.Pause != "":
		return errors.New("use --kill or --pause, and not both")
	case c.failsServer() && c.Servers < 2:
		return errors.New("--kill server and --pause server need --servers 2 or more, so that the cells have one to go to")
	case c.Pause != "" && pauseSignal == nil:
		return errors.New("--pause needs SIGSTOP, which this system lacks; try --kill server")
	case c.Kill == "gateway" && c.Gateways < 2:
		return errors.New("--kill gateway needs --gateways 2 or more, so that the players have one to go to")
	case c.Kill+c.Pause != "" && c.Inspect != "":
		return errors.New("--kill and --pause act half-way through, and with --inspect the demo has no end; use one of them")
	case c.Gateways == 0 && (c.World != "" || c.NATS.URL != os.Getenv("REPGRAPH_NATS")):
		return errors.New("--nats and --world are for a cluster; add --gateways")
	}
	return c.NATS.check()
}

func (c demoCommand) failsServer() bool { return c.Kill == "server" || c.Pause == "server" }

func (c demoCommand) config(out *console) arena.Config {
	return arena.Config{
		Transport: c.Transport, Conditions: netcore.Conditions{Loss: c.Loss, Latency: c.Latency}, PolicyFile: c.Policy, LoadFile: c.Load, Seed: c.Seed,
		Gateways: c.Gateways, Servers: c.Servers,
		Logger: out.logger(zerolog.ConsoleWriter{PartsExclude: []string{zerolog.TimestampFieldName}}),
	}
}

func (c demoCommand) Run(ctx context.Context, out *console) (err error) {
	if c.Gateways > 0 {
		return c.runCluster(ctx, out)
	}
	world, err := arena.NewLocal(c.config(out))
	if err != nil {
		return err
	}
	a := arena.New(world, c.config(out))
	defer func() { err = errors.Join(err, a.Close()) }()

	if c.Record != "" || c.Capture != "" {
		finish, startErr := c.record(world.Server())
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, finish()) }()
	}
	if c.Inspect != "" {
		stop, startErr := c.inspect(out, "The inspector", inspect.Config{}, func(h *inspect.Handler) error {
			return errors.Join(h.AddServer("arena", world.Server()), h.AddListener(c.Transport, world.Listener()))
		})
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, stop()) }()
		return c.playUntilInterrupted(ctx, a, out)
	}
	fmt.Fprintf(out.messages(zerolog.InfoLevel), "Connecting %d bots over %s to %v\n", c.Bots, c.Transport, world.Listener().Addr())
	return c.playAndCompare(ctx, a, out, func() error { return nil })
}

func (c demoCommand) playAndCompare(ctx context.Context, a *arena.Arena, out *console, halfWay func() error) error {
	report, err := c.play(ctx, a, out.messages(zerolog.InfoLevel), halfWay)
	if ctx.Err() != nil {
		return errors.New("interrupted before the bots were compared with the server")
	} else if err != nil {
		return err
	}
	err = c.saveIfAsked(a, &report)
	out.result(report, func(w io.Writer) { c.summarize(w, report) })
	if s := report.Sharing; s != nil && s.Doubled+s.Lost > 0 {
		err = errors.Join(err, fmt.Errorf("%d actors were doubled, and %d lost", s.Doubled, s.Lost))
	}
	if report.Converged < report.Bots {
		return errors.Join(err, fmt.Errorf("%d of %d bots did not converge", report.Bots-report.Converged, report.Bots))
	}
	return err
}

func (c demoCommand) saveIfAsked(a *arena.Arena, report *arena.Report) (err error) {
	if c.Save != "" {
		report.SavedActors, err = a.Save(c.Save)
	}
	return err
}

func (c demoCommand) play(ctx context.Context, a *arena.Arena, progress io.Writer, halfWay func() error) (arena.Report, error) {
	if err := a.Join(ctx, c.Bots); err != nil {
		return arena.Report{}, err
	}
	for start, played := time.Now(), time.Duration(0); played < c.Duration; {
		next := min(played+time.Second, c.Duration)
		if half := c.Duration / 2; played <= half && half < next {
			if err := cmp.Or(a.Play(ctx, half-time.Since(start)), halfWay()); err != nil {
				return arena.Report{}, err
			}
		}
		played = next
		if err := a.Play(ctx, played-time.Since(start)); err != nil {
			return arena.Report{}, err
		}
		r := a.Report()
		fmt.Fprintf(progress, "%6v of %v  frame %-5d %4.0f actors a bot  %7d enters %7d leaves\n", played, c.Duration, r.Frames, r.Held, r.Enters, r.Leaves)
	}
	fmt.Fprintln(progress, "Stopping the world, and comparing each bot with the server")
	return a.Settle(ctx, c.Settle)
}

func (c demoCommand) summarize(w io.Writer, r arena.Report) {
	const shown = 10
	fmt.Fprintf(w, "\nWorld    %d actors, of which a bot holds %.0f\n", r.Actors, r.Held)
	fmt.Fprintf(w, "Link     %s, %.3g%% loss and %v latency each way\n", c.Transport, 100*c.Loss, c.Latency)
	fmt.Fprintf(w, "Server   %d frames: %.2f ms at the median, %.2f ms at the 99th percentile\n", r.Frames, r.FrameP50, r.FrameP99)
	if r.Gateways > 0 {
		fmt.Fprintf(w, "Cluster  %d gateways, and %d bots resumed on another\n", r.Gateways, *r.Resumed)
		fmt.Fprintf(w, "Traffic  %.0f bytes reached a bot in a frame\n", r.Bytes)
	} else {
		fmt.Fprintf(w, "Traffic  %.0f bytes a connection a frame\n", r.Bytes)
	}
	if r.Sharing != nil {
		fmt.Fprintf(w, "Sharing  %d servers handed over %d actors and %d players; %d actors were doubled, and %d lost\n", r.Servers, r.Handovers, r.PlayerHandovers, r.Doubled, r.Lost)
	}
	if c.failsServer() {
		fmt.Fprintf(w, "Failure  every bot played on %.1f s after it\n", r.RecoverySeconds)
	}
	fmt.Fprintf(w, "Bots     %d enters, %d changes, %d leaves, %d calls\n", r.Enters, r.Changes, r.Leaves, r.Calls)
	if r.RestoredActors > 0 {
		fmt.Fprintf(w, "Loaded   %d actors from %s\n", r.RestoredActors, c.Load)
	}
	if r.SavedActors > 0 {
		fmt.Fprintf(w, "Saved    %d actors to %s\n", r.SavedActors, c.Save)
	}
	if r.Reloads > 0 {
		fmt.Fprintf(w, "Reloads  %d of the policy\n", r.Reloads)
	}
	fmt.Fprintf(w, "\n%d of %d bots match the server, %.1f s after the world stopped.\n", r.Converged, r.Bots, r.SettleSeconds)
	for _, mismatch := range r.Mismatches[:min(len(r.Mismatches), shown)] {
		fmt.Fprintln(w, " ", mismatch)
	}
	if len(r.Mismatches) > shown {
		fmt.Fprintf(w, "  and %d more\n", len(r.Mismatches)-shown)
	}
}
