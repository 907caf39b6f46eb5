package udp

import (
	"net"

	"golang.org/x/net/ipv4"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
)

// A batch gathers datagrams for one sendmmsg call.
type batch struct {
	conn     *ipv4.PacketConn // its WriteBatch serves IPv6 sockets too
	tally    *gate.Tally
	messages []ipv4.Message
	used     int
}

func newBatch(conn *net.UDPConn, size int, tally *gate.Tally) *batch {
	b := &batch{conn: ipv4.NewPacketConn(conn), tally: tally, messages: make([]ipv4.Message, size)}
	for i := range b.messages {
		b.messages[i].Buffers = [][]byte{make([]byte, maxDatagram)}
	}
	return b
}

// buffer returns room for the next datagram. The batch must not be full.
func (b *batch) buffer() []byte { return b.messages[b.used].Buffers[0] }

func (b *batch) add(datagram []byte, to *path) {
	m := &b.messages[b.used]
	m.Buffers[0], m.Addr, m.OOB = datagram, to.target, to.control
	b.used++
}

func (b *batch) full() bool { return b.used == len(b.messages) }

func (b *batch) flush() {
	for rest := b.messages[:b.used]; len(rest) > 0; {
		sent, err := b.conn.WriteBatch(rest, 0)
		if sent < 1 { // the first failed, which must not hold back other clients' datagrams
			b.tally.Explain(netcore.CauseUnsent, gate.AddrPort(rest[0].Addr), err)
			sent = 1
		}
		rest = rest[sent:]
	}
	b.used = 0
}
