package natsbus

import (
	"sync"
	"time"
)

// MaxQueued is the most bytes that wait in each direction, besides the batch that is being worked on.
const MaxQueued = 64 << 20

type message struct {
	subject string    // of one on its way out
	arrived time.Time // of one on its way in
	data    []byte
}

// A queue passes batches of messages from one goroutine to another.
type queue struct {
	ready chan struct{}

	mu       sync.Mutex
	messages []message
	bytes    int
}

func newQueue() *queue { return &queue{ready: make(chan struct{}, 1)} }

// add reports whether there was room.
func (q *queue) add(m message) bool {
	const overhead = 128 // so that small messages are bounded too
	size := len(m.data) + overhead
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.bytes+size > MaxQueued {
		return false
	}
	q.messages, q.bytes = append(q.messages, m), q.bytes+size
	return true
}

func (q *queue) isEmpty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.messages) == 0
}

// swap returns all that waits, and takes the last batch's memory for the next.
func (q *queue) swap(spent []message) []message {
	q.mu.Lock()
	defer q.mu.Unlock()
	batch := q.messages
	q.messages, q.bytes = spent[:0], 0
	return batch
}

func (q *queue) signal() {
	select {
	case q.ready <- struct{}{}:
	default:
	}
}
