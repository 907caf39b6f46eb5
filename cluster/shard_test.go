package cluster

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/cluster/embedded"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

var plain = spatial.Box{Max: spatial.Vec3{X: 2000, Y: 1000}}

// A sharer is a game server that runs by itself, and adds up the orders of its units.
type sharer struct {
	orders atomic.Int32
	stop   func()
}

func share(t *testing.T, url string) *sharer {
	t.Helper()
	server := must(replication.NewServer(Schema, replication.ServerConfig{Workers: 1, Logger: zerolog.Nop()}))
	server.OnFault(func(err error) { t.Error(err) })
	ctx, cancel := context.WithCancel(t.Context())
	s, ended := new(sharer), make(chan error)
	must(connect(t, Config{URL: url}).Share(ctx, server, ShareConfig{Bounds: plain, Lease: time.Minute, Populate: func() {
		Units.Spawn(server, unit{Pos: spatial.Vec3{X: 100}, Orders: 1})
		Units.Spawn(server, unit{Pos: spatial.Vec3{X: 1900}, Orders: 10})
	}}))
	go func() {
		ended <- server.Run(ctx, func() {
			var sum int32
			for u := range Units.All(server) {
				sum += u.Get().Orders
			}
			s.orders.Store(sum)
		})
	}()
	s.stop = func() {
		cancel()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	}
	return s
}

func TestServersShareAWorldThatOutlivesThemAll(t *testing.T) {
	t.Parallel()
	url, _ := startNATS(t, embedded.NATS{})
	first, second := share(t, url), share(t, url)
	eventually(t, "each has one unit", func() bool { return first.orders.Load()*second.orders.Load() == 10 })
	asker := connect(t, Config{URL: url})
	eventually(t, "the status has each unit in a cell of another server", func() bool {
		status := must(asker.Status(t.Context()))
		if status.Map == nil || len(status.Processes) != 2 {
			return false
		}
		west, east := status.Map.Cells[0], status.Map.Cells[15]
		a, b := status.Processes[0].Share, status.Processes[1].Share
		return west.Actors == 1 && east.Actors == 1 && west.Owner != east.Owner && east.Epoch > 0 &&
			a != nil && b != nil && a.Cells+b.Cells == 16*8 && a.HandedOver == b.Received && a.Received+b.Received > 0
	})
	first.stop()
	eventually(t, "the second has both", func() bool { return second.orders.Load() == 11 })
	second.stop()
	third := share(t, url)
	eventually(t, "a later one has both", func() bool { return third.orders.Load() == 11 })
	third.stop()
}

func TestShareNamesABadSetting(t *testing.T) {
	c := connect(t, Config{})
	for want, config := range map[string]ShareConfig{"give its bounds": {}, "Lease is": {Bounds: plain, Lease: 5}, "GhostRange": {Bounds: plain, GhostRange: -1}} {
		_, err := c.Share(t.Context(), must(replication.NewServer(Schema, replication.ServerConfig{})), config)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v", config, err)
		}
	}
}
