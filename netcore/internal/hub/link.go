package hub

import (
	"net/netip"
	"sync"
	"sync/atomic"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// A Link is a [netcore.Link] to the frame loop. The transport's goroutines
// use its other methods.
type Link struct {
	hub      *Hub
	address  netip.AddrPort
	identity string
	wake     func()
	done     chan struct{}
	silent   atomic.Bool // the receiver is to hear nothing more

	// The frame loop's own.
	receiver  netcore.Receiver
	unflushed bool

	mu      sync.Mutex
	in, out Queue
	closed  *netcore.Reason // by this side
	ended   *netcore.Reason // by the peer or the path; never both
}

// Send implements [netcore.Link].
func (l *Link) Send(packet []byte) {
	l.mu.Lock()
	fits := l.over() || len(packet) <= message.MaxData && l.out.push(packet, outboxSize)
	l.mu.Unlock()
	l.unflushed = true
	if !fits {
		l.hub.tally.Reject(netcore.CauseUnsent, l.address)
	}
}

// Close implements [netcore.Link].
func (l *Link) Close(why netcore.Reason) {
	l.silent.Store(true)
	if l.finish(&l.closed, why) {
		l.wake()
	}
}

// End records that the peer or the path has ended the link. The receiver
// hears of it after the packets already delivered.
func (l *Link) End(why netcore.Reason) { l.finish(&l.ended, why) }

// Done is closed once either side has ended the link.
func (l *Link) Done() <-chan struct{} { return l.done }

// Deliver copies a packet from the peer, for the next Poll.
func (l *Link) Deliver(packet []byte) {
	if len(packet) > message.MaxData {
		l.hub.tally.Reject(netcore.CauseOversized, l.address)
		return
	}
	l.mu.Lock()
	fits := l.over() || l.in.push(packet, inboxSize)
	l.mu.Unlock()
	if !fits {
		l.hub.tally.Reject(netcore.CauseInboxFull, l.address)
	}
}

// Take moves the packets to be sent into dst. If this side has closed the
// link, they are the last, and it returns the reason that should follow them.
func (l *Link) Take(dst *Queue) *netcore.Reason {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.out.moveTo(dst)
	return l.closed
}

func (l *Link) over() bool { return l.closed != nil || l.ended != nil }

// finish stores the reason if it is the link's first.
func (l *Link) finish(field **netcore.Reason, why netcore.Reason) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.over() {
		return false
	}
	*field = &why
	close(l.done)
	return true
}

func (l *Link) poll(handler netcore.Handler) {
	if l.receiver == nil && !l.silent.Load() {
		l.receiver = handler.Connect(l, netcore.Peer{Address: l.address.String(), Identity: l.identity})
		if l.receiver == nil {
			l.Close(netcore.Reason{Code: netcore.Refused})
		}
	}
	l.mu.Lock()
	l.in.moveTo(&l.hub.scratch)
	if cap(l.in) > keptInboxSize {
		l.in = nil
	}
	ended := l.ended
	l.mu.Unlock()

	for packet := range l.hub.scratch.All() {
		if l.silent.Load() {
			return
		}
		l.receiver.Receive(packet)
	}
	if ended != nil && !l.silent.Swap(true) {
		l.receiver.Closed(*ended)
	}
}
