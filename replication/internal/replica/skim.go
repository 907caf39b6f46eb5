package replica

import (
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
)

// Skim is for a bot of a load test, before it connects. The client then acks packets,
// keeps time and sends as usual, but reads no state or call, so its world stays empty.
func (c *Client) Skim() { c.skims = true }

// Catalog returns the client's own schema.
func (c *Client) Catalog() *schema.Catalog { return c.catalog }

// isAboutTheWorld reports whether a client that skims has no use for a message.
func isAboutTheWorld(kind wire.MessageKind) bool {
	return kind == wire.MessageSymbol || kind == wire.MessageForget || kind == wire.MessageFate ||
		kind == wire.MessageCall || kind == wire.MessageState
}
