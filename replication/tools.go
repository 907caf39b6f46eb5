package replication

import (
	"errors"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/replayfile"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/replication/internal/recording"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// Tools is for repgraph's own recorder, inspector, rewinding and simulator, and is no part
// of the API: no other module can name its argument.
func (s *Server) Tools(introspect.Key) introspect.Server { return tools{s} }

// Revised is for repgraph's own simulator, and like [Server.Tools] is no part of the API.
func (s *Schema) Revised(_ introspect.Key, r schema.Revision) (*Schema, error) {
	revised := new(Schema)
	return revised, revised.schema.Revise(&s.schema, r)
}

// tools routes each of their requests to the part of a server that can answer it.
type tools struct{ server *Server }

// Record implements [introspect.Server].
func (t tools) Record(sink replayfile.Recorder, player graph.Conn) (stop func(), err error) {
	return t.record(sink, player, layout.Replay)
}

// RecordAsSent implements [introspect.Server].
func (t tools) RecordAsSent(sink replayfile.Recorder, player graph.Conn) (stop func(), err error) {
	return t.record(sink, player, 0)
}

func (t tools) record(sink replayfile.Recorder, player graph.Conn, added layout.Traits) (stop func(), err error) {
	s := t.server
	if s.recordings.Driver == nil {
		return nil, errors.New("the server's custom Driver is not Recordable")
	}
	var follow recording.Player
	if c := s.ConnOf(player); c != nil {
		if c.peer.remote != nil {
			return nil, errors.New("only its gateway knows what this player is sent; record on the server that GatewayConfig.OnMirror gives")
		}
		follow = recording.Player{Handle: player, Traits: c.peer.out.Traits, Added: added}
	}
	return s.recordings.Start(sink, s.catalog.JSON, follow)
}

// Weigh implements [introspect.Server].
func (t tools) Weigh(p *graph.Plan, a graph.Actor, number graph.Channel, add func(field string, bits int)) {
	t.server.sender.Weigh(p, a, number, add)
}

// IDOf implements [introspect.Server].
func (t tools) IDOf(a graph.Actor) layout.ID {
	if o := t.server.world.Actor(store.Handle(a)); o != nil {
		return o.ID()
	}
	return 0
}

// ServeGateways implements [introspect.Server].
func (t tools) ServeGateways(endpoint *feed.Endpoint) error { return t.server.serveGateways(endpoint) }

// ShareWorld implements [introspect.Server].
func (t tools) ShareWorld(endpoint *feed.Endpoint, config introspect.ShardConfig) (introspect.Shard, error) {
	_, err := t.server.shareWorld(endpoint, config)
	return t.Shard(), err
}

// Shard implements [introspect.Server].
func (t tools) Shard() introspect.Shard {
	if t.server.shard == nil {
		return nil
	}
	return t.server.shard
}

// Gateways implements [introspect.Server].
func (t tools) Gateways() (all []introspect.Gateway) {
	s := t.server
	if s.gateways == nil {
		return nil
	}
	for _, session := range s.gateways.sessions {
		g := introspect.Gateway{ID: session.gateway, Lag: int(s.Frame() - 1 - min(session.played, s.Frame()-1))}
		for _, seat := range session.seats {
			if seat.remote != nil {
				g.Conns = append(g.Conns, seat.remote.peer.handle)
			}
		}
		all = append(all, g)
	}
	return all
}

// SetRandom implements [introspect.Server].
func (t tools) SetRandom(fill func([]byte)) { t.server.roster.resumes.tickets.random = fill }

// DisableFastPaths implements [introspect.Server].
func (t tools) DisableFastPaths(paths fastpath.Set) {
	s := t.server
	s.world.DisableFastPaths(paths)
	s.sender.DisableFastPaths(paths)
	s.publisher.disabled = paths
	if g, ok := s.driver.Driver.(interface{ DisableFastPaths(fastpath.Set) }); ok {
		g.DisableFastPaths(paths)
	}
}

// SetSaveTurn implements [introspect.Server].
func (t tools) SetSaveTurn(actors int) { t.server.saves.turn = actors }

// FinishSaves implements [introspect.Server].
func (t tools) FinishSaves() { t.server.saves.finish() }
