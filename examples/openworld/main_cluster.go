//go:build cluster

package main

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/repgraph/repgraph/cluster"
	"github.com/repgraph/repgraph/cluster/embedded"
	"github.com/repgraph/repgraph/spatial"
)

const servers = 2

// ground has two cells: the meadow's, and from where x is 50 the cave's.
var ground = spatial.Box{Min: spatial.Vec3{X: -50, Y: -50}, Max: spatial.Vec3{X: 150, Y: 50}}

// serve runs the games until ctx ends, behind two gateways. They all share a process here, but only NATS joins them.
func serve(ctx context.Context, games []*game) (addresses []string, wait func()) {
	var running, gateways sync.WaitGroup
	c, err := cluster.Connect(cluster.Config{Embedded: embedded.NATS{}})
	check(err)
	for _, g := range games {
		_, err := c.Share(ctx, g.server, cluster.ShareConfig{Bounds: ground, CellSize: 100, Populate: g.populate})
		check(err)
		running.Go(func() { check(g.server.Run(ctx, g.tick)) })
	}
	// Players need not wait for each server to have its part, but these are to meet a border.
	for slices.ContainsFunc(c.Local(), func(p cluster.Process) bool { return p.Actors == 0 }) && ctx.Err() == nil {
		time.Sleep(50 * time.Millisecond)
	}

	for range 2 {
		gateway, err := c.NewGateway(cluster.GatewayConfig{})
		check(err)
		listener := listen()
		gateways.Go(func() { check(gateway.Run(context.Background(), listener)) })
		check(gateway.WaitReady(ctx))
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses, func() {
		running.Wait()
		c.Close()
		gateways.Wait()
	}
}
