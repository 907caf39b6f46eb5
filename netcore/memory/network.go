package memory

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/repgraph/repgraph/netcore"
)

// A Network joins one server to its clients. It is the server's [netcore.Transport].
type Network struct {
	seed    uint64
	ends    []*end // announced to the server, in the order of their dials
	scratch []byte

	mu      sync.Mutex
	dialled []*end // not yet announced
	dials   uint64
	closed  bool
}

// NewNetwork returns a network whose faults all follow from the seed.
func NewNetwork(seed uint64) *Network { return &Network{seed: seed} }

// DialConfig describes a client. The zero value is a nameless one on a perfect link.
type DialConfig struct {
	_ [0]func()

	// Identity is what the server sees in [netcore.Peer].
	Identity string
	// Conditions are the link's, until [Client.SetConditions] changes them.
	Conditions netcore.Conditions
	// Tap, if set, sees each packet of this link as it is sent, before any
	// fault. It runs on the sender's goroutine, so the taps of different links
	// may run at once. The packet is valid only during the call.
	Tap func(direction Direction, packet []byte)
}

// A Direction says which way a packet travels.
type Direction uint8

// The two directions of a link.
const (
	ToServer Direction = iota
	ToClient
)

// Dial makes a link, which each side learns of in its next Poll. Any goroutine
// may call it. It fails if the conditions are invalid or the network is closed.
func (n *Network) Dial(config DialConfig) (*Client, error) {
	if err := config.Conditions.Validate(); err != nil {
		return nil, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed {
		return nil, netcore.Reason{Code: netcore.Shutdown, Text: "the network is closed"}
	}
	n.dials++
	up := newPipe(n.seed, n.dials, ToServer, config)
	down := newPipe(n.seed, n.dials, ToClient, config)
	client := netcore.Peer{Address: fmt.Sprintf("memory:%d", n.dials), Identity: config.Identity}
	n.dialled = append(n.dialled, &end{in: up, out: down, peer: client})
	return &Client{end: end{in: down, out: up, peer: netcore.Peer{Address: "memory:0"}}}, nil
}

// Poll implements [netcore.Transport].
func (n *Network) Poll(now time.Time, h netcore.Handler) {
	n.collect()
	for _, e := range n.ends {
		n.scratch = e.poll(now, h, n.scratch)
	}
	n.ends = slices.DeleteFunc(n.ends, func(e *end) bool { return e.closed })
}

// Flush implements [netcore.Transport]. Packets leave as they are sent, so it does nothing.
func (n *Network) Flush() {}

// Close ends every link with [netcore.Shutdown], and refuses later dials.
func (n *Network) Close() error {
	n.mu.Lock()
	n.closed = true
	n.mu.Unlock()
	n.collect()
	for _, e := range n.ends {
		e.Close(netcore.Reason{Code: netcore.Shutdown})
	}
	return nil
}

func (n *Network) collect() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.ends, n.dialled = append(n.ends, n.dialled...), nil
}
