package udp

import (
	"errors"
	"net"
	"runtime"
	"sync"
	"time"

	"github.com/repgraph/repgraph/internal/udpsock"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
)

// While reads keep failing, the pause between them doubles from the first of these to the second.
const (
	firstReadPause   = time.Millisecond
	longestReadPause = 250 * time.Millisecond
)

type route = udpsock.Route

// A socket is a UDP socket with one goroutine that reads and one that sends.
type socket struct {
	conn     udpsock.Conn
	incoming []udpsock.Datagram // the reader's own
	tally    *gate.Tally
	queue    *sendQueue // shared by all the sockets of a port
	bundles  bool       // see udpsock.Bundling
	stop     chan struct{}
	running  sync.WaitGroup
}

// newSocket takes over conn.
func newSocket(conn udpsock.Conn, batchSize int, queue *sendQueue, tally *gate.Tally) *socket {
	return &socket{conn: conn, incoming: udpsock.NewBatch(batchSize, maxDatagram+1), tally: tally, queue: queue, stop: make(chan struct{})}
}

// A receiver takes a datagram, and returns why it was rejected, if it was.
type receiver func(datagram []byte, from route) netcore.Cause

func (s *socket) start(receive receiver) {
	s.running.Go(newSender(s, len(s.incoming)).run)
	s.running.Go(func() { s.readAll(receive) })
}

func (s *socket) readAll(receive receiver) {
	var pause time.Duration
	for {
		n, err := s.conn.Read(s.incoming)
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			pause = s.backOff(pause, err)
		default:
			pause = 0
			s.deliver(s.incoming[:n], receive)
		}
		yieldAfter(n)
	}
}

// yieldAfter lets other goroutines run after a full batch, which means that more
// work follows. There may be a reader and a sender for every core, and either
// could otherwise keep the other, or the game, waiting for a whole time slice.
func yieldAfter(datagrams int) {
	if datagrams == udpsock.BatchSize {
		runtime.Gosched()
	}
}

func (s *socket) deliver(batch []udpsock.Datagram, receive receiver) {
	for _, d := range batch {
		cause := netcore.CauseOversized
		if len(d.Data) <= maxDatagram {
			cause = receive(d.Data, d.Route)
		}
		if cause != "" {
			s.tally.Reject(cause, d.Peer)
		}
	}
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
	_, err := s.conn.Write([]udpsock.Datagram{{Data: datagram, Route: to}})
	return err
}

// send is write for a datagram that may be lost.
func (s *socket) send(datagram []byte, to route) {
	if err := s.write(datagram, to); err != nil {
		s.countUnsent(to, err)
	}
}

func (s *socket) countUnsent(to route, err error) { s.tally.Explain(netcore.CauseUnsent, to.Peer, err) }

func (s *socket) close() error {
	close(s.stop)
	err := s.conn.Close()
	s.running.Wait()
	return err
}
