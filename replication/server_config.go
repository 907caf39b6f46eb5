package replication

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/policy"
)

// ServerConfig configures a [Server]. The zero value is a good one.
type ServerConfig struct {
	_ [0]func()

	// Policy says which actors go to whom, and how often. Nil means [policy.Default].
	Policy *policy.Policy
	// Setup, if set, is given the graph before the policy is applied, to add
	// groups and the nodes that the policy leaves to the game.
	Setup func(*graph.Graph) error
	// Workers is how many goroutines share the connections. Zero means one for
	// each processor. The packets do not depend on it.
	Workers int

	// Driver, if set, takes the place of the graph that the server would build. The
	// three fields above are then unused, and TickRate gives the frames a second.
	// Zero means the rate of a driver that is a graph, and otherwise 30.
	Driver   Driver
	TickRate int

	// MaxConnections is how many clients it takes. Zero means 65,536.
	MaxConnections int
	// Timeout is how long a client may be silent. Zero means 10 s.
	Timeout time.Duration
	// Grace is how long a connection whose link has dropped waits for its client to
	// resume it, up to a day. Zero means that it ends with its link.
	Grace time.Duration
	// SecondLogin is the rule for an identity that joins twice. Zero means [ReplaceFirst]
	// if there is a Grace, and otherwise [AllowBoth].
	SecondLogin SecondLogin
	// These bound what each client may send in a second. Clients are told them and
	// pace themselves; one that does not is dropped. Zero means 500 packets, 256 kB
	// and 1,000 commands, and [graph.Unlimited] means no limit. A client needs 20
	// packets and 4 kB, and is allowed those whatever is given.
	PacketsPerSecond, BytesPerSecond, CommandsPerSecond int

	// Autosave, if it has a Path, keeps the world in that file.
	Autosave Autosave

	// ServerID, from 0 to 1023, goes into every [ID], to tell servers apart.
	ServerID int
	// FindUnmarkedWrites compares every object in every frame, so that a write made
	// without [Actor.Edit] is reported at once. Otherwise a few are compared in each.
	FindUnmarkedWrites bool
	// Logger gets joins, leaves, warnings and faults. With the zero value, warnings
	// and faults go to standard error, unless [Server.OnFault] takes them.
	Logger zerolog.Logger
}

// complete checks the settings, and fills in their defaults.
func (c *ServerConfig) complete() error {
	switch {
	case c.ServerID < 0 || c.ServerID >= 1<<layout.ServerBits:
		return fmt.Errorf("replication: ServerID is %d; use 0 to %d", c.ServerID, 1<<layout.ServerBits-1)
	case c.TickRate < 0 || c.TickRate > graph.MaxTickRate:
		return fmt.Errorf("replication: TickRate is %d; use 1 to %d", c.TickRate, graph.MaxTickRate)
	case c.TickRate != 0 && c.Driver == nil:
		return errors.New("replication: TickRate is for a custom Driver; set tick_rate in the policy")
	case c.Driver != nil && (c.Policy != nil || c.Setup != nil):
		return errors.New("replication: with a custom Driver, Policy and Setup would go unused; remove them")
	case min(c.Workers, c.MaxConnections, c.PacketsPerSecond, c.BytesPerSecond, c.CommandsPerSecond) < 0 || c.Timeout < 0:
		return errors.New("replication: a count, limit or time in ServerConfig is negative; use zero for its default")
	case c.Grace != 0 && (c.Grace < time.Millisecond || c.Grace > wire.MaxGrace):
		return fmt.Errorf("replication: Grace is %v; use zero, or from 1ms to %v", c.Grace, wire.MaxGrace)
	case c.SecondLogin > AllowBoth:
		return fmt.Errorf("replication: SecondLogin is %d; use ReplaceFirst, KeepFirst or AllowBoth", c.SecondLogin)
	}
	if c.Grace > 0 {
		c.SecondLogin = cmp.Or(c.SecondLogin, ReplaceFirst)
	}
	c.SecondLogin = cmp.Or(c.SecondLogin, AllowBoth)
	c.MaxConnections = cmp.Or(c.MaxConnections, 1<<16)
	c.Timeout = cmp.Or(c.Timeout, 10*time.Second)
	c.PacketsPerSecond = cmp.Or(c.PacketsPerSecond, 500)
	c.BytesPerSecond = cmp.Or(c.BytesPerSecond, 256_000)
	c.CommandsPerSecond = cmp.Or(c.CommandsPerSecond, 1000)
	return nil
}
