package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/cluster"
	"github.com/repgraph/repgraph/inspect"
	"github.com/repgraph/repgraph/replication"
)

type gatewayCommand struct {
	World        string        `env:"REPGRAPH_WORLD" default:"default" help:"The world's name on NATS."`
	Name         string        `env:"REPGRAPH_NAME" help:"How the gateway is listed. By default, the machine's name."`
	Workers      int           `env:"REPGRAPH_WORKERS" placeholder:"N" help:"Goroutines that share the players. By default, one for each processor."`
	DrainTimeout time.Duration `env:"REPGRAPH_DRAIN_TIMEOUT" default:"8s" help:"How long a stop waits for the players to have left."`
	Quiet        bool          `env:"REPGRAPH_QUIET" help:"Log only warnings and errors."`
	Tethered     bool          `hidden:"" help:"Stop when standard input ends."`

	NATS      natsFlags     `group:"NATS" embed:""`
	Listeners listenerFlags `group:"Players" embed:""`

	HTTP      string   `group:"Health" env:"REPGRAPH_HTTP" name:"http" placeholder:"ADDRESS" help:"Where to serve the inspector, /metrics, /healthz and /readyz. By default, nowhere."`
	HTTPToken string   `group:"Health" env:"REPGRAPH_HTTP_TOKEN" name:"http-token" placeholder:"TOKEN" help:"What the first two ask for. They need one beyond loopback."`
	HTTPHosts []string `group:"Health" env:"REPGRAPH_HTTP_HOSTS" name:"http-hosts" placeholder:"NAME" help:"Names by which they may be reached, besides localhost and IP addresses."`
}

func (gatewayCommand) Help() string {
	return `A gateway needs no game code: it gets the schema and the policy from the game server, whenever that starts. On SIGTERM or Ctrl-C it sends its players to other gateways, and then stops.

With no listener given, it takes UDP at 127.0.0.1:7777. One that other machines can reach needs --matchmaker-key. With no --nats, it starts a NATS of its own for a game server on this machine.

Example:

  repgraph gateway --nats nats://127.0.0.1:4222 --udp 127.0.0.1:7777 --websocket 127.0.0.1:7778`
}

func (c gatewayCommand) Validate() error {
	const maxWorkers = 1024
	switch {
	case c.Workers < 0 || c.Workers > maxWorkers:
		return fmt.Errorf("--workers is %d; use 1 to %d, or 0 for its default", c.Workers, maxWorkers)
	case c.DrainTimeout <= 0:
		return fmt.Errorf("--drain-timeout is %v; use a time above zero", c.DrainTimeout)
	}
	return errors.Join(c.NATS.check(), c.Listeners.check())
}

func (c gatewayCommand) Run(ctx context.Context, out *console) (err error) {
	log := out.logger(zerolog.ConsoleWriter{TimeFormat: time.TimeOnly}).Level(zerolog.InfoLevel)
	if c.Quiet {
		log = log.Level(zerolog.WarnLevel)
	}
	listeners, err := c.Listeners.open(c.World, log)
	if err != nil {
		return err
	}
	defer listeners.close()
	link, err := c.NATS.connect(cluster.Config{World: c.World, Name: c.Name, Logger: log})
	if err != nil {
		return err
	}
	defer link.Close()
	if c.NATS.URL == "" {
		log.Warn().Str("nats", link.URL()).Msg("with no --nats, this gateway runs its own; give its URL to the game server")
	}

	config := cluster.GatewayConfig{
		Advertise: listeners.addresses, MaxConnections: c.Listeners.MaxConnections, Workers: c.Workers, DrainTimeout: c.DrainTimeout,
	}
	if c.HTTP != "" {
		stop, startErr := c.serveHTTP(out, link, listeners, &config)
		if startErr != nil {
			return fmt.Errorf("--http: %w", startErr)
		}
		defer func() { err = errors.Join(err, stop()) }()
	}
	gateway, err := link.NewGateway(config)
	if err != nil {
		return err
	}
	if c.Tethered {
		go func() { // it ends with the process
			_, _ = io.Copy(io.Discard, os.Stdin)
			gateway.Close()
		}()
	}
	facts := map[string]any{"world": link.World(), "nats": link.URL(), "addresses": listeners.addresses()}
	out.result(facts, nil)
	log.Info().Fields(facts).Msg("listening")
	defer context.AfterFunc(ctx, func() { log.Info().Msg("draining") })()
	defer func() { log.Info().Msg("stopped") }()
	return gateway.Run(ctx, listeners.transports()...)
}

// serveHTTP also has the config show each of the gateway's mirrors.
func (c gatewayCommand) serveHTTP(out *console, link *cluster.Cluster, all listeners, config *cluster.GatewayConfig) (stop func() error, err error) {
	i, err := newInspector(out, inspect.Config{Token: c.HTTPToken, Hosts: c.HTTPHosts, Registry: clusterRegistry(link), Ready: link.Ready})
	if err != nil {
		return nil, err
	}
	for _, l := range all {
		if err := i.AddListener(l.transport, l); err != nil {
			return nil, err
		}
	}
	config.OnMirror = func(mirror *replication.Server) {
		i.Remove(link.World())
		mirror.Report(i.AddServer(link.World(), mirror))
	}
	return i.serve(c.HTTP, "The gateway's inspector is at %s\n")
}
