package udp

import (
	"slices"

	"github.com/repgraph/repgraph/internal/udpsock"
	"github.com/repgraph/repgraph/netcore/internal/hub"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// A sender seals what the frame loop has queued, and writes it to its own socket.
type sender struct {
	socket  *socket
	turns   []turn
	packets hub.Queue
	batch   []udpsock.Datagram // sealed, and not yet written
}

func newSender(s *socket, batchSize int) *sender {
	return &sender{socket: s, turns: make([]turn, batchSize), batch: udpsock.NewBatch(batchSize, maxDatagram)[:0]}
}

func (w *sender) run() {
	for {
		select {
		case <-w.socket.stop:
			return
		case <-w.socket.queue.ready:
			w.serveBatch()
		}
	}
}

func (w *sender) serveBatch() {
	turns := w.socket.queue.take(w.turns)
	mayReorder := w.socket.bundles
	for _, t := range turns {
		if w.serve(t.session) > 1 {
			mayReorder = false
		}
	}
	if mayReorder { // which makes the bundles long
		slices.SortFunc(w.batch, func(a, b udpsock.Datagram) int { return len(a.Data) - len(b.Data) })
	}
	w.flush()
	w.socket.queue.finish(turns)
}

// serve returns how many packets the session had.
func (w *sender) serve(s *session) (packets int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.phase != open {
		return 0
	}
	s.socket = w.socket // so that a close notice follows the packets through the same buffer
	closed := s.link.Take(&w.packets)
	for packet := range w.packets.All() {
		packets++
		w.seal(s, packet)
		if len(w.batch) == cap(w.batch) {
			w.flushUnlocked(s)
		}
	}
	if closed != nil {
		w.flushUnlocked(s) // the last packets go before the notice
		s.close(*closed)
	}
	return packets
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

// flushUnlocked writes the batch without making a reader wait for s meanwhile.
func (w *sender) flushUnlocked(s *session) {
	s.mu.Unlock()
	defer s.mu.Lock()
	w.flush()
}
