package netcore

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/repgraph/repgraph/netcore/internal/delay"
)

// A Conditioner is a [Transport] that puts every link of another under
// [Conditions], in both directions. Wrap the server's or the client's, not
// both. It spares handshakes and close notices. Packets that are on their way
// out when a link closes go at once, so that the notice does not overtake them.
//
// It has no timer: a packet that is due moves on at the next Poll or Flush.
// Each link holds at most 4,096 packets each way, and drops the rest.
type Conditioner struct {
	inner   Transport
	faults  atomic.Pointer[delay.Faults]
	seed    uint64
	streams uint64 // random streams handed out
	now     time.Time
	handler Handler
	links   []*conditionedLink
	scratch []byte
}

// NewConditioner wraps a transport, which it then owns. The same seed and the
// same traffic give the same faults.
func NewConditioner(inner Transport, conditions Conditions, seed uint64) (*Conditioner, error) {
	c := &Conditioner{inner: inner, seed: seed}
	if err := c.SetConditions(conditions); err != nil {
		return nil, err
	}
	return c, nil
}

// SetConditions changes what happens to packets from now on. Any goroutine may call it.
func (c *Conditioner) SetConditions(conditions Conditions) error {
	if err := conditions.Validate(); err != nil {
		return err
	}
	c.faults.Store(new(conditions.faults()))
	return nil
}

func (c Conditions) faults() delay.Faults {
	return delay.Faults{Loss: c.Loss, Duplication: c.Duplication, Reordering: c.Reordering, Latency: c.Latency, Jitter: c.Jitter}
}

// Poll implements [Transport].
func (c *Conditioner) Poll(now time.Time, h Handler) {
	if now.Before(c.now) {
		for _, link := range c.links {
			link.in.Rewind(now)
			link.out.Rewind(now)
		}
	}
	c.now, c.handler = now, h
	c.inner.Poll(now, (*conditioningHandler)(c))
	for _, link := range c.links {
		link.deliver()
	}
	c.links = slices.DeleteFunc(c.links, func(l *conditionedLink) bool { return l.closed })
	c.Flush()
}

// Flush implements [Transport].
func (c *Conditioner) Flush() {
	for _, link := range c.links {
		link.release()
	}
	c.inner.Flush()
}

// Close implements [Transport].
func (c *Conditioner) Close() error {
	for _, link := range c.links {
		link.out.Drain(link.inner.Send)
	}
	c.links = nil
	return c.inner.Close()
}

// Rejections returns the counts of the inner transport, if it keeps any.
func (c *Conditioner) Rejections() Rejections { return rejectionsOf(c.inner) }

// conditioningHandler is the face that a Conditioner shows to the inner transport.
type conditioningHandler Conditioner

func (h *conditioningHandler) Connect(inner Link, peer Peer) Receiver {
	c := (*Conditioner)(h)
	link := &conditionedLink{
		owner: c,
		inner: inner,
		in:    delay.NewLine(c.seed, c.streams),
		out:   delay.NewLine(c.seed, c.streams+1),
	}
	c.streams += 2
	link.receiver = c.handler.Connect(link, peer)
	if link.receiver == nil {
		return nil
	}
	c.links = append(c.links, link)
	return link
}

// A conditionedLink is a Link to the handler, and a Receiver to the inner transport.
type conditionedLink struct {
	owner    *Conditioner
	inner    Link
	receiver Receiver
	in, out  *delay.Line
	ending   *Reason // waits behind the packets still on their way in
	closed   bool
}

func (l *conditionedLink) Send(packet []byte) {
	if !l.closed {
		l.out.Push(l.owner.now, packet, *l.owner.faults.Load())
	}
}

func (l *conditionedLink) Close(why Reason) {
	l.closed = true
	l.out.Drain(l.inner.Send)
	l.inner.Close(why)
}

func (l *conditionedLink) Receive(packet []byte) {
	l.in.Push(l.owner.now, packet, *l.owner.faults.Load())
}

func (l *conditionedLink) Closed(why Reason) { l.ending = &why }

func (l *conditionedLink) deliver() {
	for !l.closed && l.pop(l.in) {
		l.receiver.Receive(l.owner.scratch)
	}
	if !l.closed && l.ending != nil && l.in.Len() == 0 {
		l.closed = true
		l.receiver.Closed(*l.ending)
	}
}

func (l *conditionedLink) release() {
	for l.pop(l.out) {
		l.inner.Send(l.owner.scratch)
	}
}

// pop moves the line's next due packet into the owner's scratch.
func (l *conditionedLink) pop(line *delay.Line) (ok bool) {
	l.owner.scratch, ok = line.Pop(l.owner.now, l.owner.scratch[:0])
	return ok
}
