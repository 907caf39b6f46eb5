package udp

import (
	"sync"
	"time"

	"github.com/repgraph/repgraph/internal/udpsock"
	"github.com/repgraph/repgraph/netcore/internal/hub"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// A sender seals and writes what the frame loop has queued, and keeps time for
// sessions that are starting or ending.
type sender struct {
	socket  *socket
	batch   []udpsock.Datagram // sealed, and not yet written
	packets hub.Queue
	timed   map[*session]struct{} // those with a deadline
	signal  chan struct{}

	mu    sync.Mutex
	woken []*session
}

func newSender(s *socket, batchSize int) *sender {
	batch := udpsock.NewBatch(batchSize, maxDatagram)
	return &sender{socket: s, batch: batch[:0], timed: map[*session]struct{}{}, signal: make(chan struct{}, 1)}
}

func (w *sender) enqueue(s *session) {
	w.mu.Lock()
	w.woken = append(w.woken, s)
	first := len(w.woken) == 1
	w.mu.Unlock()
	if first {
		offer(w.signal, struct{}{})
	}
}

func (w *sender) run() {
	var sessions []*session
	var alarm <-chan time.Time // nil while no session is timed, so that an idle socket sleeps
	for {
		select {
		case <-w.socket.stop:
			return
		case <-alarm:
			alarm = nil
			w.tick(time.Now())
		case <-w.signal:
			w.mu.Lock()
			sessions, w.woken = w.woken, sessions[:0]
			w.mu.Unlock()
			for _, s := range sessions {
				w.serve(s)
			}
			w.flush()
			clear(sessions)
		}
		if alarm == nil && len(w.timed) > 0 {
			alarm = time.After(resendInterval)
		}
	}
}

func (w *sender) serve(s *session) {
	s.queued.Store(false)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.phase == open {
		closed := s.link.Take(&w.packets)
		for packet := range w.packets.All() {
			w.seal(s, packet)
			if len(w.batch) == cap(w.batch) {
				w.flushUnlocked(s)
			}
		}
		if closed != nil {
			w.flushUnlocked(s) // the last packets go before the notice
			s.close(*closed)
		}
	}
	if !s.deadline.IsZero() {
		w.timed[s] = struct{}{}
	}
}

// seal adds a packet to the batch, which must have room.
func (w *sender) seal(s *session, packet []byte) {
	w.batch = w.batch[:len(w.batch)+1]
	d := &w.batch[len(w.batch)-1]
	d.Data, d.Route = s.keys.seal(d.Data, message.Data, packet), s.path.route
}

func (w *sender) flush() {
	udpsock.WriteAll(w.socket.conn, w.batch, w.socket.countUnsent)
	yieldAfter(len(w.batch))
	w.batch = w.batch[:0]
}

// flushUnlocked writes the batch without making the reader wait for s meanwhile.
func (w *sender) flushUnlocked(s *session) {
	s.mu.Unlock()
	defer s.mu.Lock()
	w.flush()
}

func (w *sender) tick(now time.Time) {
	for s := range w.timed {
		s.mu.Lock()
		if !s.tick(now) {
			delete(w.timed, s)
		}
		s.mu.Unlock()
	}
}
