package netcore

import (
	"net"
	"time"
)

// MaxPacket is the largest packet a [Link] must carry. It leaves every
// transport room for its own framing and encryption within 1,200 bytes.
const MaxPacket = 1160

// A Transport carries packets between this process and its peers. One that
// listens yields a [Link] for each client it admits; one that dials yields a
// single link, to the server.
//
// Poll and Flush are called from one goroutine, and never block.
type Transport interface {
	// Poll reports, before it returns, what has happened since the last call:
	// new links to h, and each link's packets and end to its [Receiver].
	Poll(now time.Time, h Handler)
	// Flush says that a frame's packets have all been sent, so that a
	// transport that batches can write them out.
	Flush()
	// Close ends every link as [Link.Close] does, and returns once the
	// transport's goroutines have stopped.
	Close() error
}

// A Listener is a [Transport] that takes clients from a real network.
type Listener interface {
	Transport
	// Addr returns the address that clients dial.
	Addr() net.Addr
	// Rejections counts what the listener has turned away. Any goroutine may call it.
	Rejections() Rejections
}

// A Link is the path to one peer. It may lose, repeat and reorder packets.
type Link interface {
	// Send copies the packet and queues it, or drops it if the queue is full
	// or the packet is longer than [MaxPacket] plus [MaxGrowth]. It never
	// blocks. Different links may be used from different goroutines at once,
	// though not during Poll or Flush.
	Send(packet []byte)
	// Close ends the link and tells the peer why. Packets given to Send go
	// first, with no need for a Flush. The link's [Receiver] hears nothing
	// more. Close may be called during Poll, and more than once.
	Close(why Reason)
}

// A Handler takes the links of a [Transport].
type Handler interface {
	// Connect announces a link, and returns where its packets should go. To
	// turn the link away, it closes it and returns nil.
	Connect(link Link, peer Peer) Receiver
}

// A Receiver takes what arrives on one [Link].
type Receiver interface {
	// Receive delivers a packet, which is valid only during the call.
	Receive(packet []byte)
	// Closed says that the peer or the transport has ended the link. It comes
	// after every packet that arrived before the end.
	Closed(why Reason)
}

// Peer describes the far end of a [Link].
type Peer struct {
	_ struct{}

	// Address is where the link began, for logs.
	Address string
	// Identity is what the server's admission hook called this client.
	Identity string
}
