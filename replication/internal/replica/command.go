package replica

import (
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/fault"
)

// addCommand queues one that is in the client's own terms.
func (s *session) addCommand(def *schema.Call, own wire.Command) error {
	command, err := s.server.translate(def, own)
	if err != nil {
		return err
	}
	reliable := def.Reliable || s.server.Calls[command.Call].Reliable || len(command.Args) > flow.MaxPayload-3*wire.CallOverhead
	err = s.uplink.addCommand(command, reliable, s.server.Catalog)
	if err == nil && reliable && !s.welcomed && !s.server.differs {
		s.early = append(s.early, earlyCommand{def, own})
	}
	return err
}

// An earlyCommand was sent before the client knew whether the server's schema is its own.
type earlyCommand struct {
	def *schema.Call
	wire.Command
}

// repeatEarlyCommands sends those again, under the same numbers, to a server whose schema is not.
func (s *session) repeatEarlyCommands() {
	var failed []uint64
	for _, early := range s.early {
		if err := s.addCommand(early.def, early.Command); err != nil {
			s.client.notifier.noteFault(&fault.Fault{Class: early.def.Name, Err: err})
			failed = append(failed, early.Number)
		}
	}
	s.early = nil
	s.client.failRequests(failed) // last, since a callback may send more
}
