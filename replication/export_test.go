package replication

// SkipToFrame stands in for years of frames in which nothing happens. The server
// must have a driver that does not count them.
func (s *Server) SkipToFrame(frame uint64) { s.world.SkipTo(frame) }
