package replication

import (
	"reflect"

	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// A charterWriter tells gateways how a game server has its players served.
type charterWriter struct {
	server   *Server
	applied  []relay.Policy // in this frame
	sighted  int            // classes that have been told of
	closed   bool           // likewise
	shared   *relay.Shared  // likewise
	charters exact.Of[relay.Charter]
}

func relayedPolicy(p *policy.Policy) relay.Policy {
	name, text := p.Source()
	return relay.Policy{Name: name, Text: text}
}

func (w *charterWriter) current() *relay.Charter {
	s := w.server
	c := &relay.Charter{Clock: s.clock, Closed: s.roster.closed}
	if s.shard != nil {
		c.Shared = s.shard.shared()
	}
	for number, sight := range s.sights {
		if def := s.catalog.Classes[number]; sight != nil && !def.Subobject {
			c.Sighted = append(c.Sighted, def.Name)
		}
	}
	return c
}

// changes returns the body for this frame, or nil if there is none.
func (w *charterWriter) changes() []byte {
	s, sighted := w.server, 0
	for _, sight := range s.sights {
		if sight != nil {
			sighted++
		}
	}
	if w.applied == nil && sighted == w.sighted && s.roster.closed == w.closed && (s.shard == nil || reflect.DeepEqual(s.shard.shared(), w.shared)) {
		return nil
	}
	c := w.current()
	c.Policies, w.applied, w.sighted, w.closed, w.shared = w.applied, nil, sighted, c.Closed, c.Shared
	return w.charters.Append(nil, c)
}

func (w *charterWriter) snapshot() []byte {
	s, c := w.server, w.current()
	config := &s.config
	c.Policies = []relay.Policy{relayedPolicy(s.binding.Policy())}
	c.Setup = &relay.Setup{
		Schema: s.catalog.JSON, Timeout: config.Timeout, Grace: config.Grace,
		PacketsPerSecond: config.PacketsPerSecond, BytesPerSecond: config.BytesPerSecond, CommandsPerSecond: config.CommandsPerSecond,
	}
	for _, def := range s.catalog.Classes {
		if def.OpenOnMulticast {
			c.Setup.OpenOnMulticast = append(c.Setup.OpenOnMulticast, def.Name)
		}
	}
	c.Setup.Nodes = s.ownNodes()
	return w.charters.Append(nil, c)
}

// ownNodes returns the names of those that the game has added beside its policy's.
func (s *Server) ownNodes() (names []string) {
	for name := range s.Graph().Nodes() {
		if !s.binding.Built(name) {
			names = append(names, name)
		}
	}
	return names
}
