package cluster

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

func TestPlayersOfTwoGatewaysSeeEachOther(t *testing.T) {
	t.Parallel()
	w := newWorld(t, Config{})
	p, q := w.join(0, w.addGateway(w.cluster)), w.join(1, w.addGateway(w.cluster))
	w.roundTrip(p, q)
	w.until("each sees both", func() bool { return p.Stats().Replicas == 2 && q.Stats().Replicas == 2 })
}

func TestWorldsOnOneNATSDoNotSeeEachOther(t *testing.T) {
	t.Parallel()
	a := newWorld(t, Config{World: "a"})
	b := connect(t, Config{URL: a.cluster.URL(), World: "a-b"})
	stranger := startGateway(t, b)
	a.roundTrip(a.join(0, a.addGateway(a.cluster)))

	a.until("the other world's gateway has run", func() bool { return stranger.Status().State != Starting })
	if got := stranger.Status(); got.State != Waiting || got.Traffic.MessagesReceived != 0 {
		t.Errorf("the other world's gateway is %+v", got)
	}
	if mine, theirs := a.status(), must(b.Status(t.Context())); len(mine.Processes) != 2 || len(theirs.Processes) != 1 {
		t.Errorf("the worlds have %+v and %+v", mine, theirs)
	}
}

func TestAStuckGatewayHoldsNobodyElseUpAndThenCatchesUp(t *testing.T) {
	t.Parallel()
	w := newWorld(t, Config{})
	slow, quick := w.addGateway(w.cluster), w.addGateway(w.cluster)
	p, q := w.join(0, slow), w.join(1, quick)

	stuck, release := context.WithCancel(t.Context())
	defer release()
	(<-slow.mirror).Do(func() { <-stuck.Done() })
	w.until("the gateway is known to be stuck", func() bool {
		w.roundTrip(q)
		return slow.Status().State == Stalled
	})
	w.during(func() {
		if best := must(w.cluster.BestGateway(t.Context(), spatial.Vec3{})); best.ID != quick.Status().ID {
			t.Errorf("a player is sent to %+v", best)
		}
	})

	release()
	w.roundTrip(p)
	if w.joins != 2 {
		t.Errorf("there were %d joins", w.joins)
	}
}

func TestADrainedGatewaysPlayerKeepsItsPawnAndLosesNoOrder(t *testing.T) {
	t.Parallel()
	w := newWorld(t, Config{})
	first, second := w.addGateway(w.cluster), w.addGateway(w.cluster)
	p := w.join(0, first, second)

	first.Drain()
	w.until("the gateway has stopped", func() bool {
		w.order(p)
		return len(first.ended) > 0
	})
	w.roundTrip(p)
	if err := <-first.ended; err != nil || w.joins != 1 {
		t.Errorf("it stopped with %v, and the player joined %d times", err, w.joins)
	}
}

func TestAMalformedMessageIsRefusedAndCounted(t *testing.T) {
	t.Parallel()
	w := newWorld(t, Config{})
	g := w.addGateway(w.cluster)
	p := w.join(0, g)
	if err := w.cluster.conn.Publish(w.cluster.prefix+"feed.0", []byte("nonsense")); err != nil {
		t.Fatal(err)
	}
	w.until("it is counted", func() bool { return g.Status().Traffic.Malformed == 1 })
	w.roundTrip(p)
}

func TestAGatewayThatLacksTheGamesPredicateStopsAndSaysSo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, Config{})
	g := w.addGateway(w.cluster)
	always := units.Predicate("always", func(*replication.Conn, replication.Actor[unit]) bool { return true })
	rules := "{tick_rate: 60, nodes: {fog: {type: filter, predicate: always}}, classes: {Unit: {route: fog}}}"
	if err := w.server.SetPolicy(must(policy.Parse("fog.yaml", []byte(rules), always))); err != nil {
		t.Fatal(err)
	}
	w.until("the gateway stops", func() bool { return len(g.ended) > 0 })
	if err := <-g.ended; err == nil || !strings.Contains(err.Error(), "own nodes or predicates") {
		t.Errorf("got %v", err)
	}
}

func TestAGatewayRunsOnceAndEndsWithItsContextOrItsCluster(t *testing.T) {
	t.Parallel()
	c := connect(t, Config{})
	ended, end := context.WithCancel(t.Context())
	end()
	idle := must(c.NewGateway(GatewayConfig{}))
	if first, second := idle.Run(ended), idle.Run(ended); first != nil || second == nil || len(c.Local()) != 0 {
		t.Errorf("got %v and %v, and %v is left", first, second, c.Local())
	}

	g := startGateway(t, c)
	soon, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if err := g.WaitReady(soon); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with no game server, got %v", err)
	}
	c.Close()
	_, statusErr := c.Status(t.Context())
	_, bestErr := c.BestGateway(t.Context(), spatial.Vec3{})
	_, newErr := c.NewGateway(GatewayConfig{})
	for i, err := range []error{statusErr, bestErr, newErr, g.WaitReady(t.Context())} {
		if !errors.Is(err, ErrClosed) {
			t.Errorf("call %d after Close gave %v", i, err)
		}
	}
	if err := <-g.ended; err != nil {
		t.Error(err)
	}
}
