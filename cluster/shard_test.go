package cluster

import (
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/cluster/embedded"
	"github.com/repgraph/repgraph/internal/cellmap"
	"github.com/repgraph/repgraph/internal/feed"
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
	server := must(replication.NewServer(schema, replication.ServerConfig{Workers: 1, Logger: zerolog.Nop()}))
	server.OnFault(func(err error) { t.Error(err) })
	ctx, cancel := context.WithCancel(t.Context())
	s, ended := new(sharer), make(chan error)
	must(connect(t, Config{URL: url}).Share(ctx, server, ShareConfig{Bounds: plain, Lease: time.Minute, Populate: func() {
		units.Spawn(server, unit{Pos: spatial.Vec3{X: 100}, Orders: 1})
		units.Spawn(server, unit{Pos: spatial.Vec3{X: 1900}, Orders: 10})
	}}))
	go func() {
		ended <- server.Run(ctx, func() {
			var sum int32
			for u := range units.All(server) {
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

func TestTheStatusTellsAFencedServerFromASilentOne(t *testing.T) {
	latest := &checkedMap{
		Format: cellmap.Format, Grid: cellmap.Grid{Side: 1, Columns: 1, Rows: 1}, Owners: []int{0}, Epochs: []uint32{2},
		Clock: cellmap.Clock{TickRate: 30}, Members: []cellmap.Member{{ID: 1, Name: "a"}, {ID: 3, Name: "c", Number: 2}},
	}
	answers := newRoll()
	answer := func(id feed.ID, name string, cells cellReport) {
		answers.take(must(json.Marshal(report{Process: Process{ID: id.String(), Name: name, Role: RoleServer, State: Ready}, cellReport: cells})))
	}
	answer(2, "b", cellReport{MapRevision: 4, CellActors: map[int]int{0: 7}})
	answer(1, "a", cellReport{MapRevision: 5, CellActors: map[int]int{0: 6, -1: 1, 1: 1}, Map: latest})
	latest.Owners = nil
	answer(4, "damaged", cellReport{MapRevision: 6, Map: latest})

	status, states := answers.status("w"), ""
	for _, p := range status.Processes {
		states += p.Name + " " + string(p.State) + "; "
	}
	if states != "a ready; b fenced; c silent; " || status.Malformed != 1 || status.Map.Cells[0] != (Cell{feed.ID(1).String(), 2, 6}) {
		t.Errorf("got %s and %+v", states, status.Map)
	}
}

func TestShareNamesABadSetting(t *testing.T) {
	c := connect(t, Config{})
	for want, config := range map[string]ShareConfig{"give its bounds": {}, "Lease is": {Bounds: plain, Lease: 5}, "GhostRange": {Bounds: plain, GhostRange: -1}} {
		_, err := c.Share(t.Context(), must(replication.NewServer(schema, replication.ServerConfig{})), config)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v", config, err)
		}
	}
}
