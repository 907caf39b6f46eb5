package replication

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/policy"
)

// graphLike is a graph, or a driver that embeds one.
type graphLike interface {
	Config() graph.Config
	OnFault(func(error))
	SetData(any)
	Underlying() *graph.Graph
}

func newGraph(workers int) (*graph.Graph, error) {
	g, err := graph.New(graph.Config{})
	if err == nil {
		g.SetWorkers(workers)
	}
	return g, err
}

// setUpGraph is for the graph that the server has built.
func (s *Server) setUpGraph() error {
	if s.config.Setup != nil {
		if err := s.config.Setup(s.Graph()); err != nil {
			return err
		}
	}
	var classes []policy.Class
	for _, def := range s.catalog.Classes {
		if !def.Subobject {
			classes = append(classes, policy.Class{Name: def.Name, Spatial: def.Layout.HasPosition()})
		}
	}
	s.binding = policy.Bind(s.Graph(), classes...)
	s.warnOfUnservedGroups()
	return s.SetPolicy(s.config.Policy)
}

// warnOfUnservedGroups logs, once, that an actor was put in a group that no node
// serves. It is no fault: a game may want a team for its to=group fields alone.
func (s *Server) warnOfUnservedGroups() {
	warned := false
	s.Graph().OnInGroup(func(group string) {
		if warned || s.binding.HasGroupNode() {
			return
		}
		warned = true
		s.log.Logger().Warn().Str("group", group).Str("warning",
			`an actor was put in a group, but the policy has no group node, so members get it only by its route; `+
				`to send it to them at any distance, add "teams: group" under "nodes"`).Msg("policy")
	})
}

func (s *Server) followCustomDriver() {
	config := graph.Config{TickRate: 30}
	if g, ok := s.config.Driver.(graphLike); ok {
		config = g.Config()
	}
	config.TickRate = cmp.Or(s.config.TickRate, config.TickRate)
	s.follow(config, policy.Connection{})
}

// Graph returns the graph that drives the server or that its driver embeds, or else
// nil. Actors and connections have methods for what a game usually asks of it; for
// the rest, [AnyActor.InGraph] and [Conn.InGraph] give the handles that it takes.
func (s *Server) Graph() *graph.Graph {
	if g, ok := s.driver.Driver.(graphLike); ok {
		return g.Underlying()
	}
	return nil
}

// SetPolicy applies a policy, or with nil the default one, from the next frame.
// Actors that stay relevant do not blink. On an error, the old policy goes on.
func (s *Server) SetPolicy(p *policy.Policy) error {
	s.refusal = s.applyPolicy(p)
	return s.refusal
}

func (s *Server) applyPolicy(p *policy.Policy) error {
	if s.binding == nil {
		return errors.New("replication: a server with a custom Driver has no policy")
	}
	if p == nil {
		p = policy.Default()
	}
	if s.shard != nil && p.TickRate() != s.TickRate() {
		return errors.New("replication: the servers of a shared world keep one tick rate, so the policy cannot change it")
	}
	if err := s.binding.Apply(p); err != nil {
		return err
	}
	for _, warning := range p.Warnings() {
		s.log.Logger().Warn().Str("warning", fmt.Sprint(warning)).Msg("policy")
	}
	s.follow(s.Graph().Config(), p.Connection())
	s.capture.NotePolicy(relayedPolicy(p))
	if g := s.gateways; g != nil {
		g.charter.applied = append(g.charter.applied, relayedPolicy(p))
		g.exporter.FollowPolicy()
	}
	return nil
}

// follow takes up the settings that the driver does not apply. A new reliable
// queue's size is for the connections that come later.
func (s *Server) follow(config graph.Config, limits policy.Connection) {
	const onTheWire = 1200
	s.sender.SetPacketSize(cmp.Or(limits.PacketSize, onTheWire) - (onTheWire - netcore.MaxPacket))
	s.roster.flowConfig = &flow.Config{
		Timeout: s.config.Timeout, MaxQueue: cmp.Or(limits.ReliableQueue, 4<<20), MaxMessageIn: MaxCommandArguments + 64,
	}
	if config.TickRate != s.clock.TickRate {
		s.clock = wire.GameClock{TickRate: config.TickRate, Frame: s.Frame(), Time: s.Time()}
		for c := range s.Conns() {
			c.peer.tellClock()
		}
	}
	s.publisher.setUp(config.Up)
}

// WatchPolicy applies a policy file between frames: at once, and each time it is
// saved. A bad file leaves the old policy running, and is reported as a fault.
// Run it on a goroutine of its own. It returns nil when ctx ends, or an error if
// the file cannot be read at the start.
func (s *Server) WatchPolicy(ctx context.Context, path string, options ...policy.Option) error {
	return policy.Watch(ctx, path, func(p *policy.Policy, err error) {
		s.Do(func() {
			if err == nil {
				err = s.SetPolicy(p)
			}
			if err != nil {
				s.refusal = err
				s.Report(fmt.Errorf("the old policy stays in force: %w", err))
				return
			}
			s.log.Logger().Info().Str("path", path).Msg("policy applied")
		})
	}, options...)
}
