package replication

import (
	"reflect"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/exact"
)

// Rename says that what older saves and replays have at a path now has another name. A path is the name of
// a class or of the game's data, and then those of fields, as in "Pawn.Stats.HP". Only its last
// name is an old one. The new name is a single one, such as "Health".
func (s *Schema) Rename(path, name string) { s.schema.Rename(path, name) }

// Drop lets a restore or a replay drop what older files have at a path, such as "Ghost" or
// "Pawn.Mana", where it has no place or does not fit it. A class's objects take their subobjects with them.
func (s *Schema) Drop(path string) { s.schema.Drop(path) }

// Migrate has f called for each object of a class, or for the game's data of that name, that
// was saved with all the fields of Old. Those must have exactly the names and types that were
// saved, and at least one must differ from today's, so that newer saves are left alone.
//
// State already has each saved field that still has a place and fits it. Migrations run in
// the order declared, before the world is touched, and an error from one ends the restore.
//
// In a replay, f is called for each change of such an object, or for each call of that name.
func Migrate[Old, T any](in *Schema, name string, f func(old Old, state *T) error) {
	m := exact.Migration{
		Name: name, State: reflect.TypeFor[T](),
		Apply: func(old, state layout.Ptr) error { return f(*layout.As[Old](old), layout.As[T](state)) },
	}
	var mistake error
	m.Old, mistake = exact.Compile(reflect.TypeFor[Old]())
	in.schema.AddMigration(m, mistake)
}
