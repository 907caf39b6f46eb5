package exact

import (
	"fmt"
	"reflect"

	"github.com/repgraph/repgraph/internal/layout"
)

// Changes are what a game has said of how its types differ from those of older saves.
//
// A path is the name of a class or of the game's data, and then those of fields, joined
// by dots. Its last name is as it was saved, and those before are as they are today.
type Changes struct {
	// Renames has the next name of what is at a path.
	Renames map[string]string
	// Drops has the paths that may be dropped, where they have no place or do not fit it.
	Drops      map[string]bool
	Migrations []Migration

	// DropZeros lets any field be dropped where it is zero. It is for repgraph's own
	// records, in which zero means that a feature is not in use.
	DropZeros bool
}

// A Migration is the game's own way to read some saved fields.
type Migration struct {
	// Name is that of a class or of the game's data, whose Go type is State.
	Name  string
	State reflect.Type
	// Old has the fields that it reads, as they were saved.
	Old   *Codec
	Apply func(old, state layout.Ptr) error
}

// Follow returns today's name for one that was saved after a prefix, which is a path
// and its dot, or empty. IsSaved says which other names the save has there. A rename to
// one of those is older than the save, so its old name has been put to a new use.
func (c *Changes) Follow(prefix, name string, isSaved func(name string) bool) string {
	for range len(c.Renames) { // they may go round in a circle
		next, ok := c.Renames[prefix+name]
		if !ok || isSaved(next) {
			break
		}
		name = next
	}
	return name
}

// matches reports whether a type has all of the migration's old fields, exactly.
func (m *Migration) matches(t *Type) bool {
	if m.Old.Kind != Struct {
		return m.Old.equal(t)
	}
	for _, f := range m.Old.Fields {
		if !f.Type.equal(t.field(f.Name)) {
			return false
		}
	}
	return t.Kind == Struct
}

// Check returns an error if the migration is not for values of a codec.
func (m *Migration) Check(today *Codec) error {
	switch {
	case m.State != today.goType:
		return m.wrongState(today.goType)
	case m.matches(&today.Type):
		return fmt.Errorf("a migration of %q takes %v, which new saves have too, so it would run at every restore; "+
			"give a field another name or type", m.Name, &m.Old.Type)
	}
	return nil
}

// OldType returns the Go type of the migration's old fields.
func (m *Migration) OldType() reflect.Type { return m.Old.goType }

// CheckState returns an error if any migration of a name writes to another type than it has.
func (c *Changes) CheckState(name string, state reflect.Type) error {
	for _, m := range c.Migrations {
		if m.Name == name && m.State != state {
			return m.wrongState(state)
		}
	}
	return nil
}

func (m *Migration) wrongState(state reflect.Type) error {
	return fmt.Errorf("a migration of %q writes to a %v, where it should to a %v", m.Name, m.State, state)
}
