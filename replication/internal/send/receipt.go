package send

import (
	"slices"

	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// Origin returns the server's frame before the connection's first.
func (c *Conn) Origin() uint64 { return c.origin }

// ReceiptRoom returns the most bytes that a receipt can take.
func (c *Conn) ReceiptRoom() int {
	return c.sender.packetSize - flow.MaxHeader - wire.MaxHeader - wire.CallOverhead
}

// SendReceipt sends the call that holds a [wire.Receipt]. It goes ahead of the other
// unreliable calls, since a short budget drops the last. The caller may reuse it in
// a later frame.
func (c *Conn) SendReceipt(call *store.Call) {
	c.Wake()
	if len(c.unreliable) == 0 || c.unreliable[0].Call != call {
		c.unreliable = slices.Insert(c.unreliable, 0, unreliableCall{Call: call})
	}
}
