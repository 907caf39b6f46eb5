package cluster

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/internal/bus"
)

// A Cluster is this process's link to a world's other processes. Any goroutine may use it.
type Cluster struct {
	world, prefix, name, url string
	// The options hold the credentials. Behind a function, nothing that prints a cluster can reach them.
	options func() nats.Options
	// givenLogger may be the zero value, which a gateway's server takes in its own way.
	givenLogger, log zerolog.Logger

	conn       *nats.Conn // for questions. Each member has its own, so that one process can have several.
	stopNATS   func()
	matchmaker matchmaker

	mu      sync.Mutex
	members []*member
	closed  bool
}

// ErrClosed is the error of a [Cluster] or a [Gateway] that has been closed.
var ErrClosed = errors.New("cluster: closed")

// Connect reaches NATS, or says why it cannot. From then on a link that drops is
// dialled again for ever. The caller must close the cluster.
func Connect(config Config) (*Cluster, error) {
	if err := config.complete(); err != nil {
		return nil, fmt.Errorf("cluster: %w", err)
	}
	c := &Cluster{
		world: config.World, prefix: config.subjectPrefix(), name: config.Name, stopNATS: func() {},
		givenLogger: config.Logger, log: config.logger().Sample(&zerolog.BurstSampler{Burst: 20, Period: 10 * time.Second}),
	}
	if config.URL == "" {
		var err error
		if config.URL, c.stopNATS, err = config.Embedded.Start(); err != nil {
			return nil, err
		}
	}
	if err := c.connect(config); err != nil {
		c.stopNATS()
		return nil, fmt.Errorf("cluster: %w", err)
	}
	c.matchmaker.start(c.Status)
	return c, nil
}

func (c *Cluster) connect(config Config) error {
	servers, err := parseURLs(config.URL)
	if err != nil {
		return err
	}
	options, err := config.natsOptions(servers)
	if err != nil {
		return err
	}
	c.url, c.options = servers.String(), func() nats.Options { return options }
	c.conn, err = c.dial("questions")
	return err
}

// dial makes one more connection.
func (c *Cluster) dial(purpose string) (*nats.Conn, error) {
	o, log := c.options(), c.log.With().Str("link", purpose).Logger()
	o.Name = fmt.Sprintf("repgraph %s %s %s", c.world, c.name, purpose)
	o.DisconnectedErrCB = func(_ *nats.Conn, err error) { log.Warn().Err(err).Msg("lost NATS, and is dialling again") }
	o.ReconnectedCB = func(*nats.Conn) { log.Info().Msg("has NATS again") }
	o.AsyncErrorCB = func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn().Err(err).Msg("NATS reports an error") }
	o.ClosedCB = func(conn *nats.Conn) { log.Error().Err(conn.LastError()).Msg("NATS has closed the link for good") }
	conn, err := o.Connect()
	if err != nil {
		return nil, fmt.Errorf("cannot connect to NATS at %s: %w", c.url, err)
	}
	if limit := conn.MaxPayload(); limit < bus.MaxMessage {
		conn.Close()
		return nil, fmt.Errorf("NATS at %s has a max_payload of %d bytes; raise it to %d or more", c.url, limit, bus.MaxMessage)
	}
	return conn, nil
}

// URL returns that of NATS, without any credentials. It is how other processes find an embedded one.
func (c *Cluster) URL() string { return c.url }

// World returns the world's name.
func (c *Cluster) World() string { return c.world }

// Local returns how this process's own game servers and gateways stand. It asks nobody.
func (c *Cluster) Local() []Process {
	c.mu.Lock()
	defer c.mu.Unlock()
	processes := make([]Process, len(c.members))
	for i, m := range c.members {
		processes[i] = m.status()
	}
	return processes
}

// Ready reports whether this process has a game server or a gateway, and each takes players. It suits a health check.
func (c *Cluster) Ready() bool {
	local := c.Local()
	return len(local) > 0 && !slices.ContainsFunc(local, func(p Process) bool { return p.State != Ready })
}

// Close closes this process's gateways, sends what its game servers have left to
// send, and stops an embedded NATS. Call it once those servers have stopped.
func (c *Cluster) Close() {
	c.mu.Lock()
	members, wasClosed := slices.Clone(c.members), c.closed
	c.closed = true
	c.mu.Unlock()
	if wasClosed {
		return
	}
	for _, m := range members {
		m.close()
	}
	c.matchmaker.stop()
	c.conn.Close()
	c.stopNATS()
}
