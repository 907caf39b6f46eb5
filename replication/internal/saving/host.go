package saving

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A Host is the parts of a server that are saved and restored.
type Host struct {
	World  *store.World
	Graph  *graph.Graph
	Codecs []*exact.Codec // by class number
	Data   []Datum

	// Merges is for a save of another game server of the same world. A key that is taken here is
	// dropped, as is a tombstone whose name has an actor.
	Merges bool
	// Skips, if set, says which actors not to load. It is given no state.
	Skips func(*Object) bool
	// HasClients says that someone may remember what has happened in the world.
	HasClients bool
}

// A Datum is a value of the game's own.
type Datum struct {
	Name  string
	Codec *exact.Codec
	Value reflect.Value // settable
}

// Compile returns the codecs of a catalog's classes. Its error names each field that cannot be saved.
func Compile(catalog *schema.Catalog) ([]*exact.Codec, error) {
	codecs := make([]*exact.Codec, len(catalog.Classes))
	var mistakes []error
	for number, def := range catalog.Classes {
		codec, err := exact.CompileFields(def.Layout.Type)
		if err != nil {
			mistakes = append(mistakes, fmt.Errorf("class %q: %w", def.Name, err))
		}
		codecs[number] = codec
	}
	if mistakes != nil {
		return nil, errors.Join(mistakes...)
	}
	return codecs, nil
}
