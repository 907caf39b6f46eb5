package cluster_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/repgraph/repgraph/cluster"
	"github.com/repgraph/repgraph/cluster/embedded"
	"github.com/repgraph/repgraph/cluster/metrics"
	"github.com/repgraph/repgraph/inspect"
	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

type Knight struct {
	Pos    spatial.Vec3 `rep:"position"`
	Hidden bool
	Health int32
}

var (
	schema  = replication.NewSchema("castle")
	knights = replication.NewClass[Knight](schema, "Knight")
)

func newGame() (server *replication.Server, tick func()) {
	server, err := replication.NewServer(schema, replication.ServerConfig{})
	check(err)
	server.OnJoin(func(c *replication.Conn) { c.Possess(knights.Spawn(server, Knight{Pos: spatial.Vec3{X: 7}})) })
	return server, func() {}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A whole cluster in one process: NATS, a game server, a gateway, a matchmaker and a player.
func Example() {
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	c, err := cluster.Connect(cluster.Config{Embedded: embedded.NATS{}})
	check(err)
	defer c.Close()

	server, tick := newGame()
	check(c.Serve(server))
	running.Go(func() { check(server.Run(ctx, tick)) })

	listener, err := udp.Listen("127.0.0.1:0", udp.Config{})
	check(err)
	gateway, err := c.NewGateway(cluster.GatewayConfig{Advertise: func() []cluster.Address {
		return []cluster.Address{{Transport: "udp", Address: listener.Addr().String()}}
	}})
	check(err)
	running.Go(func() { check(gateway.Run(ctx, listener)) })
	check(gateway.WaitReady(ctx))

	best, err := c.BestGateway(ctx, spatial.Vec3{X: 7}, "udp")
	check(err)
	link, err := udp.Dial(ctx, best.Addresses[0].Address, udp.DialConfig{})
	check(err)
	client, err := replication.NewClient(schema, replication.ClientConfig{})
	check(err)
	playing, leave := context.WithCancel(ctx)
	knights.OnEnter(client, func(k replication.Replica[Knight]) {
		fmt.Println("a knight at", k.Get().Pos.X)
		leave()
	})
	check(client.Run(playing, nil, link))
	stop()
	running.Wait()
	// Output: a knight at 7
}

// The main function of a game server.
func ExampleCluster_Serve() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server, tick := newGame()

	c, err := cluster.Connect(cluster.Config{URL: os.Getenv("REPGRAPH_NATS"), Embedded: embedded.NATS{Address: "127.0.0.1:4222"}})
	check(err)
	defer c.Close()
	check(c.Serve(server))
	check(server.Run(ctx, tick))
}

// The main function of a gateway for a game whose policy has a predicate of its own.
func ExampleCluster_NewGateway() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	c, err := cluster.Connect(cluster.Config{URL: os.Getenv("REPGRAPH_NATS")})
	check(err)
	defer c.Close()
	listener, err := udp.Listen("127.0.0.1:7777", udp.Config{})
	check(err)

	inSight := func(_ *replication.Conn, k replication.Actor[Knight]) bool { return !k.Get().Hidden }
	gateway, err := c.NewGateway(cluster.GatewayConfig{
		Schema:  schema,
		Options: []policy.Option{knights.Predicate("in_sight", inSight)},
		Advertise: func() []cluster.Address {
			return []cluster.Address{{Transport: "udp", Address: "127.0.0.1:7777", Key: listener.PublicKey().String()}}
		},
	})
	check(err)
	check(gateway.Run(ctx, listener))
}

// A matchmaker, on a NATS whose certificate is from a private authority.
func ExampleCluster_BestGateway() {
	ctx, spawnPoint := context.Background(), spatial.Vec3{X: 7}
	authority, err := os.ReadFile("nats.pem")
	check(err)

	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	c, err := cluster.Connect(cluster.Config{URL: os.Getenv("REPGRAPH_NATS"), TLS: &tls.Config{RootCAs: roots}})
	check(err)
	defer c.Close()

	best, err := c.BestGateway(ctx, spawnPoint, "udp")
	check(err)
	fmt.Println("dial", best.Addresses[0].Address, "and pin", best.Addresses[0].Key)
}

// Health and metrics for a game server or a gateway of one's own.
func ExampleCluster_Ready() {
	c, err := cluster.Connect(cluster.Config{Embedded: embedded.NATS{}})
	check(err)
	defer c.Close()

	registry := prometheus.NewRegistry()
	registry.MustRegister(metrics.NewCollector(c))
	handler, err := inspect.New(inspect.Config{Registry: registry, Ready: c.Ready})
	check(err)

	listener, err := handler.Listen("127.0.0.1:7070")
	check(err)
	check(handler.Serve(context.Background(), listener))
}
