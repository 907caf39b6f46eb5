package replication

import (
	"errors"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/capture"
)

// Capture implements [introspect.Server].
func (t tools) Capture() (take func() []byte, stop func(), err error) {
	s := t.server
	switch {
	case s.binding == nil:
		return nil, nil, errors.New("a server with a custom Driver cannot be captured, as a capture is played with a policy")
	case s.capture != nil:
		return nil, nil, errors.New("the server is being captured already; close that recorder first")
	}
	setup := capture.Setup{OpenOnMulticast: s.catalog.OpenOnMulticast(), Nodes: s.ownNodes(), Players: s.roster.count, Clustered: s.gateways != nil}
	c := capture.New(s.world, s.Graph(), setup, func(conn graph.Conn) (netcore.Stats, bool) {
		p := s.roster.find(conn)
		return p.stats(), p.resume.place != nil
	})
	c.NotePolicy(relayedPolicy(s.binding.Policy()))
	for _, p := range s.roster.joined {
		if p != nil {
			c.Join(p.handle, p.from.Identity, p.out.LoadedLevels)
		}
	}
	s.capture = c
	s.binding.WatchAnswers(c.NoteAnswer)
	return c.Take, func() {
		s.capture = nil
		s.binding.WatchAnswers(nil)
		c.Stop()
	}, nil
}
