package udp

import (
	"runtime"
	"testing"

	"github.com/repgraph/repgraph/netcore"
)

func TestFrameOfTenThousandClientsFitsTheQueues(t *testing.T) {
	c := newCrowd(t, 4, 10_000)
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
	c, packet, buffer := newCrowd(t, 4, clients), make([]byte, 200), make([]byte, maxDatagram)
	allocations := testing.AllocsPerRun(20, func() {
		c.send(packet)
		c.receive(packet[:32], buffer)
	})
	if allocations > 0 {
		t.Errorf("%v allocations for %d packets each way", allocations, clients)
	}
}

func perPacket(b *testing.B, packets int) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*packets), "ns/packet")
}

// BenchmarkSend times 200-byte packets from Link.Send through the system call.
func BenchmarkSend(b *testing.B) {
	c, packet := newCrowd(b, runtime.GOMAXPROCS(0), 1000), make([]byte, 200)
	c.send(packet)
	for b.Loop() {
		c.send(packet)
	}
	perPacket(b, len(c.links))
}

// BenchmarkReceive times 32-byte packets to their Receiver, including the clients' sealing and sending.
func BenchmarkReceive(b *testing.B) {
	c, packet, buffer := newCrowd(b, runtime.GOMAXPROCS(0), 128), make([]byte, 32), make([]byte, maxDatagram)
	for b.Loop() {
		c.receive(packet, buffer)
	}
	perPacket(b, len(c.links))
}
