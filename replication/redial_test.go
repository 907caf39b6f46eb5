package replication_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
)

// A redialling is a client that dials its world by itself.
type redialling struct {
	*client
	redialer *replication.Redialer
	link     *memory.Client
	failure  error // of each dial, if set
	dials    []time.Duration
}

func (w *world) redial(config replication.RedialConfig) *redialling {
	r := &redialling{client: w.newClient(replication.ClientConfig{})}
	r.viewer, config.Inline = &here, true
	start := w.now
	r.redialer = r.Redial(func(context.Context) (_ netcore.Transport, err error) {
		r.dials = append(r.dials, w.now.Sub(start).Round(time.Second/2))
		if r.failure != nil {
			return nil, r.failure
		}
		r.link, err = w.network.Dial(memory.DialConfig{Identity: r.name})
		return r.link, err
	}, config)
	return r
}

func (r *redialling) play(frames int) {
	for range frames {
		r.Receive(r.world.now, r.redialer)
		r.Send(r.world.now, r.redialer)
		r.world.step(1)
	}
}

func TestRedialerWaitsAsRetrySaysAndCountsFromTheLastConnection(t *testing.T) {
	w := newWorld(t, "")
	r := w.redial(replication.RedialConfig{Retry: func(_ netcore.Reason, failures int) (time.Duration, bool) {
		return time.Duration(failures) * time.Second, true
	}})

	r.failure = errors.New("no route")
	r.play(2 * second)
	r.failure = nil
	r.play(2 * second)
	r.link.Break()
	r.play(2 * second)

	want(t, "the times of the dials", r.dials, []time.Duration{0, time.Second, 3 * time.Second, 5 * time.Second})
	want(t, "it is connected", r.Connected(), true)
}

func TestRedialerResumesUpToTheEndOfTheGrace(t *testing.T) {
	w := newPatientWorld(t, replication.ServerConfig{})
	r := w.redial(replication.RedialConfig{})
	r.play(5)

	r.link.Break()
	r.failure = netcore.Reason{Code: netcore.TimedOut}
	r.play(grace - second/2)
	r.failure = nil
	r.play(second)

	w.wantHeard("server", "join", "away", "back")
}

func TestRedialerStopsForGoodAtAKickARefusalOrAClose(t *testing.T) {
	for code, end := range map[netcore.Code]func(*redialling){
		netcore.Kicked: func(r *redialling) { r.conn.Kick("") },
		netcore.Refused: func(r *redialling) { // admission has the last word, even on a resume
			r.link.Break()
			r.failure = netcore.Reason{Code: netcore.Refused}
		},
		netcore.Left: func(r *redialling) {
			r.link.Break()
			r.play(2)
			r.Close()
		},
	} {
		w := newPatientWorld(t, replication.ServerConfig{})
		r := w.redial(replication.RedialConfig{})
		r.play(5)
		end(r)
		r.play(second)
		dials := len(r.dials)
		r.play(grace)

		wantReason(t, r.redialer.Err(), code)
		wantReason(t, r.Err(), code)
		want(t, "dials", len(r.dials), dials)
		want(t, "it is connected", r.Connected(), false)
	}
}

func TestBackoffDoublesUpToEightSeconds(t *testing.T) {
	for failures, longest := range map[int]time.Duration{1: time.Second / 4, 3: time.Second, 2000: 8 * time.Second} {
		wait, again := replication.Backoff(netcore.Reason{Code: netcore.Shutdown}, failures)
		want(t, "it tries again", again, true)
		wantBetween(t, "the wait", wait, longest/2, longest)
	}
}

// runPatientServer runs one until the test's context ends, and returns its network.
func runPatientServer(t *testing.T) *memory.Network {
	server, err := replication.NewServer(game, replication.ServerConfig{Grace: time.Minute, Workers: 1})
	must(t, err)
	network := memory.NewNetwork(1)
	go func() { _ = server.Run(t.Context(), nil, network) }() // a memory network always closes
	t.Cleanup(synctest.Wait)
	return network
}

func TestRunGoesOnTickingThroughASlowDial(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := runPatientServer(t)
		client, err := replication.NewClient(game, replication.ClientConfig{})
		must(t, err)
		links := make(chan *memory.Client, 2)
		redialer := client.Redial(func(ctx context.Context) (netcore.Transport, error) {
			if len(links) == cap(links) {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			time.Sleep(time.Second)
			link, err := network.Dial(memory.DialConfig{})
			links <- link
			return link, err
		}, replication.RedialConfig{})
		cut := func() {
			for range len(links) {
				link := <-links
				link.Break()
				links <- link
			}
		}
		client.OnConnect(cut)
		client.OnBack(cut)
		ctx, cancel := context.WithTimeout(t.Context(), 4*time.Second)
		defer cancel()
		ticks, drops := 0, 0
		client.OnAway(func(error) { drops++ })

		must(t, client.Run(ctx, func() { ticks++ }, redialer))

		wantBetween(t, "ticks", ticks, 4*second-1, 4*second+1)
		want(t, "drops", drops, 2)
	})
}

func TestRunWithoutARedialerReturnsAtADropAndResumesWhenCalledAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := runPatientServer(t)
		client, err := replication.NewClient(game, replication.ClientConfig{})
		must(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		link, err := network.Dial(memory.DialConfig{})
		must(t, err)
		client.OnConnect(link.Break)
		client.OnBack(cancel)

		wantReason(t, client.Run(ctx, nil, link), netcore.Broken)
		link, err = network.Dial(memory.DialConfig{})
		must(t, err)
		must(t, client.Run(ctx, nil, link))
	})
}
