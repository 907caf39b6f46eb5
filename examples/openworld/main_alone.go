//go:build !cluster

package main

import (
	"context"
	"sync"
)

const servers = 1

// serve runs the game until ctx ends, on a server that holds its own players.
func serve(ctx context.Context, games []*game) (addresses []string, wait func()) {
	var running sync.WaitGroup
	g, listener := games[0], listen()
	g.populate()
	running.Go(func() { check(g.server.Run(ctx, g.tick, listener)) })
	return []string{listener.Addr().String()}, running.Wait
}
