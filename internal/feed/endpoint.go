package feed

import (
	"time"

	"github.com/repgraph/repgraph/internal/bus"
)

// An Endpoint is one process on a bus. It belongs to one goroutine.
type Endpoint struct {
	// OnLetter gets each letter, which it may keep. It returns an error for one that is malformed.
	OnLetter func(from ID, letter []byte) error
	// OnMalformed hears why a message was refused.
	OnMalformed func(error)

	id         ID
	bus        bus.Bus
	now        time.Duration
	age        time.Duration // of the message being taken
	publisher  *Publisher
	subscriber *Subscriber
	pipes      map[ID]*Pipe
	stats      Stats
	take       func([]byte, time.Duration) // kept, so that a poll allocates nothing
}

// Stats count an endpoint's traffic since its start.
type Stats struct {
	MessagesSent, BytesSent         uint64
	MessagesReceived, BytesReceived uint64
	// Resent counts the messages that were sent again because a subscriber lacked them.
	Resent uint64
	// Gaps counts the times that this endpoint has had to ask for such messages.
	Gaps      uint64
	Snapshots uint64 // sent
	Malformed uint64
}

// NewEndpoint starts to listen under an ID that no other process has had.
func NewEndpoint(b bus.Bus, id ID) *Endpoint {
	e := &Endpoint{id: id, bus: b}
	e.take = func(message []byte, age time.Duration) {
		e.age = age
		e.stats.MessagesReceived++
		e.stats.BytesReceived += uint64(len(message))
		e.Refuse(e.dispatch(message))
	}
	b.Subscribe(id.subject())
	return e
}

// ID returns the endpoint's own.
func (e *Endpoint) ID() ID { return e.id }

// Stats returns its counts.
func (e *Endpoint) Stats() Stats { return e.stats }

// Poll takes what has arrived. Steady is the time on a clock that never steps.
func (e *Endpoint) Poll(now time.Time, steady time.Duration) {
	e.now = steady
	e.bus.Poll(now, e.take)
}

// Age returns how long the letter that OnLetter has been given has waited for this poll.
func (e *Endpoint) Age() time.Duration { return e.age }

// Flush asks for what the subscriber lacks, and sends all that waits.
func (e *Endpoint) Flush() {
	if e.subscriber != nil {
		e.subscriber.ask()
	}
	e.bus.Flush()
}

// SendLetter sends up to [MaxLetter] bytes to another endpoint. One that is longer is lost.
func (e *Endpoint) SendLetter(to ID, letter []byte) {
	if len(letter) > MaxLetter {
		return
	}
	e.send(to.subject(), append(appendHeader(make([]byte, 0, headerSize+len(letter)), kindLetter, e.id), letter...))
}

// Refuse counts and reports malformed input. It does nothing with nil.
func (e *Endpoint) Refuse(why error) {
	if why == nil {
		return
	}
	e.stats.Malformed++
	if e.OnMalformed != nil {
		e.OnMalformed(why)
	}
}

func (e *Endpoint) send(subject string, message []byte) {
	e.stats.MessagesSent++
	e.stats.BytesSent += uint64(len(message))
	e.bus.Publish(subject, message)
}

func (e *Endpoint) dispatch(message []byte) error {
	kind, from, rest, err := readHeader(message)
	switch {
	case err != nil || from == e.id:
		return err
	case kind == kindPart && e.subscriber != nil:
		return e.subscriber.takePart(from, rest)
	case kind == kindTooLate && e.subscriber != nil:
		return e.subscriber.takeTooLate(from, rest)
	case kind == kindRequest && e.publisher != nil:
		return e.publisher.takeRequest(from, rest)
	case kind == kindSegment && e.pipes[from] == nil: // it is not yet open, or no longer
		return nil
	case kind == kindSegment:
		return e.pipes[from].take(rest)
	case kind == kindLetter && e.OnLetter != nil:
		return e.OnLetter(from, rest)
	}
	return errMalformed
}
