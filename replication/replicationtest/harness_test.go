package replicationtest_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/replication/replicationtest"
)

type counter struct{ Frames int }

var (
	schema   = replication.NewSchema("counting")
	counters = replication.NewClass[counter](schema, "Counter")
)

func newPair(t *testing.T) (*replication.Server, *replication.Client) {
	server, serverErr := replication.NewServer(schema, replication.ServerConfig{})
	client, clientErr := replication.NewClient(schema, replication.ClientConfig{})
	if err := errors.Join(serverErr, clientErr); err != nil {
		t.Fatal(err)
	}
	return server, client
}

func TestBothSidesTickAtTheServersRate(t *testing.T) {
	server, client := newPair(t)
	var serverTicks, clientTicks int
	h := replicationtest.New(t, server, func() { serverTicks++ })
	h.Join(client, func() { clientTicks++ }, memory.DialConfig{})

	serverTicks, clientTicks = 0, 0
	h.Run(9990 * time.Millisecond)
	if serverTicks != 300 || clientTicks != 300 {
		t.Errorf("the server ticked %d times and the client %d, want 300", serverTicks, clientTicks)
	}
}

func TestEachJoinWaitsForTheFirstViewOverABadLink(t *testing.T) {
	server, client := newPair(t)
	counters.Spawn(server, counter{Frames: 1})
	h := replicationtest.New(t, server, nil)
	for range 3 {
		h.Join(client, nil, memory.DialConfig{Conditions: netcore.Conditions{Loss: 0.3, Latency: time.Second / 5}})
		if stats := client.Stats(); !client.Connected() || stats.Replicas != 1 {
			t.Fatalf("after joining, the client has %d replicas and the error %v", stats.Replicas, client.Err())
		}
	}
}

func TestJoinReturnsWhenTheClientIsTurnedAway(t *testing.T) {
	server, client := newPair(t)
	server.OnJoin(func(c *replication.Conn) { c.Kick("not today") })
	replicationtest.New(t, server, nil).Join(client, nil, memory.DialConfig{})
	if want := (netcore.Reason{Code: netcore.Kicked, Text: "not today"}); !errors.Is(client.Err(), want) {
		t.Errorf("got %v, want %v", client.Err(), want)
	}
}

// A witness stands in for a test that is meant to fail.
type witness struct {
	testing.TB
	cleanup  func()
	failures string
}

func (w *witness) Cleanup(f func())          { w.cleanup = f }
func (w *witness) Errorf(f string, a ...any) { w.failures += fmt.Sprintf(f, a...) }
func (w *witness) Fatalf(f string, a ...any) { w.Errorf(f, a...); runtime.Goexit() }

func TestOnlyFaultsThatWereNotTakenFailTheTest(t *testing.T) {
	server, _ := newPair(t)
	w := &witness{TB: t}
	h := replicationtest.New(w, server, nil)
	server.Report(errors.New("expected"))
	if got := h.Faults(); len(got) != 1 {
		t.Errorf("took %v, want one fault", got)
	}
	server.Report(errors.New("a surprise"))
	if w.cleanup(); w.failures != "the server reported a fault: a surprise" {
		t.Errorf("the test failed with %q", w.failures)
	}
}

func TestUntilGivesUpAndSaysOnWhat(t *testing.T) {
	server, _ := newPair(t)
	w := &witness{TB: t}
	h := replicationtest.New(w, server, nil)
	var wg sync.WaitGroup
	wg.Go(func() { h.Until("pigs fly", func() bool { return false }) })
	wg.Wait()
	if w.cleanup(); !strings.Contains(w.failures, "pigs fly") {
		t.Errorf("the test failed with %q", w.failures)
	}
}
