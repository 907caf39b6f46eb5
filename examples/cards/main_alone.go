//go:build !cluster

package main

import (
	"context"
	"sync"
)

// serve runs the game until ctx ends, on a server that holds its own players.
func serve(ctx context.Context, g *game) (addresses []string, wait func()) {
	var running sync.WaitGroup
	listener := listen()
	running.Go(func() { check(g.server.Run(ctx, nil, listener)) })
	return []string{listener.Addr().String()}, running.Wait
}
