package main

import (
	"context"
	"sync"
	"time"

	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/replication"
)

// A witness is a real client among the bots, which shows that the game's packets make sense.
type witness struct {
	world world
	link  *udp.Client

	mu      sync.Mutex
	client  *replication.Client
	counted uint64 // packets
}

func dialWitness(ctx context.Context, address string) (*witness, error) {
	w := newWorld()
	client, err := replication.NewClient(w.schema, replication.ClientConfig{})
	if err != nil {
		return nil, err
	}
	link, err := udp.Dial(ctx, address, udp.DialConfig{})
	return &witness{world: w, link: link, client: client}, err
}

func (w *witness) run(ctx context.Context, first time.Time) {
	defer w.link.Close()
	for next := first; ctx.Err() == nil; next = next.Add(frameTime) {
		time.Sleep(time.Until(next))
		w.mu.Lock()
		w.world.play(w.client, w.link, time.Now())
		w.mu.Unlock()
	}
}

func (w *witness) tally(t *botTally) {
	w.mu.Lock()
	defer w.mu.Unlock()
	hasPawn := false
	for replica := range w.world.runners.Replicas(w.client) {
		hasPawn = hasPawn || replica.Owned()
	}
	received := w.client.Stats().PacketsReceived
	t.add(int(received-w.counted), hasPawn)
	w.counted = received
}
