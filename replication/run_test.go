package replication_test

import (
	"context"
	"maps"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
)

// These tests run in a bubble, which fails if a goroutine outlives it.

func newServer(t *testing.T) (*replication.Server, *memory.Network) {
	server, err := replication.NewServer(game, replication.ServerConfig{Workers: 4})
	must(t, err)
	return server, memory.NewNetwork(1)
}

func dialClient(t *testing.T, network *memory.Network, conditions netcore.Conditions) (*replication.Client, *memory.Client) {
	client, err := replication.NewClient(game, replication.ClientConfig{})
	must(t, err)
	link, err := network.Dial(memory.DialConfig{Conditions: conditions})
	must(t, err)
	return client, link
}

func runFor(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

func TestRunTicksAtItsRateAndShutsDownAfterTheLastReliableCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, network := newServer(t)
		server.OnJoin(func(c *replication.Conn) { c.Possess(players.Spawn(server, Player{})) })
		client, link := dialClient(t, network, netcore.Conditions{Loss: 0.1, Latency: 40 * time.Millisecond})
		var (
			heard     []string
			clientErr error
			running   sync.WaitGroup
		)
		rings.Handle(client, func(_ replication.Replica[Chest], n Note) { heard = append(heard, n.Text) })
		running.Go(func() { clientErr = client.Run(t.Context(), nil, link) })

		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		start := time.Now()
		must(t, server.Run(ctx, func() {
			if server.Frame() == 1+2*second {
				wantBetween(t, "the time of frame 61", time.Since(start), 2*time.Second-time.Microsecond, 2*time.Second)
				must(t, rings.ToAll(chests.Spawn(server, Chest{Mesh: "farewell"}), Note{Text: "goodbye"}))
				stop()
			}
		}, network))
		running.Wait()

		want(t, "calls", heard, []string{"goodbye"})
		wantReason(t, clientErr, netcore.Shutdown)
		want(t, "replicas", client.Stats().Replicas, 0)
	})
}

func TestRunCatchesUpOnlyAFewFramesAfterAStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, network := newServer(t)
		framesAt := map[time.Time]int{}
		must(t, server.Run(runFor(t, 2*time.Second), func() {
			framesAt[time.Now()]++
			if server.Frame() == 10 {
				time.Sleep(600 * time.Millisecond)
			}
		}, network))

		want(t, "the most frames run at once", slices.Max(slices.Collect(maps.Values(framesAt))), 3)
	})
}

func TestClientRunLeavesWhenItsContextEndsAndCanRunAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, network := newServer(t)
		var (
			log     []string
			running sync.WaitGroup
		)
		server.OnLeave(func(_ *replication.Conn, why netcore.Reason) { log = append(log, why.Code.String()) })
		chats.Handle(server, func(_ *replication.Conn, n Note) { log = append(log, n.Text) })
		running.Go(func() {
			if err := server.Run(runFor(t, 5*time.Second), nil, network); err != nil {
				t.Error(err)
			}
		})

		client, link := dialClient(t, network, netcore.Conditions{})
		client.OnConnect(func() { must(t, chats.Send(client, Note{Text: "hello"})) })
		must(t, client.Run(runFor(t, time.Second), nil, link))
		_, link = dialClient(t, network, netcore.Conditions{})
		must(t, client.Run(runFor(t, time.Second), nil, link))
		running.Wait()

		want(t, "what the server saw", log, []string{"hello", netcore.Left.String(), "hello", netcore.Left.String()})
	})
}

func TestOtherGoroutinesHandOverWorkThroughDo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, network := newServer(t)
		client, link := dialClient(t, network, netcore.Conditions{})
		var running sync.WaitGroup
		replicas := 0
		for range 10 {
			running.Go(func() { server.Do(func() { bags.Spawn(server, Bag{}) }) })
		}
		running.Go(func() { _ = client.Run(t.Context(), nil, link) })
		running.Go(func() {
			time.Sleep(time.Second)
			client.Do(func() {
				replicas = client.Stats().Replicas
				server.Do(server.Close)
			})
		})

		must(t, server.Run(t.Context(), nil, network))
		running.Wait()

		want(t, "replicas", replicas, 10)
	})
}

func TestAClientWhoseContextEndsWithTheServersStopsWithNoError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, network := newServer(t)
		client, link := dialClient(t, network, netcore.Conditions{})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var wg sync.WaitGroup
		wg.Go(func() { must(t, server.Run(ctx, nil, network)) })
		// The client is in the middle of a frame while the server shuts down.
		client.OnComplete(func() { client.Do(func() { cancel(); wg.Wait() }) })
		must(t, client.Run(ctx, nil, link))
	})
}
