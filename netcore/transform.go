package netcore

import (
	"sync/atomic"
	"time"
)

// MaxGrowth is how many bytes a [Transform] may add to a packet of
// [MaxPacket] bytes: enough to mark one that did not compress.
const MaxGrowth = 2

// A Transform rewrites the packets of one link. Packets are lost, repeated
// and reordered, so each must decode without the others.
type Transform interface {
	// Encode appends the packet's new form to dst. A result longer than
	// [MaxPacket] plus [MaxGrowth] is dropped.
	Encode(dst, packet []byte) []byte
	// Decode appends the original of an encoded packet to dst. Its input comes
	// from the peer and may be anything; on an error it is dropped and counted.
	Decode(dst, encoded []byte) ([]byte, error)
}

// A Transformer is a [Transport] that passes the packets of another through a
// [Transform]. Both sides of a link need one.
type Transformer struct {
	inner Transport
	links transformedLinks
}

// NewTransformer wraps a transport, which it then owns. It calls newTransform
// once for each link. Different links may encode at the same time.
func NewTransformer(inner Transport, newTransform func() Transform) *Transformer {
	return &Transformer{inner: inner, links: transformedLinks{newTransform: newTransform}}
}

// Poll implements [Transport].
func (t *Transformer) Poll(now time.Time, h Handler) {
	t.links.handler = h
	t.inner.Poll(now, &t.links)
}

// Flush implements [Transport].
func (t *Transformer) Flush() { t.inner.Flush() }

// Close implements [Transport].
func (t *Transformer) Close() error { return t.inner.Close() }

// Rejections adds the packets that failed their transform to the counts of the
// inner transport, if it keeps any.
func (t *Transformer) Rejections() Rejections {
	counts := rejectionsOf(t.inner)
	counts[CauseMalformed] += t.links.malformed.Load()
	counts[CauseUnsent] += t.links.unsent.Load()
	return counts
}

// transformedLinks gives each new link its transform, and holds what the links
// share. It is the inner transport's [Handler].
type transformedLinks struct {
	newTransform func() Transform
	handler      Handler // of the Poll under way
	decoded      []byte
	malformed    atomic.Uint64
	unsent       atomic.Uint64
}

func (t *transformedLinks) Connect(inner Link, peer Peer) Receiver {
	link := &transformedLink{Link: inner, owner: t, transform: t.newTransform()}
	link.Receiver = t.handler.Connect(link, peer)
	if link.Receiver == nil {
		return nil
	}
	return link
}

// A transformedLink is a Link to the handler, and a Receiver to the inner transport.
type transformedLink struct {
	Link
	Receiver
	owner     *transformedLinks
	transform Transform
	encoded   []byte
}

func (l *transformedLink) Send(packet []byte) {
	l.encoded = l.transform.Encode(l.encoded[:0], packet)
	if len(l.encoded) > MaxPacket+MaxGrowth {
		l.owner.unsent.Add(1)
		return
	}
	l.Link.Send(l.encoded)
}

func (l *transformedLink) Receive(encoded []byte) {
	packet, err := l.transform.Decode(l.owner.decoded[:0], encoded)
	if err != nil || len(packet) > MaxPacket+MaxGrowth {
		l.owner.malformed.Add(1)
		return
	}
	l.owner.decoded = packet
	l.Receiver.Receive(packet)
}
