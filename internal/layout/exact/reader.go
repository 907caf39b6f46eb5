package exact

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/repgraph/repgraph/internal/guard"
	"github.com/repgraph/repgraph/internal/layout"
)

// A Reader reads values that were saved as one type into the Go type of a codec.
type Reader struct {
	name       string
	saved      *Type
	changes    *Changes
	read       readFunc // nil if migrations take the whole value
	migrations []migrationStep
	in         decoder
}

type migrationStep struct {
	*Migration
	readOld readFunc
}

// A Budget is how many more bytes of memory the readers that share it may allocate.
type Budget int64

// ErrTooLarge is the cause of the error for values that would overrun a [Budget].
var ErrTooLarge = errors.New("it would take too much memory for a file of its size")

// Spend takes some values of one size from the budget.
func (b *Budget) Spend(count int, size uintptr) error {
	if size > 0 && int64(count) > int64(*b)/int64(size) {
		return ErrTooLarge
	}
	*b -= Budget(int64(count) * int64(size))
	return nil
}

// ReaderOf returns a reader of what was saved as a type, under the name that a class or
// the game's data has today. Its error names each field that would be dropped.
func (c *Codec) ReaderOf(saved *Type, name string, changes *Changes, budget *Budget) (*Reader, error) {
	r := &Reader{name: name, saved: saved, changes: changes, in: decoder{budget: budget}}
	migrated, takesAll := map[string]bool{}, false
	for i := range changes.Migrations {
		m := &changes.Migrations[i]
		if m.Name != name || !m.matches(saved) {
			continue
		}
		if err := m.Check(c); err != nil {
			return nil, err
		}
		old := planner{changes: &Changes{}, takesSome: true}
		r.migrations = append(r.migrations, migrationStep{m, old.plan(saved, m.Old, name)})
		takesAll = takesAll || m.Old.Kind != Struct || c.Kind != Struct && len(m.Old.Fields) == len(saved.Fields)
		for _, f := range m.Old.Fields {
			migrated[name+"."+f.Name] = true
		}
	}
	if takesAll {
		return r, nil
	}
	p := planner{changes: changes, migrated: migrated}
	r.read = p.planOrDrop(saved, c, name, changes.Drops[name])
	return r, errors.Join(p.mistakes...)
}

// Read reads one value. Fields that were not saved keep what they hold, and it writes to
// nothing that the value points to.
func (r *Reader) Read(data []byte, into layout.Ptr) error {
	if r.read != nil {
		if err := r.in.run(r.read, data, into); err != nil {
			return err
		}
	}
	for _, m := range r.migrations {
		old := layout.PtrOf(reflect.New(m.Old.goType))
		err := r.in.run(m.readOld, data, old)
		if err != nil {
			return err
		}
		if panicked := guard.Call("its migration", func() { err = m.Apply(old, into) }); panicked != nil {
			return panicked
		}
		if err != nil {
			return fmt.Errorf("its migration: %w", err)
		}
	}
	return nil
}

// Follow returns today's dotted path of a field within nested structs, and whether the game lets it be dropped.
func (r *Reader) Follow(savedPath string) (path string, mayDrop bool) {
	prefix, within := r.name+".", r.saved
	for name := range strings.SplitSeq(savedPath, ".") {
		today := r.changes.Follow(prefix, name, func(other string) bool { return within.field(other) != nil })
		mayDrop = mayDrop || r.changes.Drops[prefix+name] || r.changes.Drops[prefix+today]
		prefix += today + "."
		if within = within.field(name); within == nil {
			within = &Type{}
		}
	}
	return prefix[len(r.name)+1 : len(prefix)-1], mayDrop
}
