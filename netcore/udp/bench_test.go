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

// A crowd is many open sessions whose clients share one socket that never reads.
type crowd struct {
	counter
	listener *Listener
	socket   probe
	sessions []*session
	clients  []*keys
}

func newCrowd(tb testing.TB, size int) *crowd {
	l, _ := listen(tb, Config{})
	c := &crowd{listener: l, socket: newProbe(tb, l)}
	for id := range uint32(size) {
		up, down := [32]byte(GenerateKey().bytes()), [32]byte(GenerateKey().bytes())
		s := &session{socket: l.socket, role: &acceptor{listener: l}, keys: tt.Must(newKeys(id, down, up)), path: pathAlong(c.socket.route())}
		s.openLink(l.hub, "")
		l.mu.Lock()
		l.sessions[id] = s
		l.mu.Unlock()
		c.sessions, c.clients = append(c.sessions, s), append(c.clients, tt.Must(newKeys(id, up, down)))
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

// send gives each link a packet, and waits until the sender has sealed the last.
func (c *crowd) send(packet []byte) {
	last := c.sessions[len(c.sessions)-1]
	sealed := func() uint64 {
		last.mu.Lock()
		defer last.mu.Unlock()
		return last.keys.sent
	}
	before := sealed()
	for _, link := range c.links {
		link.Send(packet)
	}
	for c.listener.Flush(); sealed() == before; {
		runtime.Gosched()
	}
}

// receive has each client send a packet, and polls until all have come.
func (c *crowd) receive(packet, buffer []byte) {
	want := c.received + len(c.clients)
	for _, client := range c.clients {
		c.socket.send(client.seal(buffer, message.Data, packet))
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
	// Under the race detector, a pool behind each batch drops items at random.
	if allocations > clients/16 {
		t.Errorf("%v allocations for %d packets each way", allocations, clients)
	}
}

func perPacket(b *testing.B, packets int) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*packets), "ns/packet")
}

// BenchmarkSend times 200-byte packets from Link.Send through the system call.
func BenchmarkSend(b *testing.B) {
	c, packet := newCrowd(b, 1000), make([]byte, 200)
	c.send(packet)
	for b.Loop() {
		c.send(packet)
	}
	perPacket(b, len(c.links))
}

// BenchmarkReceive times 32-byte packets to their Receiver, including the clients' sealing and sending.
func BenchmarkReceive(b *testing.B) {
	c, packet, buffer := newCrowd(b, 128), make([]byte, 32), make([]byte, maxDatagram)
	for b.Loop() {
		c.receive(packet, buffer)
	}
	perPacket(b, len(c.links))
}
