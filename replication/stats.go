package replication

// ServerStats are a server's counts. Those of events run from its start.
type ServerStats struct {
	_ struct{}

	Frames      uint64
	Connections int
	Objects     int // actors and subobjects

	// Bytes include packet headers, but not a transport's own.
	PacketsSent, BytesSent uint64
	// Updates counts the records of state sent, opens included.
	Updates     uint64
	PacketsLost uint64

	// Malformed counts packets, messages and commands that broke the format.
	Malformed uint64
	// RefusedCommands counts commands on an actor that the sender did not own,
	// and those that have no handler.
	RefusedCommands uint64
	// Dropped counts connections that the server ended for a time-out, an
	// overflow, flooding or a broken protocol.
	Dropped uint64
	// Faults counts what was given to [Server.OnFault].
	Faults uint64
}

// Stats returns the server's counts.
func (s *Server) Stats() ServerStats {
	stats := s.stats
	stats.Frames, stats.Connections, stats.Objects = s.frame-1, s.count, len(s.world.byID)
	stats.Faults = s.log.faults
	return stats
}
