package relay

import (
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/layout/exact"
)

const (
	// A server answers in its next frame. If it has not after resendAfter, the wait doubles each time.
	resendAfter, longestResendWait = 150 * time.Millisecond, time.Second
	// resendBytes is about how much of one seat's goes again at a time.
	resendBytes = 128 << 10
	// letterBytes is where a letter is full. The largest item then still fits in one.
	letterBytes = feed.MaxLetter / 3
)

// An Outbox keeps a seat's reliable items until the server has taken them. The server takes them
// only in order, so after a loss they go again from the first.
type Outbox struct {
	items    []Item
	bytes    int
	last     uint64 // number given
	sent     int    // of the items
	resendAt time.Duration
	wait     time.Duration
}

// Add numbers an item, and keeps it.
func (o *Outbox) Add(item Item) {
	o.last++
	item.Number = o.last
	o.items, o.bytes = append(o.items, item), o.bytes+item.size()
}

// Last returns the number of the last item.
func (o *Outbox) Last() uint64 { return o.last }

// Waiting returns the items that have yet to be taken.
func (o *Outbox) Waiting() []Item { return o.items }

// Rewind has those all sent again at once, as to another server.
func (o *Outbox) Rewind() { o.sent = 0 }

// Bytes returns about how much waits.
func (o *Outbox) Bytes() int { return o.bytes }

// IsEmpty reports whether all has been taken.
func (o *Outbox) IsEmpty() bool { return len(o.items) == 0 }

// Taken returns the number of the last item that the server is known to have.
func (o *Outbox) Taken() uint64 { return o.last - uint64(len(o.items)) }

// Take drops the items up to a number.
func (o *Outbox) Take(number uint64, now time.Duration) {
	if number <= o.Taken() {
		return
	}
	count := int(min(number, o.last) - o.Taken())
	for i := range count {
		o.bytes -= o.items[i].size()
	}
	o.items, o.sent = slices.Delete(o.items, 0, count), max(o.sent-count, 0)
	o.wait, o.resendAt = resendAfter, now+resendAfter
}

// Send gives a mailer the items that are due.
func (o *Outbox) Send(m *Mailer, now time.Duration) {
	switch {
	case o.sent == 0:
		o.wait, o.resendAt = resendAfter, now+resendAfter
	case now >= o.resendAt:
		o.sent, o.wait = 0, min(2*o.wait, longestResendWait)
		o.resendAt = now + o.wait
	}
	for bytes := 0; o.sent < len(o.items) && bytes < resendBytes; o.sent++ {
		m.Add(o.items[o.sent])
		bytes += o.items[o.sent].size()
	}
}

// A Mailer packs items into letters.
type Mailer struct {
	Endpoint *feed.Endpoint
	To       feed.ID
	// Uplink is the letter being filled. Its owner keeps the other fields up to date.
	Uplink

	bytes   int
	letters exact.Of[Letter]
	room    []byte
}

// Add puts an item in the letter, and sends that if it is full.
func (m *Mailer) Add(item Item) {
	if m.bytes+item.size() > feed.MaxLetter/2 && len(m.Items) > 0 {
		m.Send()
	}
	m.Items, m.bytes = append(m.Items, item), m.bytes+item.size()
	if m.bytes >= letterBytes {
		m.Send()
	}
}

// Send sends the letter, even if it is empty.
func (m *Mailer) Send() {
	m.room = m.letters.Append(m.room[:0], &Letter{Uplink: &m.Uplink})
	m.Endpoint.SendLetter(m.To, m.room)
	clear(m.Items)
	m.Items, m.bytes = m.Items[:0], 0
}
