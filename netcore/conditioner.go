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
	inner Transport
	links conditionedLinks
}

// NewConditioner wraps a transport, which it then owns. The same seed and the
// same traffic give the same faults.
func NewConditioner(inner Transport, conditions Conditions, seed uint64) (*Conditioner, error) {
	c := &Conditioner{inner: inner, links: conditionedLinks{seed: seed}}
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
	c.links.faults.Store(new(conditions.faults()))
	return nil
}

func (c Conditions) faults() delay.Faults {
	return delay.Faults{Loss: c.Loss, Duplication: c.Duplication, Reordering: c.Reordering, Latency: c.Latency, Jitter: c.Jitter}
}

// Poll implements [Transport].
func (c *Conditioner) Poll(now time.Time, h Handler) {
	c.links.setTime(now)
	c.links.handler = h
	c.inner.Poll(now, &c.links)
	c.links.deliver()
	c.Flush()
}

// Flush implements [Transport].
func (c *Conditioner) Flush() {
	c.links.release()
	c.inner.Flush()
}

// Close implements [Transport].
func (c *Conditioner) Close() error {
	c.links.drain()
	return c.inner.Close()
}

// Rejections returns the counts of the inner transport, if it keeps any.
func (c *Conditioner) Rejections() Rejections { return rejectionsOf(c.inner) }

// conditionedLinks holds a Conditioner's links, with the clock and the faults
// that they share. It is the inner transport's [Handler].
type conditionedLinks struct {
	faults  atomic.Pointer[delay.Faults]
	seed    uint64
	streams uint64 // random streams handed out
	now     time.Time
	handler Handler // of the Poll under way
	open    []*conditionedLink
	scratch []byte
}

func (c *conditionedLinks) Connect(inner Link, peer Peer) Receiver {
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
	c.open = append(c.open, link)
	return link
}

// setTime moves the clock. If it steps back, the delayed packets become due.
func (c *conditionedLinks) setTime(now time.Time) {
	if now.Before(c.now) {
		for _, link := range c.open {
			link.in.Rewind(now)
			link.out.Rewind(now)
		}
	}
	c.now = now
}

// deliver passes on the incoming packets that are due, and forgets closed links.
func (c *conditionedLinks) deliver() {
	for _, link := range c.open {
		link.deliver()
	}
	c.open = slices.DeleteFunc(c.open, func(l *conditionedLink) bool { return l.closed })
}

// release sends the outgoing packets that are due.
func (c *conditionedLinks) release() {
	for _, link := range c.open {
		link.release()
	}
}

// drain sends every outgoing packet, due or not, and forgets all links.
func (c *conditionedLinks) drain() {
	for _, link := range c.open {
		link.out.Drain(link.inner.Send)
	}
	c.open = nil
}

// A conditionedLink is a Link to the handler, and a Receiver to the inner transport.
type conditionedLink struct {
	owner    *conditionedLinks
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
