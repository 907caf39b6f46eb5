package replication

import (
	"github.com/repgraph/repgraph/netcore"
)

// ServerStats are a server's counts. Those of events run from its start.
type ServerStats struct {
	_ struct{}

	Frames      uint64
	Connections int
	Away        int // of those
	Objects     int // actors and subobjects

	// Bytes include packet headers, but not a transport's own.
	PacketsSent, BytesSent uint64
	// Updates counts the records of state sent, opens included.
	Updates     uint64
	PacketsLost uint64

	// Malformed counts packets, messages and commands that broke the format.
	Malformed uint64
	// RefusedCommands counts commands on an actor that the sender did not own,
	// those that have no handler, and requests past [MaxRequests].
	RefusedCommands uint64
	// Dropped counts connections that the server ended for a time-out, an
	// overflow, flooding or a broken protocol.
	Dropped uint64
	// Resumed counts the times that a client has come back on a new link.
	Resumed uint64
	// Faults counts what was given to [Server.OnFault].
	Faults uint64
}

// Stats returns the server's counts.
func (s *Server) Stats() ServerStats {
	sent := s.sender.Stats()
	return ServerStats{
		Frames: s.Frame() - 1, Connections: s.roster.count, Objects: s.world.Len(),
		PacketsSent: sent.PacketsSent, BytesSent: sent.BytesSent, Updates: sent.Updates, PacketsLost: sent.PacketsLost,
		Malformed: s.roster.malformed, RefusedCommands: s.commands.refused, Dropped: s.roster.dropped, Faults: s.log.Count(),
		Away: s.roster.resumes.away.Len(), Resumed: s.roster.resumes.count,
	}
}

// ClientStats are a client's counts for its present connection, or its last.
type ClientStats struct {
	_ struct{}

	netcore.Stats
	// Replicas is how many actors and subobjects have entered and not left.
	Replicas int
	// Queued is how many packets wait to be applied.
	Queued int
}

// Stats returns the client's counts.
func (c *Client) Stats() (stats ClientStats) {
	stats.Stats, stats.Replicas, stats.Queued = c.core.Stats()
	return stats
}
