package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

// GatewayConfig configures a [Gateway]. The zero value serves any game whose policy has only
// built-in nodes, since the schema, the policy and the clients' limits come from the game server.
type GatewayConfig struct {
	_ [0]func()

	// Schema gives the mirror the game's own types, for predicates that read them.
	// It must be the same as the game server's.
	Schema *replication.Schema
	// Options are the game's own nodes and predicates, as it gives them to [policy.Parse].
	// They run on the gateway, and see only its mirror.
	Options []policy.Option
	// Setup adds the nodes that the game server's own Setup adds.
	Setup func(*graph.Graph) error
	// OnMirror gets the server that holds the mirror, before its first frame. There is a new one each
	// time that the gateway takes up a game server. It is only to be read, on the goroutine of Run.
	OnMirror func(*replication.Server)

	// Advertise returns where clients reach the gateway. It is called a few times a
	// second. [Cluster.BestGateway] passes over a gateway that has no address.
	Advertise func() []Address
	// MaxConnections is how many players it takes. Zero means 16,384.
	MaxConnections int
	// Workers is how many goroutines share them. Zero means one for each processor.
	Workers int
	// DrainTimeout is the longest that a drain takes. Zero means 8 s.
	DrainTimeout time.Duration
}

// An Address is one way to reach a gateway.
type Address struct {
	// Transport is "udp", "websocket" or "webtransport", or a name for the game's own.
	Transport string `json:"transport"`
	// Address is what that transport dials.
	Address string `json:"address"`
	// Key is what a client pins, if anything: UDP's public key, or the hash of a self-signed certificate.
	Key string `json:"key,omitempty"`
}

// A Gateway holds players for a game server. Any goroutine may call its methods.
type Gateway struct {
	member *member
	core   *replication.Gateway
	config GatewayConfig

	started, draining atomic.Bool
}

// NewGateway returns a gateway that serves nobody until [Gateway.Run].
func (c *Cluster) NewGateway(config GatewayConfig) (*Gateway, error) {
	if min(config.MaxConnections, config.Workers) < 0 || config.DrainTimeout < 0 {
		return nil, errors.New("cluster: a count or time in GatewayConfig is negative; use zero for its default")
	}
	config.MaxConnections = cmp.Or(config.MaxConnections, 1<<14)
	config.DrainTimeout = cmp.Or(config.DrainTimeout, 8*time.Second)
	g := &Gateway{config: config}
	var err error
	if g.member, err = c.join(RoleGateway, g.describe); err != nil {
		return nil, err
	}
	g.core = replication.NewGateway(introspect.Key{}, g.member.endpoint, replication.GatewayConfig{
		Schema: config.Schema, Options: config.Options, Setup: config.Setup, OnServer: config.OnMirror,
		Workers: config.Workers, MaxConnections: config.MaxConnections, Logger: c.givenLogger,
	})
	return g, nil
}

// Run serves the players who come by the transports, for whichever game server the world has or comes
// to have. When ctx ends it drains. It returns once it has drained or been closed, or with an error
// if it cannot serve this game, and by then has closed the transports and the gateway.
func (g *Gateway) Run(ctx context.Context, transports ...netcore.Transport) error {
	if g.started.Swap(true) {
		return errors.New("cluster: a gateway runs only once")
	}
	defer g.Close()
	g.member.busy.Lock()
	defer g.member.busy.Unlock()
	errs := []error{g.loop(ctx, transports)}
	for _, t := range transports {
		errs = append(errs, t.Close())
	}
	return errors.Join(errs...)
}

// loop steps as soon as a message comes, so that a frame is passed on at once, and
// otherwise a few times in each frame, so that commands are.
func (g *Gateway) loop(ctx context.Context, transports []netcore.Transport) error {
	timer := time.NewTimer(0)
	defer timer.Stop()
	var giveUp <-chan time.Time // nil until it drains
	for wasReady := false; ; timer.Reset(g.pause()) {
		select {
		case <-g.member.stopping:
			return nil
		case <-giveUp:
			g.member.cluster.log.Warn().Int("players", g.core.Status().Players).Msg("the gateway ran out of time to drain")
			return nil
		case <-g.member.cutOff:
			return fmt.Errorf("cluster: NATS has closed the gateway's link for good: %w", cmp.Or(g.member.conn.LastError(), ErrClosed))
		case <-g.member.bus.Arrived():
		case <-timer.C:
		}
		if giveUp == nil && (ctx.Err() != nil || g.draining.Load()) {
			giveUp = time.After(g.config.DrainTimeout)
			g.core.Drain()
		}
		if err := g.core.Step(time.Now(), transports...); err != nil {
			return fmt.Errorf("cluster: %w", err)
		}
		status := g.core.Status()
		if status.Drained {
			return nil
		}
		if status.Ready != wasReady {
			wasReady = status.Ready
			g.member.note()
		}
	}
}

func (g *Gateway) pause() time.Duration {
	const stepsPerFrame, idle = 4, 25 * time.Millisecond
	mirror := g.core.Server()
	if mirror == nil {
		return idle
	}
	return min(max(time.Second/time.Duration(stepsPerFrame*mirror.TickRate()), time.Millisecond), idle)
}

// Drain has the gateway take no more players, and send those that it has to other gateways.
// It does not wait: Run returns when they have gone.
func (g *Gateway) Drain() { g.draining.Store(true) }

// Close stops the gateway without a drain, and waits for Run to have closed its transports.
// The gateway's own hooks must not call it.
func (g *Gateway) Close() { g.member.close() }

// Status returns how the gateway stood a moment ago.
func (g *Gateway) Status() Process { return g.member.status() }

// WaitReady returns once the gateway takes players, or has stopped, or ctx has ended.
func (g *Gateway) WaitReady(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return fmt.Errorf("cluster: the gateway has no game server in the world %q: %w", g.member.cluster.world, ctx.Err())
		case <-g.member.stopping:
			return ErrClosed
		case <-time.After(5 * time.Millisecond):
			if g.member.report().State == Ready {
				return nil
			}
		}
	}
}

func (g *Gateway) describe(r *report) {
	status := g.core.Status()
	switch {
	case status.Draining:
		r.State = Draining
	case status.Ready:
		r.State = Ready
	default:
		r.State = Waiting
	}
	r.Players, r.MaxPlayers, r.Actors = status.Players, g.config.MaxConnections, status.Actors
	r.Frame, r.Lag = status.Frame, status.Lag
	if g.config.Advertise != nil {
		r.Addresses = slices.Clone(g.config.Advertise())
	}
	if mirror := g.core.Server(); mirror != nil {
		r.Region = regionOf(mirror)
		// Frames that it has not even heard of are owed too.
		r.Lag += max(int(status.Silence.Seconds()*float64(mirror.TickRate()))-1, 0)
	}
}
