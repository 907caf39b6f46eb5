package cluster

import (
	"fmt"

	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/replication"
)

// Serve makes a server the world's game server, which takes its players from the gateways. Call it before
// the server runs. Then run it as ever: it needs no transports, though it may have some of its own too.
func (c *Cluster) Serve(server *replication.Server) error {
	tools := server.Tools(introspect.Key{})
	m, err := c.join(RoleServer, func(r *report) {
		stats := server.Stats()
		r.State, r.Frame, r.Players, r.Actors = Ready, server.Frame(), stats.Connections, server.Graph().Stats().Actors
		for _, g := range tools.Gateways() {
			r.Gateways = append(r.Gateways, knownGateway{ID: g.ID.String(), Players: len(g.Conns), Lag: g.Lag})
		}
	})
	if err != nil {
		return err
	}
	if err := tools.ServeGateways(m.endpoint); err != nil {
		m.close()
		return fmt.Errorf("cluster: %w", err)
	}
	return nil
}
