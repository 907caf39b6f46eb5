package benchmarks

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

// A network is the server's transport in a benchmark. Inside the timed frame it
// does as little as it can: it hands over the replies that are due, and keeps
// what is sent. The clients answer between frames.
type network struct {
	wires   []wire
	peers   []peer
	players []int   // of the wires, unless those are the first players in order
	dialled int     // the wires that the server knows of
	replies []batch // a ring, by the frame in which they arrive
	delays  []int   // the round trips in frames, which the wires take in turn
	frame   int
	loss    float64
	rng     *rand.Rand
	hello   []byte // what a real client says first
}

// A wire is the server's link to one client.
type wire struct {
	sent     packets
	receiver netcore.Receiver
	whole    bool // its client reads payloads
	closed   bool
	small    [14]byte // room for the usual frame
}

// packets lie end to end, each after its length.
type packets []byte

func (p *packets) add(packet []byte) {
	*p = append(append(*p, byte(len(packet)), byte(len(packet)>>8)), packet...)
}

func (p *packets) next() []byte {
	end := 2 + int((*p)[0]) + int((*p)[1])<<8
	packet := (*p)[2:end]
	*p = (*p)[end:]
	return packet
}

// Send implements [netcore.Link]. A client that only acks needs no more of a
// payload than to know that there was one.
func (w *wire) Send(packet []byte) {
	if payload, _ := flow.Payload(packet); !w.whole && len(payload) > 0 && &payload[len(payload)-1] == &packet[len(packet)-1] {
		packet = packet[:len(packet)-len(payload)+1]
	}
	w.sent.add(packet)
}

// Close implements [netcore.Link].
func (w *wire) Close(netcore.Reason) { w.closed = true }

// A batch is the clients' packets that arrive in one frame.
type batch struct {
	packets packets
	from    []int32
}

func newNetwork(s scenario) *network {
	delays := []int{workload.AckDelay}
	if s.mixedRoundTrips {
		delays = []int{1, 2, 3, 1, 2, 4, 2, 3, 5, 6, 8}
	}
	return &network{
		wires: make([]wire, 0, s.size.Conns+s.latecomers), replies: make([]batch, slices.Max(delays)), delays: delays,
		loss: s.loss, rng: rand.New(rand.NewPCG(3, 4)),
	}
}

// Poll implements [netcore.Transport].
func (n *network) Poll(_ time.Time, h netcore.Handler) {
	for ; n.dialled < len(n.wires); n.dialled++ {
		w, player := &n.wires[n.dialled], n.dialled
		if n.players != nil {
			player = n.players[n.dialled]
		}
		w.receiver = h.Connect(w, netcore.Peer{Identity: strconv.Itoa(player)})
	}
	due := &n.replies[n.frame%len(n.replies)]
	rest := due.packets
	for _, from := range due.from {
		if packet, w := rest.next(), &n.wires[from]; !w.closed {
			w.receiver.Receive(packet)
		}
	}
	due.packets, due.from = due.packets[:0], due.from[:0]
}

// Flush implements [netcore.Transport].
func (n *network) Flush() {}

// Close implements [netcore.Transport].
func (n *network) Close() error { return nil }

// A peer is the far end of a wire.
type peer interface {
	// answer takes a frame's packets, and passes its replies to send.
	answer(now time.Time, received [][]byte, send func([]byte))
	// complete reports whether it has been told that it has its first view.
	complete() bool
}

// dial adds a client: a real one, or with nil one that only acks.
func (n *network) dial(client *replication.Client) {
	n.wires = append(n.wires, wire{whole: client != nil})
	w := &n.wires[len(n.wires)-1]
	w.sent = w.small[:0]
	if client != nil {
		n.peers = append(n.peers, &realPeer{client: client})
	} else {
		n.peers = append(n.peers, &ackingPeer{network: n})
	}
}

// exchange ends a frame: each client gets its packets, and replies.
func (n *network) exchange(now time.Time) {
	var (
		received [][]byte
		from     int
	)
	send := func(packet []byte) {
		if n.rng.Float64() >= n.loss {
			arrives := n.frame + n.delays[from%len(n.delays)]
			replies := &n.replies[arrives%len(n.replies)]
			replies.packets.add(packet)
			replies.from = append(replies.from, int32(from))
		}
	}
	for from = range n.dialled {
		w := &n.wires[from]
		received = received[:0]
		for rest := w.sent; len(rest) > 0; {
			if packet := rest.next(); n.rng.Float64() >= n.loss {
				received = append(received, packet)
			}
		}
		n.peers[from].answer(now, received, send)
		w.sent = w.sent[:0]
		if len(received) == 1 && len(received[0])+2 <= len(w.small) {
			w.sent = w.small[:0]
		}
	}
	n.frame++
}
