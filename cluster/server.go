package cluster

import (
	"fmt"

	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/replication"
)

// Serve makes a server the world's game server, which takes its players from the gateways. Call it before
// the server runs. Then run it as ever: it needs no transports, though it may have some of its own too.
func (c *Cluster) Serve(server *replication.Server) error {
	m, err := c.join(RoleServer, func(r *report) { describeServer(server, r) })
	if err != nil {
		return err
	}
	if err := server.Tools(introspect.Key{}).ServeGateways(m.endpoint); err != nil {
		m.close()
		return fmt.Errorf("cluster: %w", err)
	}
	return nil
}

func describeServer(server *replication.Server, r *report) {
	r.State, r.Frame, r.Players, r.Actors = Ready, server.Frame(), server.Stats().Connections, server.Graph().Stats().Actors
	for _, g := range server.Tools(introspect.Key{}).Gateways() {
		r.Gateways = append(r.Gateways, knownGateway{ID: g.ID.String(), Players: len(g.Conns), Lag: g.Lag})
	}
}
