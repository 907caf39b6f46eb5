package replica

import (
	"errors"
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/mirror"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
)

// A serverSchema is what a session's numbers and bits mean. It is the client's own
// schema unless the server has described another. Only the decoder and the commands
// use it: all behind them is in the client's own terms.
type serverSchema struct {
	*schema.Catalog
	classes []*Class // by the server's number

	differs  bool          // without this, the rest are nil
	calls    []schema.Pair // by the server's number
	commands []int         // the server's number for each of the client's calls, or -1
}

// ownSchema is for a new session.
func (c *Client) ownSchema() serverSchema {
	for _, class := range c.world.classes {
		class.bridge = nil
	}
	return serverSchema{Catalog: c.catalog, classes: c.world.classes}
}

// call returns the client's side of one of the server's calls.
func (server *serverSchema) call(number int) schema.Pair {
	if server.differs {
		return server.calls[number]
	}
	return schema.Pair{Number: number}
}

// ServerBuild returns the number of the server's schema, or zero before the welcome.
func (c *Client) ServerBuild() uint32 {
	if !c.Connected() || c.session.replayed {
		return 0
	}
	return c.session.server.Build().Number
}

// takeDescription adapts to a server whose schema differs. That server has ignored all
// since the hello, so the client starts again.
func (s *session) takeDescription(r *bitio.Reader) {
	c, description := s.client, wire.ReadDescription(r)
	if s.welcomed || s.server.differs {
		r.Fail(wire.ErrMalformed)
	}
	if r.Err() != nil {
		return
	}
	server, err := c.adapt(description.JSON)
	if err != nil {
		s.end(netcore.Reason{Code: netcore.Incompatible, Text: err.Error()})
		return
	}
	s.server, s.levelsTold, s.view = server, 0, view{}
	s.uplink.restart(description.Limits)
	s.greet()
	s.repeatEarlyCommands()
}

func (c *Client) adapt(description []byte) (serverSchema, error) {
	catalog, err := schema.Parse(description)
	if err != nil {
		return serverSchema{}, fmt.Errorf("the server's schema differs, and its description cannot be read: %.400v", err) //nolint:errorlint // it is cut short
	}
	b := schema.NewBridge(catalog, c.catalog)
	if err := b.Err(); err != nil {
		return serverSchema{}, err
	}
	server := serverSchema{Catalog: catalog, differs: true, calls: b.Calls, commands: slices.Repeat([]int{-1}, len(c.catalog.Calls))}
	for _, pair := range b.Classes {
		class := &Class{def: pair.Placeholder, client: c, unknown: true}
		if pair.Number >= 0 {
			class = c.world.classes[pair.Number]
		}
		if pair.Plan != nil {
			class.bridge = mirror.NewBridge(pair.Plan, pair.Defaults)
		}
		server.classes = append(server.classes, class)
	}
	for number, pair := range b.Calls {
		if pair.Number >= 0 {
			server.commands[pair.Number] = number
		}
	}
	c.log.Logger().Info().Uint32("build", catalog.Build().Number).Int("changes", len(b.Changes)).Msg("adapted to the server's schema")
	return server, nil
}

// ErrServerLacks is the cause of an error for a command that the server's build does not have.
var ErrServerLacks = errors.New("the server's build does not have it")

// translate turns a command of the client's schema into the server's.
func (server *serverSchema) translate(def *schema.Call, command wire.Command) (wire.Command, error) {
	if !server.differs {
		return command, nil
	}
	command.Call = server.commands[command.Call]
	if command.Call < 0 {
		return command, ErrServerLacks
	}
	plan := server.calls[command.Call].Plan
	if plan == nil {
		return command, nil
	}
	args := layout.PtrOf(newState(def.Layout))
	err := def.Layout.Read(bitio.NewReader(command.Args), args, nil)
	if err == nil {
		command.Args, err = plan.EncodeCommand(args, wire.MaxCommandArguments)
	}
	return command, err
}
