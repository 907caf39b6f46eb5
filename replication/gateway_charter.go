package replication

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication/internal/follow"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// newServer returns one that is set up as a game server is.
func (g *Gateway) newServer(charter *relay.Charter) (*Server, error) {
	setup := charter.Setup
	schema, err := g.schemaFor(setup)
	if err != nil {
		return nil, err
	}
	rules, err := g.parsePolicy(charter.Policies[0])
	if err != nil {
		return nil, err
	}
	s, err := NewServer(schema, ServerConfig{
		Policy: rules, Setup: g.config.Setup, Workers: g.config.Workers, MaxConnections: g.config.MaxConnections, Logger: g.config.Logger,
		Timeout: setup.Timeout, Grace: setup.Grace, SecondLogin: AllowBoth, // the game server has the rule
		PacketsPerSecond: setup.PacketsPerSecond, BytesPerSecond: setup.BytesPerSecond, CommandsPerSecond: setup.CommandsPerSecond,
	})
	if err != nil {
		return nil, fmt.Errorf("the gateway cannot be set up as the game server is: %w", err)
	}
	for _, node := range setup.Nodes {
		if s.Graph().Node(node) == nil {
			return nil, fmt.Errorf("the game server has added a node %q of its own; build a gateway whose Setup adds it too", node)
		}
	}
	return s, nil
}

func (g *Gateway) schemaFor(setup *relay.Setup) (*Schema, error) {
	if g.config.Schema == nil {
		return g.standInFor(setup)
	}
	catalog, err := g.config.Schema.catalog()
	if err != nil {
		return nil, err
	}
	if _, err := follow.NewDialect(setup.Schema, catalog); err != nil {
		return nil, fmt.Errorf("the gateway's Schema is not the game server's; build both from the same code: %w", err)
	}
	return g.config.Schema, nil
}

// maxStandIns is how many schemas a gateway makes types for in its life, as Go never frees a type.
const maxStandIns = 64

func (g *Gateway) standInFor(setup *relay.Setup) (*Schema, error) {
	key := sha256.Sum256(fmt.Appendf(nil, "%q%s", setup.OpenOnMulticast, setup.Schema))
	if known := g.standIns[key]; known != nil {
		return known, nil
	}
	if len(g.standIns) == maxStandIns {
		return nil, fmt.Errorf("the gateway has served %d different schemas, and cannot free their types; start it again", maxStandIns)
	}
	schema, err := StandInSchema(introspect.Key{}, setup.Schema, setup.OpenOnMulticast...)
	if err == nil {
		g.standIns[key] = schema
	}
	return schema, err
}

// readCharter refuses what no game server would say. Whether the gateway can follow the rest is another matter.
func (g *Gateway) readCharter(body feed.Body) (*relay.Charter, error) {
	charter, err := g.charters.Read(body.Data)
	if err != nil || charter.Clock.TickRate <= 0 || body.Snapshot && (charter.Setup == nil || len(charter.Policies) != 1 || !json.Valid(charter.Setup.Schema)) {
		return nil, errors.Join(relay.ErrMalformed, err)
	}
	return charter, nil
}

func (g *Gateway) parsePolicy(p relay.Policy) (*policy.Policy, error) {
	if len(p.Text) == 0 {
		return policy.Default(), nil
	}
	parsed, err := policy.Parse(p.Name, p.Text, g.config.Options...)
	if err != nil {
		return nil, fmt.Errorf("the gateway cannot follow the game server's policy; "+
			"one with the game's own nodes or predicates needs a gateway that is built with them:\n%w", err)
	}
	return parsed, nil
}

func (game *gameServer) takeCharter(body feed.Body) error {
	charter, err := game.gateway.readCharter(body)
	if err != nil {
		return err
	}
	return game.followCharter(charter)
}

// followCharter fails for a policy that it cannot apply. A gateway that went on with an older one could
// reveal what is now secret, so it starts again. Of several servers' policies, the one applied last is in force.
func (game *gameServer) followCharter(charter *relay.Charter) error {
	u, s := game.upstream, game.server
	if charter.Setup != nil {
		var err error
		if game.held.Dialect, err = follow.NewDialect(charter.Setup.Schema, s.catalog); err != nil {
			return err
		}
	}
	for _, p := range charter.Policies {
		if err := u.reload(p); err != nil {
			return err
		}
	}
	if charter.Clock.TickRate != s.Graph().TickRate() {
		return errors.New("the game servers' tick rates differ")
	}
	s.clock, game.isOver = charter.Clock, game.isOver || charter.Closed
	for _, class := range charter.Sighted {
		if slices.Contains(u.sighted, class) {
			continue
		}
		if err := s.Graph().WatchSightings(class, u.noteSighting); err != nil {
			return err
		}
		u.sighted = append(u.sighted, class)
	}
	if charter.Shared != nil {
		return game.followShared(charter.Shared)
	}
	return nil
}

func (u *upstream) reload(p relay.Policy) error {
	if bytes.Equal(p.Text, u.policy.Text) {
		return nil
	}
	parsed, err := u.gateway.parsePolicy(p)
	if err != nil {
		return err
	}
	u.policy = p
	return u.server.SetPolicy(parsed)
}
