package replication

import (
	"bytes"
	"errors"

	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A Schema is the classes and calls that a server and its clients agree on. The
// order in which they are declared does not matter. One schema can serve many
// servers and clients, each of which knows what was declared before it was made.
type Schema struct{ schema schema.Schema }

// NewSchema returns an empty schema. A mistake in what is then declared is
// reported by [NewServer] and [NewClient].
func NewSchema(name string) *Schema { return &Schema{schema.Schema{Name: name}} }

// SetBuild gives this release of the game a number, which should rise with each.
// A server or a client refuses a peer whose number is below oldest. Until it is
// called, both are zero.
func (s *Schema) SetBuild(number, oldest uint32) {
	s.schema.SetBuild(schema.Build{Number: number, Oldest: oldest})
}

func (s *Schema) catalog() (*schema.Catalog, error) {
	if s == nil {
		return nil, errors.New("replication: the schema is nil; make one with NewSchema")
	}
	return s.schema.Catalog()
}

// MarshalJSON describes the schema for decoders that lack its Go types, in the
// form that docs/protocol.md gives.
func (s *Schema) MarshalJSON() ([]byte, error) {
	c, err := s.catalog()
	if err != nil {
		return nil, err
	}
	return bytes.Clone(c.JSON), nil
}

// The limits of the protocol.
const (
	// MaxState is the most bytes that one actor, with its subobjects, can encode to.
	MaxState = wire.MaxState
	// MaxCallArguments is the most bytes that a call's arguments can encode to.
	MaxCallArguments = wire.MaxCallArguments
	// MaxCommandArguments is the same for a command.
	MaxCommandArguments = wire.MaxCommandArguments
	// MaxRequests is how many of a connection's requests can wait for their replies.
	MaxRequests = wire.MaxRequests
	// MaxLevels is how many levels a client can have loaded.
	MaxLevels = wire.MaxLevels
	// MaxNameLength is the most bytes in the name of a level or a placed actor.
	MaxNameLength = wire.MaxNameLength
	// MaxSubobjectDepth is how deep subobjects can nest.
	MaxSubobjectDepth = store.MaxDepth
)
