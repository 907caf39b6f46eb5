package schema

import (
	"errors"
	"reflect"

	"github.com/repgraph/repgraph/internal/layout"
)

// A Revision turns a schema into another build of the same game, for the simulator and for tuning.
// The Go types stay, so the same declarations serve a client of either.
type Revision struct {
	// Retag returns a field of a class or a call with the name and the tag that it has there.
	Retag func(owner string, f reflect.StructField) reflect.StructField
	// Defaults returns a class's there, given a copy of its present ones.
	Defaults func(class string, state reflect.Value) reflect.Value
	// Added has the names of empty classes and calls that only the new build has.
	Added []string
}

// Revise makes an empty schema the revision of another.
func (s *Schema) Revise(of *Schema, r Revision) error {
	of.mu.Lock()
	defer of.mu.Unlock()
	var mistakes []error
	classes, calls := map[*Class]*Class{}, map[*Call]*Call{}
	for _, old := range of.classes {
		def := *old
		var err error
		def.Layout, err = r.retagged(old.Name, old.Layout)
		if err == nil {
			state := old.NewState().Elem()
			state.Set(old.Defaults.Elem())
			def.Defaults, err = Quantized(def.Layout, r.Defaults(old.Name, state))
		}
		s.classes, classes[old], mistakes = append(s.classes, &def), &def, append(mistakes, err)
	}
	for _, old := range of.calls {
		def := *old
		var err error
		def.Layout, err = r.retagged(old.Name, old.Layout)
		s.calls, calls[old], mistakes = append(s.calls, &def), &def, append(mistakes, err)
	}
	for _, def := range s.calls {
		def.Target, def.Reply, def.Answers = classes[def.Target], calls[def.Reply], calls[def.Answers]
	}
	for _, name := range r.Added {
		s.AddClass(&Class{Name: name}, reflect.TypeFor[struct{}](), reflect.Value{})
		s.AddCall(&Call{Name: name}, reflect.TypeFor[struct{}](), nil)
	}
	if err := errors.Join(mistakes...); err != nil {
		return err
	}
	s.Name = of.Name
	catalog, err := s.Catalog()
	if err == nil {
		catalog.schema = of // whose declarations the game holds
	}
	return err
}

// retagged returns the layout of a struct that lies in memory as the old one's does, but for values of that.
func (r Revision) retagged(owner string, old *layout.Layout) (*layout.Layout, error) {
	var fields []reflect.StructField
	t, differs := old.Type, false
	for f := range t.Fields() {
		next := r.Retag(owner, f)
		fields, differs = append(fields, next), differs || next.Name != f.Name || next.Tag != f.Tag
	}
	if !differs {
		return old, nil
	}
	l, err := layout.Compile(reflect.StructOf(fields))
	if err == nil {
		l.Type, l.Whole.Type = t, t
	}
	return l, err
}
