package inspect

import (
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/introspect"
)

// isMirror reports whether the world is a gateway's.
func (w *world) isMirror() bool { return w.server != nil && w.tools().IsMirror() }

// gateways returns those of a game server.
func (w *world) gateways() []introspect.Gateway {
	if w.server == nil {
		return nil
	}
	return w.tools().Gateways()
}

// gatewayFacts has a row if a connection is behind a gateway, and is otherwise nil.
func (w *world) gatewayFacts(c graph.Conn) []fact {
	for _, g := range w.gateways() {
		if slices.Contains(g.Conns, c) {
			return []fact{{"Gateway", plain("%v, whose inspector shows what it holds and what waits", g.ID)}}
		}
	}
	return nil
}
