package replica

import (
	"github.com/repgraph/repgraph/internal/prefetch"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
)

// Skim is for a bot of a load test, before it connects. The client then acks packets,
// keeps time and sends as usual, but reads no state or call, so its world stays empty.
func (c *Client) Skim() { c.skims = true }

// Prefetch starts to load what the client's next frame will read, at a depth of so many pointers.
func (c *Client) Prefetch(depth int) {
	switch depth {
	case 0:
		prefetch.Value(c)
	case 1:
		prefetch.Value(c.session)
	case 2:
		prefetch.Slice(c.session.uplink.inputs.logs)
		prefetch.Slice(c.session.uplink.inputs.batch.Runs)
		prefetch.Slice(c.session.inbox.spare)
		prefetch.Next(c.session.inbox.packets)
	case 3:
		for _, log := range c.session.uplink.inputs.logs {
			prefetch.Slice(log.inputs)
		}
		if spare := c.session.inbox.spare; len(spare) > 0 {
			prefetch.Slice(spare[len(spare)-1])
		}
	}
}

// Catalog returns the client's own schema.
func (c *Client) Catalog() *schema.Catalog { return c.catalog }

// isAboutTheWorld reports whether a client that skims has no use for a message.
func isAboutTheWorld(kind wire.MessageKind) bool {
	return kind == wire.MessageSymbol || kind == wire.MessageForget || kind == wire.MessageFate ||
		kind == wire.MessageCall || kind == wire.MessageState
}
