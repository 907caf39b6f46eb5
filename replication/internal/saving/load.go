package saving

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/internal/savefile"
	"github.com/repgraph/repgraph/replication/internal/fault"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// Loaded is a save in today's Go types, which nothing keeps from its world.
type Loaded struct {
	savefile.World
	// Objects are in order of ID, so each subobject comes after its parent.
	Objects []Object
	data    []loadedDatum
}

// An Object is an actor or a subobject that is yet to be made.
type Object struct {
	ID    layout.ID
	Class *store.Class
	// PlacedState is nil if it is not placed, or has its State.
	State, PlacedState layout.Ptr
	// Facts is nil if they are all zero. Its fields' names are today's.
	Facts *savefile.Facts
}

type loadedDatum struct{ to, value reflect.Value }

// SetData gives the game its own values.
func (l *Loaded) SetData() {
	for _, datum := range l.data {
		datum.to.Set(datum.value)
	}
}

// A loader is the state of one [Load].
type loader struct {
	Loaded
	host    Host
	file    *savefile.File
	changes *exact.Changes
	budget  exact.Budget

	classes    []loadedClass // by index in the save
	classNames map[string]bool
	facts      *exact.Reader
	dropped    map[layout.ID]bool
}

// A loadedClass is zero if its objects are dropped.
type loadedClass struct {
	*store.Class
	reader *exact.Reader
}

// Load reads a save for a world, and does not change that. Its values may take a budget of memory.
func Load(file *savefile.File, host Host, changes *exact.Changes, budget exact.Budget) (_ *Loaded, err error) {
	l := &loader{host: host, file: file, changes: changes, budget: budget, dropped: map[layout.ID]bool{}}
	if err := errors.Join(l.matchClasses(), l.loadData()); err != nil {
		return nil, err
	}
	if l.World, err = file.ReadWorld(&l.budget); err != nil {
		return nil, err
	}
	for i := range l.Tombstones {
		l.Tombstones[i].Class = l.classToday(l.Tombstones[i].Class)
	}
	if l.facts, err = file.FactsReader(&l.budget); err != nil {
		return nil, err
	}
	actors, subobjects := file.Totals()
	l.Objects = make([]Object, 0, actors+subobjects)
	for saved := range file.Objects() {
		if err := l.loadObject(saved); err != nil {
			return nil, fault.In(l.classes[saved.Class].name(file.Classes[saved.Class]), saved.ID, err)
		}
	}
	if err := check(&l.Loaded, host); err != nil {
		return nil, err
	}
	return &l.Loaded, nil
}

func (c loadedClass) name(saved savefile.Class) string {
	if c.Class == nil {
		return saved.Name
	}
	return c.Def().Name
}

func (l *loader) classToday(saved string) string {
	return l.changes.Follow("", saved, func(name string) bool { return l.classNames[name] })
}

// mostMistakes is how many classes, or values of the game's, an error tells of.
const mostMistakes = 20

func (l *loader) matchClasses() error {
	l.classes, l.classNames = make([]loadedClass, len(l.file.Classes)), map[string]bool{}
	for _, saved := range l.file.Classes {
		l.classNames[saved.Name] = true
	}
	var mistakes []error
	for i := 0; i < len(l.classes) && len(mistakes) < mostMistakes; i++ {
		if l.file.Counts[i] == 0 {
			continue
		}
		if err := l.matchClass(i); err != nil {
			mistakes = append(mistakes, err)
		}
	}
	return errors.Join(mistakes...)
}

func (l *loader) matchClass(index int) error {
	saved, classes := l.file.Classes[index], l.host.World.Classes()
	name := l.classToday(saved.Name)
	number := slices.IndexFunc(classes, func(c *store.Class) bool { return c.Def().Name == name })
	hasPlace := number >= 0 && classes[number].Def().Subobject == saved.Subobject
	switch {
	case !hasPlace && (l.changes.Drops[saved.Name] || l.changes.Drops[name]):
		return nil
	case number < 0:
		return fmt.Errorf("the %d objects of class %.80q would be dropped; say what became of it with Schema.Rename or Schema.Drop",
			l.file.Counts[index], saved.Name)
	case !hasPlace:
		return fmt.Errorf("class %q has changed between actors and subobjects; let its objects go with Schema.Drop", name)
	}
	reader, err := l.host.Codecs[number].ReaderOf(saved.Type, name, l.changes, &l.budget)
	l.classes[index] = loadedClass{classes[number], reader}
	return err
}

