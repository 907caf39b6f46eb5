package schema

import (
	"errors"
	"fmt"
	"slices"
)

// A Subject is a part of a schema.
type Subject struct {
	Kind  string // "schema", "class", or a kind of call, such as "command"
	Name  string
	Field string // its path, if it is only a field
}

func (s Subject) String() string {
	const longest = 200 // a name may come from the network
	if s.Field == "" {
		return fmt.Sprintf("%s %.*q", s.Kind, longest, s.Name)
	}
	return fmt.Sprintf("%s %.*q: field %.*q", s.Kind, longest, s.Name, longest, s.Field)
}

// A Change is one way in which a server's schema and a client's differ.
type Change struct {
	Subject
	// Server and Client say what it is on each side. One is empty if that side lacks it.
	Server, Client string
	// Refusal, unless it is empty, says why the two cannot play together.
	Refusal string
}

// Refusals returns the changes that cannot be bridged.
func (b *Bridge) Refusals() []Change {
	return slices.DeleteFunc(slices.Clone(b.Changes), func(c Change) bool { return c.Refusal == "" })
}

// Err names the first change that cannot be bridged, if there is any.
func (b *Bridge) Err() error {
	refusals := b.Refusals()
	if len(refusals) == 0 {
		return nil
	}
	first := refusals[0]
	text := fmt.Sprintf("%v is %.200s on the server and %.200s on the client: %s", first.Subject, first.Server, first.Client, first.Refusal)
	if len(refusals) > 1 {
		text += fmt.Sprintf(` (and %d more; see "repgraph schema diff")`, len(refusals)-1)
	}
	return errors.New(text)
}
