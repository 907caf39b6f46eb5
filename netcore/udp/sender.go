package udp

import (
	"sync"
	"time"

	"github.com/repgraph/repgraph/netcore/internal/hub"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// A sender seals and writes what the frame loop has queued, and keeps time for
// sessions that are starting or ending.
type sender struct {
	batch   *batch
	packets hub.Queue
	timed   map[*session]struct{} // those with a deadline
	signal  chan struct{}

	mu    sync.Mutex
	woken []*session
}

func newSender(b *batch) *sender {
	return &sender{batch: b, timed: map[*session]struct{}{}, signal: make(chan struct{}, 1)}
}

func (w *sender) enqueue(s *session) {
	w.mu.Lock()
	w.woken = append(w.woken, s)
	w.mu.Unlock()
	offer(w.signal, struct{}{})
}

func (w *sender) run(stop <-chan struct{}) {
	var sessions []*session
	var alarm <-chan time.Time // nil while no session is timed, so that an idle socket sleeps
	for {
		select {
		case <-stop:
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
			w.batch.flush()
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
			w.batch.add(s.keys.seal(w.batch.buffer(), message.Data, packet), &s.path)
			if w.batch.full() {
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

// flushUnlocked writes the batch without making the reader wait for s meanwhile.
func (w *sender) flushUnlocked(s *session) {
	s.mu.Unlock()
	defer s.mu.Lock()
	w.batch.flush()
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