func (l *loader) loadData() error {
	names := map[string]bool{}
	for _, saved := range l.file.Data {
		names[saved.Name] = true
	}
	var mistakes []error
	for i := 0; i < len(l.file.Data) && len(mistakes) < mostMistakes; i++ {
		saved := l.file.Data[i]
		today := l.changes.Follow("", saved.Name, func(name string) bool { return names[name] })
		if err := l.loadDatum(saved, today); err != nil {
			mistakes = append(mistakes, fmt.Errorf("data %.80q: %w", saved.Name, err))
		}
	}
	return errors.Join(mistakes...)
}

func (l *loader) loadDatum(saved savefile.Datum, name string) error {
	i := slices.IndexFunc(l.host.Data, func(d Datum) bool { return d.Name == name })
	if i < 0 && (l.changes.Drops[saved.Name] || l.changes.Drops[name]) {
		return nil
	} else if i < 0 {
		return errors.New("it would be dropped; give it to Server.AddSaveData before the restore, or use Schema.Rename or Schema.Drop")
	}
	datum := l.host.Data[i]
	reader, err := datum.Codec.ReaderOf(saved.Type, name, l.changes, &l.budget)
	if err != nil {
		return err
	}
	value := reflect.New(datum.Value.Type())
	value.Elem().Set(datum.Value) // what was not saved stays as it is
	l.data = append(l.data, loadedDatum{datum.Value, value.Elem()})
	return reader.Read(saved.Value, layout.PtrOf(value))
}

func (l *loader) loadObject(saved savefile.Object) (err error) {
	class := l.classes[saved.Class]
	o := Object{ID: saved.ID, Class: class.Class}
	if len(saved.Facts) > 0 && class.Class != nil {
		if o.Facts, err = l.loadFacts(saved.Facts, class); err != nil {
			return err
		}
	}
	if class.Class == nil || o.Facts != nil && l.dropped[layout.ID(o.Facts.Parent)] || l.host.Skips != nil && l.host.Skips(&o) {
		l.dropped[o.ID] = true
		return nil
	}
	if o.State, err = l.loadState(saved.State, class); err != nil {
		return err
	}
	if len(saved.PlacedState) > 0 {
		if o.PlacedState, err = l.loadState(saved.PlacedState, class); err != nil {
			return fmt.Errorf("as it was placed: %w", err)
		}
	}
	l.Objects = append(l.Objects, o)
	return nil
}

func (l *loader) loadState(saved []byte, class loadedClass) (layout.Ptr, error) {
	def := class.Def()
	if err := l.budget.Spend(1, def.Layout.Type.Size()); err != nil {
		return layout.Ptr{}, err
	}
	state := layout.PtrOf(def.NewState())
	if err := def.Layout.Copy(state, layout.PtrOf(def.Defaults)); err != nil {
		return state, err
	}
	return state, class.reader.Read(saved, state)
}

func (l *loader) loadFacts(saved []byte, class loadedClass) (*savefile.Facts, error) {
	f := new(savefile.Facts)
	if err := l.facts.Read(saved, layout.PtrTo(f)); err != nil {
		return nil, fmt.Errorf("its facts: %w", err)
	}
	rules := f.Fields
	f.Fields = nil
	for _, rule := range rules {
		today, mayDrop := class.reader.Follow(rule.Field)
		_, err := class.Def().Layout.Lookup(today)
		switch {
		case err == nil:
			rule.Field = today
			f.Fields = append(f.Fields, rule)
		case !mayDrop:
			return nil, fmt.Errorf("what SetCondition or SetReplicated said of %.80q would be dropped; "+
				"say what became of that field with Schema.Rename or Schema.Drop", rule.Field)
		}
	}
	return f, nil
}
