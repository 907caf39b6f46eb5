package replicationtest

import (
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
)

// patience is how much of the game's time a harness waits for something.
const patience = time.Minute

// A Harness steps one server and its clients, in place of their Run methods.
type Harness struct {
	t       testing.TB
	server  *replication.Server
	tick    func()
	network *memory.Network
	players []player
	now     time.Time
	faults  []error
}

type player struct {
	client *replication.Client
	tick   func()
	link   *memory.Client
}

// New returns a harness for a server. In each frame it calls tick, if that is not
// nil, as [replication.Server.Run] would. When the test ends, it closes the
// server, and fails the test for each fault that [Harness.Faults] has not taken.
// It compares every object in every frame, so a write without Edit is such a fault.
func New(t testing.TB, server *replication.Server, tick func()) *Harness {
	h := &Harness{t: t, server: server, tick: tick, network: memory.NewNetwork(1), now: time.Unix(0, 0)}
	server.OnFault(func(err error) { h.faults = append(h.faults, err) })
	t.Cleanup(func() {
		server.Close()
		for _, err := range h.faults {
			t.Errorf("the server reported a fault: %v", err)
		}
	})
	return h
}

// Join connects a client, and steps until it has its first view or is turned away.
// In each frame that it is connected, the harness calls tick, if that is not nil.
// The link returned can change its conditions. To leave, close the client; it may
// then join again.
func (h *Harness) Join(client *replication.Client, tick func(), config memory.DialConfig) *memory.Client {
	h.t.Helper()
	link, err := h.network.Dial(config)
	if err != nil {
		h.t.Fatalf("the client cannot dial: %v", err)
	}
	client.Close()
	h.players = slices.DeleteFunc(h.players, func(p player) bool { return p.client == client })
	h.players = append(h.players, player{client, tick, link})
	h.Step()
	h.Until("the client has its first view", func() bool { return client.Complete() || client.Err() != nil })
	return link
}

// Step runs one frame: the server's, and then each client's.
func (h *Harness) Step() {
	h.now = h.now.Add(time.Second / time.Duration(h.server.TickRate()))
	h.server.Receive(h.now, h.network)
	if h.tick != nil {
		h.tick()
	}
	h.server.FindUnmarkedWrites()
	h.server.Send(h.now, h.network)
	for _, p := range h.players {
		p.client.Receive(h.now, p.link)
		if p.tick != nil && p.client.Connected() {
			p.tick()
		}
		p.client.Send(h.now, p.link)
	}
}

// Run steps until d has passed on the fake clock.
func (h *Harness) Run(d time.Duration) {
	for end := h.now.Add(d); h.now.Before(end); {
		h.Step()
	}
}

// Until steps until done returns true. After a minute on the fake clock it fails
// the test, saying what it waited for.
func (h *Harness) Until(what string, done func() bool) {
	h.t.Helper()
	for end := h.now.Add(patience); !done(); h.Step() {
		if h.now.After(end) {
			h.t.Fatalf("waited %v of the game's time in vain until %s", patience, what)
		}
	}
}

// Faults takes those that the server has reported since the last call, for a
// test that expects some.
func (h *Harness) Faults() []error {
	faults := h.faults
	h.faults = nil
	return faults
}
