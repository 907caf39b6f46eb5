package hub

import (
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
)

// The sizes of a link's queues, in bytes.
const (
	outboxSize = 256 << 10
	// inboxSize holds ten seconds of 1,000 packets a second, of 100 bytes each.
	inboxSize = 1 << 20
	// keptInboxSize is the most memory that an inbox keeps after such a pile.
	keptInboxSize = 128 << 10
)

// A Hub holds the links of one transport.
type Hub struct {
	tally  *gate.Tally
	vacate func()

	// The frame loop's own.
	polled  []*Link
	scratch Queue

	mu    sync.Mutex
	links []*Link
	shut  *netcore.Reason
}

// ForServer returns a hub whose links each hold one of the gate's seats. A
// seat is freed by the Poll that forgets its link, so that links cannot pile
// up while the frame loop stalls.
func ForServer(g *gate.Gate) *Hub {
	return &Hub{tally: g.Tally, vacate: g.Release}
}

// ForClient returns a hub for the one link of a client.
func ForClient() *Hub { return &Hub{vacate: func() {}} }

// Add makes a link for the next Poll to announce. Whenever the link has
// something for [Link.Take], it calls wake, which must not block.
func (h *Hub) Add(address netip.AddrPort, identity string, wake func()) *Link {
	link := &Link{hub: h, address: address, identity: identity, wake: wake, done: make(chan struct{})}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.links = append(h.links, link)
	if h.shut != nil {
		link.Close(*h.shut)
	}
	return link
}

// Poll implements [netcore.Transport].
func (h *Hub) Poll(_ time.Time, handler netcore.Handler) {
	h.mu.Lock()
	clear(h.polled)
	h.polled = append(h.polled[:0], h.links...)
	h.mu.Unlock()

	for _, link := range h.polled {
		link.poll(handler)
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	h.links = slices.DeleteFunc(h.links, func(link *Link) bool {
		silent := link.silent.Load()
		if silent {
			h.vacate()
		}
		return silent
	})
}

// Flush implements [netcore.Transport].
func (h *Hub) Flush() {
	for _, link := range h.polled {
		if link.unflushed {
			link.unflushed = false
			link.wake()
		}
	}
}

// Shut closes every link, and any that is added later.
func (h *Hub) Shut(why netcore.Reason) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.shut = &why
	for _, link := range h.links {
		link.Close(why)
	}
}
