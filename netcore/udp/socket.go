package udp

import (
	"errors"
	"net"
	"net/netip"
	"sync"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
)

// A socket is a UDP socket with one goroutine that reads and one that sends.
type socket struct {
	conn    *net.UDPConn
	tally   *gate.Tally
	sender  *sender
	stop    chan struct{}
	running sync.WaitGroup
}

// newSocket takes over conn. The system may grant smaller buffers than asked for.
func newSocket(conn *net.UDPConn, bufferSize, batchSize int, tally *gate.Tally) *socket {
	for size := bufferSize; size >= 1<<18; size /= 2 { // some systems refuse where Linux caps
		if conn.SetReadBuffer(size) == nil && conn.SetWriteBuffer(size) == nil {
			break
		}
	}
	return &socket{conn: conn, tally: tally, sender: newSender(newBatch(conn, batchSize, tally)), stop: make(chan struct{})}
}

// start passes each datagram to receive, which returns why it was rejected, if it was.
func (s *socket) start(receive func(datagram []byte, from netip.AddrPort) netcore.Cause) {
	s.running.Go(func() { s.sender.run(s.stop) })
	s.running.Go(func() {
		buffer := make([]byte, maxDatagram+1)
		for {
			n, from, err := s.conn.ReadFromUDPAddrPort(buffer)
			from = gate.Unmap(from)
			switch {
			case errors.Is(err, net.ErrClosed):
				return
			case n > maxDatagram: // on Windows, with an error
				s.tally.Reject(netcore.CauseOversized, from)
			case err == nil:
				if cause := receive(buffer[:n], from); cause != "" {
					s.tally.Reject(cause, from)
				}
			}
		}
	})
}

func (s *socket) write(datagram []byte, to netip.AddrPort) {
	if _, err := s.conn.WriteToUDPAddrPort(datagram, to); err != nil {
		s.tally.Explain(netcore.CauseUnsent, to, err)
	}
}

func (s *socket) close() error {
	close(s.stop)
	err := s.conn.Close()
	s.running.Wait()
	return err
}
