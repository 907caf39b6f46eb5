package dynamic

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/guard"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/internal/layout/mirror"
)

// A migration is one of the game's, with the way from a shape to its old fields.
type migration struct {
	*exact.Migration
	old *Bridge
}

// migrationsFor returns those that are meant for a recorded shape.
func migrationsFor(from *Shape, to *layout.Layout, name string, changes *exact.Changes) (found []migration) {
	for i := range changes.Migrations {
		m := &changes.Migrations[i]
		if m.Name != name {
			continue
		}
		old, err := layout.Compile(m.OldType())
		if err != nil || !isMeantFor(leavesOf(old.Fields), leavesOf(from.fields), leavesOf(to.Fields)) {
			continue // its fields were saved, and not replicated
		}
		b := planBridge(from, old, name, planner{changes: new(exact.Changes)})
		b.losses = nil // it need not read every field
		found = append(found, migration{m, b})
	}
	return found
}

// isMeantFor reports whether a replay has all of a migration's old fields, and is not one that
// today's build could have recorded. A replay knows a field's range, but not its Go type.
func isMeantFor(old, recorded, today []leaf) (outdated bool) {
	for _, o := range old {
		then, now := nodeAt(recorded, o.path), nodeAt(today, o.path)
		if !couldBe(then, o.node) {
			return false
		}
		outdated = outdated || !couldBe(then, now) || then.Outline() == o.node.Outline() && then.Outline() != now.Outline()
	}
	return outdated
}

func nodeAt(leaves []leaf, path string) *layout.Node {
	if i := slices.IndexFunc(leaves, func(l leaf) bool { return l.path == path }); i >= 0 {
		return leaves[i].node
	}
	return nil
}

// couldBe reports whether two types, of which either may be nil, could differ only in tags and in the widths of integers.
func couldBe(a, b *layout.Node) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case familyOf(a.Kind) != familyOf(b.Kind) || a.Length != b.Length:
		return false
	case a.Kind == layout.KindInt || b.Kind == layout.KindInt:
		return a.Kind == b.Kind
	case familyOf(a.Kind) == layout.KindInt:
		return a.Scalar.Wide() == b.Scalar.Wide()
	case familyOf(a.Kind) == layout.KindVector:
		return true
	case a.Kind == layout.KindStruct:
		sameLeaf := func(a, b leaf) bool { return a.path == b.path && couldBe(a.node, b.node) }
		return slices.EqualFunc(appendLeaves(nil, leaf{node: a}), appendLeaves(nil, leaf{node: b}), sameLeaf)
	}
	return couldBe(a.Key, b.Key) && couldBe(a.Elem, b.Elem)
}

func migratedPaths(name string, migrations []migration) map[string]bool {
	paths := map[string]bool{}
	for _, m := range migrations {
		for _, l := range leavesOf(m.old.to.Fields) {
			paths[name+"."+l.path] = true
		}
	}
	return paths
}

func (m migration) run(state layout.Ptr, values source) error {
	old := layout.PtrOf(reflect.New(m.old.to.Type))
	err := m.old.fill(old, values)
	if err != nil {
		return err
	}
	if panicked := guard.Call("its migration", func() { err = m.Apply(old, state) }); panicked != nil {
		return panicked
	}
	if err != nil {
		return fmt.Errorf("its migration: %w", err)
	}
	return nil
}

// migratedPatch has every field, since a migration may write any. The mirror finds which have changed.
func (b *Bridge) migratedPatch(values source, open bool) (*mirror.Patch, error) {
	state, err := b.copyOfDefaults()
	if err == nil {
		err = b.fill(state, values)
	}
	p := b.patches.NewPatch(b.to, open)
	for i := 0; i < len(b.to.Fields) && err == nil; i++ {
		f := &b.to.Fields[i]
		err = p.Set(i, func(dst unsafe.Pointer) error {
			f.Node.Assign(dst, f.In(state.Addr()))
			return nil
		})
	}
	return p, err
}

// copyOfDefaults shares no memory with them.
func (b *Bridge) copyOfDefaults() (layout.Ptr, error) {
	state := layout.PtrOf(reflect.New(b.to.Type))
	if b.to.Whole.Value(b.defaults.Addr()).IsZero() { // which need not be valid
		return state, nil
	}
	var w bitio.Writer
	if err := b.to.Write(&w, b.defaults, nil, nil); err != nil {
		return state, err
	}
	return state, b.to.Read(bitio.NewReader(w.Data()), state, nil)
}
