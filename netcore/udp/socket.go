package udp

import (
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
)

// While reads keep failing, the pause between them doubles from the first of these to the second.
const (
	firstReadPause   = time.Millisecond
	longestReadPause = 250 * time.Millisecond
)

// A socket is a UDP socket with one goroutine that reads and one that sends.
type socket struct {
	conn    *net.UDPConn
	local   netip.Addr // what it is bound to
	control [128]byte  // the reader's room for control messages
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
	return &socket{conn: conn, local: localAddr(conn), tally: tally, sender: newSender(newBatch(conn, batchSize, tally)), stop: make(chan struct{})}
}

func localAddr(conn *net.UDPConn) netip.Addr { return gate.AddrPort(conn.LocalAddr()).Addr() }

// A receiver takes a datagram, and returns why it was rejected, if it was.
type receiver func(datagram []byte, from route) netcore.Cause

func (s *socket) start(receive receiver) {
	s.running.Go(func() { s.sender.run(s.stop) })
	s.running.Go(func() { s.readAll(s.read, receive) })
}

func (s *socket) readAll(read func(buffer []byte) (int, route, error), receive receiver) {
	buffer := make([]byte, maxDatagram+1)
	var pause time.Duration
	for {
		n, from, err := read(buffer)
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case n > maxDatagram: // on Windows, with an error
			s.tally.Reject(netcore.CauseOversized, from.peer)
		case err != nil:
			pause = s.backOff(pause, err)
		default:
			pause = 0
			if cause := receive(buffer[:n], from); cause != "" {
				s.tally.Reject(cause, from.peer)
			}
		}
	}
}

func (s *socket) read(buffer []byte) (int, route, error) {
	if !s.local.IsUnspecified() {
		n, peer, err := s.conn.ReadFromUDPAddrPort(buffer)
		return n, route{peer: gate.Unmap(peer), local: s.local}, err
	}
	n, controlSize, _, peer, err := s.conn.ReadMsgUDPAddrPort(buffer, s.control[:])
	from := route{peer: gate.Unmap(peer), local: s.local}
	if err != nil {
		return n, from, err
	}
	if local, ok := destination(s.control[:controlSize]); ok {
		from.local = local
	}
	return n, from, nil
}

// backOff pauses after a failed read, and returns the next pause. A lone
// failure costs no time, and a lasting one is reported once.
func (s *socket) backOff(pause time.Duration, cause error) time.Duration {
	select {
	case <-s.stop:
	case <-time.After(pause):
	}
	next := min(max(2*pause, firstReadPause), longestReadPause)
	if next == longestReadPause && pause < next {
		s.tally.Alert().Err(cause).Msg("the UDP socket cannot be read; still trying")
	}
	return next
}

func (s *socket) write(datagram []byte, to route) error {
	_, _, err := s.conn.WriteMsgUDPAddrPort(datagram, to.control(), to.peer)
	return err
}

// send is write for a datagram that may be lost.
func (s *socket) send(datagram []byte, to route) {
	if err := s.write(datagram, to); err != nil {
		s.tally.Explain(netcore.CauseUnsent, to.peer, err)
	}
}

func (s *socket) close() error {
	close(s.stop)
	err := s.conn.Close()
	s.running.Wait()
	return err
}
