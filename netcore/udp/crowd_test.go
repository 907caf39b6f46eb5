package udp

import (
	"runtime"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/message"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
)

// A counter takes links, and counts their packets.
type counter struct {
	links    []netcore.Link
	received int
}

func (c *counter) Connect(link netcore.Link, _ netcore.Peer) netcore.Receiver {
	c.links = append(c.links, link)
	return c
}
func (c *counter) Receive([]byte)        { c.received++ }
func (c *counter) Closed(netcore.Reason) {}

// A crowd is many open sessions, whose clients share a few sockets that never read.
type crowd struct {
	counter
	listener *Listener
	sessions []*session
	clients  []crowdClient
}

type crowdClient struct {
	keys   *keys
	socket probe
}

func newCrowd(tb testing.TB, size int) *crowd {
	l, _ := listen(tb, Config{})
	c := &crowd{listener: l}
	var socket probe
	for id := range uint32(size) {
		if id%32 == 0 {
			socket = newProbe(tb, l)
		}
		up, down := [32]byte(GenerateKey().bytes()), [32]byte(GenerateKey().bytes())
		s := &session{socket: l.sockets[0], role: &acceptor{listener: l}, keys: tt.Must(newKeys(id, down, up)), path: path{route: socket.route()}}
		s.openLink(l.hub, "")
		l.sessions.add(s)
		c.sessions = append(c.sessions, s)
		c.clients = append(c.clients, crowdClient{tt.Must(newKeys(id, up, down)), socket})
	}
	l.Poll(time.Now(), c)
	tb.Cleanup(func() {
		for _, s := range c.sessions {
			s.mu.Lock()
			s.end() // nobody would acknowledge a close
			s.mu.Unlock()
		}
	})
	return c
}

func (s *session) sealedCount() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.keys.sent
}

// send gives each link a packet, and waits until all are sealed.
func (c *crowd) send(packet []byte) {
	before := c.sessions[0].sealedCount()
	for _, link := range c.links {
		link.Send(packet)
	}
	c.listener.Flush()
	for _, s := range c.sessions {
		for s.sealedCount() == before {
			runtime.Gosched()
		}
	}
}

// receive has each client send a packet, and polls until all have come.
func (c *crowd) receive(packet, buffer []byte) {
	want := c.received + len(c.clients)
	for _, client := range c.clients {
		client.socket.send(client.keys.seal(buffer, message.Data, packet))
	}
	for c.received < want {
		time.Sleep(time.Microsecond)
		c.listener.Poll(time.Time{}, c)
	}
}

func TestFrameOfTenThousandClientsFitsTheQueues(t *testing.T) {
	c := newCrowd(t, 10_000)
	c.send(make([]byte, netcore.MaxPacket))
	for i, s := range c.sessions {
		s.mu.Lock()
		if s.keys.sent != 1 {
			t.Errorf("client %d was sent %d packets", i, s.keys.sent)
		}
		s.mu.Unlock()
	}
	if unsent := c.listener.Rejections()[netcore.CauseUnsent]; unsent > 0 {
		t.Errorf("%d packets were dropped", unsent)
	}
}

func TestPacketsAllocateNothing(t *testing.T) {
	const clients = 128
	c, packet, buffer := newCrowd(t, clients), make([]byte, 200), make([]byte, maxDatagram)
	allocations := testing.AllocsPerRun(20, func() {
		c.send(packet)
		c.receive(packet[:32], buffer)
	})
	if allocations > 0 {
		t.Errorf("%v allocations for %d packets each way", allocations, clients)
	}
}
