package loadtest

import (
	"fmt"
	"math/rand/v2"

	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/suggest"
	"github.com/repgraph/repgraph/replication"
)

// A program is a script that has been checked against a schema. All bots share it, and none changes it.
type program struct {
	levels  []string
	actions []action
	// needsActors says that a command is on an actor, which a bot must read the world to find.
	needsActors bool
}

// An action is a line of a script, with the arguments that a bot picks from.
type action struct {
	scriptLine
	def     *schema.Call
	choices []layout.Ptr
}

func compile(script *Script, game *replication.Schema, seed uint64) (*program, error) {
	client, err := replication.NewClient(game, replication.ClientConfig{})
	if err != nil || script == nil {
		return new(program), err
	}
	for _, level := range script.levels {
		if err := client.LoadLevel(level); err != nil {
			return nil, fmt.Errorf("%s: %w", script.name, err)
		}
	}
	commands := map[string]*schema.Call{}
	for _, def := range client.Tools(introspect.Key{}).Catalog().Calls {
		if def.Command {
			commands[def.Name] = def
		}
	}
	p, random := &program{levels: script.levels}, rand.New(rand.NewPCG(seed, 0))
	for _, line := range script.lines {
		def := commands[line.call]
		if def == nil {
			return nil, fmt.Errorf("%s:%d: the game has no command %.60q%s", script.name, line.number, line.call, suggest.HintFrom(line.call, commands))
		}
		choices, err := drawArguments(def, line.args, random)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %s: %w", script.name, line.number, def.Name, err)
		}
		p.actions = append(p.actions, action{line, def, choices})
		p.needsActors = p.needsActors || def.Target != nil
	}
	return p, nil
}
