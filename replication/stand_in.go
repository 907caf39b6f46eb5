package replication

import (
	"fmt"

	"github.com/repgraph/repgraph/internal/introspect"
)

// StandInSchema is for repgraph's own programs that run a server without the game's
// code, and is no part of the API: no other module can name its first argument. It takes
// what [Schema.MarshalJSON] wrote, and the names of the classes that are [OpenOnMulticast].
func StandInSchema(_ introspect.Key, description []byte, openOnMulticast ...string) (*Schema, error) {
	s := new(Schema)
	if err := s.schema.StandIn(description, openOnMulticast); err != nil {
		return nil, fmt.Errorf("replication: %w", err)
	}
	return s, nil
}
