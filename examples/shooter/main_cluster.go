//go:build cluster

package main

import (
	"context"
	"sync"

	"github.com/repgraph/repgraph/cluster"
	"github.com/repgraph/repgraph/cluster/embedded"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

// serve runs the game until ctx ends, behind two gateways. They share its process here, but only NATS joins them.
func serve(ctx context.Context, g *game) (addresses []string, wait func()) {
	var server, gateways sync.WaitGroup
	c, err := cluster.Connect(cluster.Config{Embedded: embedded.NATS{}})
	check(err)
	check(c.Serve(g.server))
	server.Go(func() { check(g.server.Run(ctx, g.tick)) })

	for range 2 {
		// The fog is the game's own code, so each gateway runs it, over its mirror of the world.
		mirror := &game{}
		gateway, err := c.NewGateway(cluster.GatewayConfig{
			Schema:   schema,
			Options:  []policy.Option{soldiers.Predicate("spotted", mirror.spotted)},
			OnMirror: func(s *replication.Server) { mirror.server = s },
		})
		check(err)
		listener := listen()
		gateways.Go(func() { check(gateway.Run(context.Background(), listener)) })
		check(gateway.WaitReady(ctx))
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses, func() {
		server.Wait()
		c.Close()
		gateways.Wait()
	}
}
