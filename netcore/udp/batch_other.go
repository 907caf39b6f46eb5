//go:build !linux

package udp

import (
	"net"
	"net/netip"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
)

// A batch holds a single datagram, where the system cannot send more in one call.
type batch struct {
	conn     *net.UDPConn
	tally    *gate.Tally
	datagram []byte
	to       netip.AddrPort
}

func newBatch(conn *net.UDPConn, _ int, tally *gate.Tally) *batch {
	return &batch{conn: conn, tally: tally, datagram: make([]byte, 0, maxDatagram)}
}

// buffer returns room for the next datagram. The batch must not be full.
func (b *batch) buffer() []byte { return b.datagram }

func (b *batch) add(datagram []byte, to *path) { b.datagram, b.to = datagram, to.route.peer }

func (b *batch) full() bool { return len(b.datagram) > 0 }

func (b *batch) flush() {
	if !b.full() {
		return
	}
	if _, err := b.conn.WriteToUDPAddrPort(b.datagram, b.to); err != nil {
		b.tally.Explain(netcore.CauseUnsent, b.to, err)
	}
	b.datagram = b.datagram[:0]
}
