package natsbus

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/repgraph/repgraph/internal/bus"
)

// A Bus is one process's link to the others whose subjects have the same prefix.
type Bus struct {
	conn   *nats.Conn
	prefix string

	outbox, inbox  *queue
	sending, taken []message // the batches that were last taken from those
	mu             sync.Mutex
	wanted         map[string]bool // the subscriptions to start or end, which are never dropped
	subscriptions  map[string]*nats.Subscription
	dropped        atomic.Uint64

	closing chan struct{}
	running sync.WaitGroup
}

var _ bus.Bus = (*Bus)(nil)

// New takes over a connection that has no echo and no reconnect buffer. The caller must close the bus.
func New(conn *nats.Conn, prefix string) *Bus {
	b := &Bus{
		conn: conn, prefix: prefix, outbox: newQueue(), inbox: newQueue(), closing: make(chan struct{}),
		wanted: map[string]bool{}, subscriptions: map[string]*nats.Subscription{},
	}
	// With one channel for all subjects, a frame's manifest does not overtake its bodies.
	arrivals := make(chan *nats.Msg, 1<<15)
	b.running.Go(func() { b.write(arrivals) })
	b.running.Go(func() { b.read(arrivals) })
	return b
}

// Publish implements [bus.Bus].
func (b *Bus) Publish(subject string, data []byte) {
	b.put(b.outbox, message{subject: subject, data: data})
	if len(data) >= bus.MaxMessage/2 { // more parts may follow than the outbox holds
		b.outbox.signal()
	}
}

// Subscribe implements [bus.Bus]. It takes effect before any later message is published.
func (b *Bus) Subscribe(subject string) { b.want(subject, true) }

// Unsubscribe implements [bus.Bus].
func (b *Bus) Unsubscribe(subject string) { b.want(subject, false) }

func (b *Bus) want(subject string, is bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.wanted[subject] = is
}

// Flush implements [bus.Bus].
func (b *Bus) Flush() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.wanted) > 0 || !b.outbox.isEmpty() {
		b.outbox.signal()
	}
}

// Poll implements [bus.Bus]. Ages are by the system's clock.
func (b *Bus) Poll(_ time.Time, take func(message []byte, age time.Duration)) {
	b.taken = b.inbox.swap(b.taken)
	now := time.Now()
	for _, m := range b.taken {
		take(m.data, now.Sub(m.arrived))
	}
	clear(b.taken)
}

// Arrived has a value whenever there may be something to poll.
func (b *Bus) Arrived() <-chan struct{} { return b.inbox.ready }

// Dropped counts the messages that did not fit in a box, or were published while NATS was out of reach.
func (b *Bus) Dropped() uint64 { return b.dropped.Load() }

// Close sends what waits, if NATS takes it, and closes the connection. It may be called once.
func (b *Bus) Close() {
	close(b.closing)
	b.running.Wait()
	b.conn.Close()
}

func (b *Bus) put(box *queue, m message) {
	if !box.add(m) {
		b.dropped.Add(1)
	}
}

func (b *Bus) write(arrivals chan *nats.Msg) {
	for last := false; !last; {
		select {
		case <-b.outbox.ready:
		case <-b.closing:
			last = true
		}
		b.sending = b.outbox.swap(b.sending)
		b.resubscribe(arrivals)
		for _, m := range b.sending {
			if b.conn.Publish(b.prefix+m.subject, m.data) != nil {
				b.dropped.Add(1)
			}
		}
		clear(b.sending)
	}
}

// resubscribe ignores errors, which come only from a connection that has closed for good.
// One that is merely down makes its subscriptions when it is back.
func (b *Bus) resubscribe(arrivals chan *nats.Msg) {
	var changes map[string]bool
	b.mu.Lock()
	if len(b.wanted) > 0 {
		changes, b.wanted = b.wanted, map[string]bool{}
	}
	b.mu.Unlock()
	for subject, wanted := range changes {
		switch old := b.subscriptions[subject]; {
		case wanted && old == nil:
			b.subscriptions[subject], _ = b.conn.ChanSubscribe(b.prefix+subject, arrivals)
		case !wanted && old != nil:
			_ = old.Unsubscribe()
			delete(b.subscriptions, subject)
		}
	}
}

func (b *Bus) read(arrivals <-chan *nats.Msg) {
	for {
		select {
		case <-b.closing:
			return
		case first := <-arrivals:
			now := time.Now()
			b.put(b.inbox, message{data: first.Data, arrived: now})
			for range len(arrivals) {
				b.put(b.inbox, message{data: (<-arrivals).Data, arrived: now})
			}
			b.inbox.signal()
		}
	}
}
