package dynamic

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/internal/layout/mirror"
)

// A Bridge carries values of a [Shape] into a [layout.Layout] that may have changed
// since. Fields and members match by name. What would be dropped or cut is an error,
// unless the game's changes allow it.
type Bridge struct {
	from       *Shape
	to         *layout.Layout
	defaults   layout.Ptr
	routes     [][]route // for each of the layout's fields
	losses     []loss
	migrations []migration
	patches    mirror.Patches
}

// A route leads from a leaf of the shape to one of the layout.
type route struct {
	from, to leaf
	adopt    adoptFunc
}

// A loss says why one of the shape's fields, or a part of it, has no place. That matters
// only if the replay holds the field.
type loss struct {
	field int
	err   error
}

// NewBridge matches the fields of a shape with those of a layout, which has a name today.
// What the shape lacks is taken from the defaults.
func NewBridge(from *Shape, to *layout.Layout, defaults layout.Ptr, name string, changes *exact.Changes) *Bridge {
	migrations := migrationsFor(from, to, name, changes)
	b := planBridge(from, to, name, planner{changes: changes, migrated: migratedPaths(name, migrations)})
	b.defaults, b.migrations = defaults, migrations
	return b
}

func planBridge(from *Shape, to *layout.Layout, name string, p planner) *Bridge {
	b := &Bridge{from: from, to: to, routes: make([][]route, len(to.Fields))}
	for _, pair := range p.pair(leavesOf(from.fields), leavesOf(to.Fields), name) {
		if pair.err != nil {
			b.losses = append(b.losses, loss{pair.from.field, pair.err})
		} else {
			b.routes[pair.to.field] = append(b.routes[pair.to.field], pair.route)
		}
	}
	return b
}

// A source gives the loose value of each of a shape's fields, or nil for zero.
type source func(field int) any

// Patch returns an update with some of v's fields or, for a nil mask, an open.
// It lasts until [Bridge.Reset].
func (b *Bridge) Patch(v *State, fields layout.Mask, names layout.Names) (*mirror.Patch, error) {
	values := func(field int) any { return b.from.loose(v, field, names) }
	if len(b.migrations) > 0 {
		return b.migratedPatch(values, fields == nil)
	}
	if err := b.checkLosses(values); err != nil {
		return nil, err
	}
	p := b.patches.NewPatch(b.to, fields == nil)
	for i, routes := range b.routes {
		if !slices.ContainsFunc(routes, func(r route) bool { return fields == nil || fields.Has(r.from.field) }) {
			continue
		}
		err := p.Set(i, func(dst unsafe.Pointer) error {
			f := &b.to.Fields[i]
			f.Node.Assign(dst, f.In(b.defaults.Addr()))
			return b.adoptField(i, dst, values)
		})
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Reset ends the life of the patches so far.
func (b *Bridge) Reset() { b.patches.Reset() }

// Fill sets the fields of v from what [Shape.Read] returned.
func (b *Bridge) Fill(v layout.Ptr, values map[string]any) error {
	return b.fill(v, func(field int) any { return values[b.from.fields[field].Name] })
}

func (b *Bridge) fill(v layout.Ptr, values source) error {
	if err := b.checkLosses(values); err != nil {
		return err
	}
	for i := range b.to.Fields {
		f := &b.to.Fields[i]
		if err := b.adoptField(i, f.In(v.Addr()), values); err != nil {
			return layout.InField(f.Name, err)
		}
	}
	for _, m := range b.migrations {
		if err := m.run(v, values); err != nil {
			return err
		}
	}
	return nil
}

func (b *Bridge) adoptField(field int, p unsafe.Pointer, values source) error {
	fetched, value := -1, any(nil)
	for _, r := range b.routes[field] {
		if r.from.field != fetched {
			fetched, value = r.from.field, values(r.from.field)
		}
		if err := r.follow(p, value); err != nil {
			return err
		}
	}
	return nil
}

// follow sets a leaf within the field at p, from the loose value of the recorded field.
func (r *route) follow(p unsafe.Pointer, loose any) error {
	for _, key := range r.from.keys {
		members, _ := loose.(map[string]any)
		loose = members[key]
	}
	err := r.adopt(unsafe.Add(p, r.to.offset), loose)
	for i := len(r.to.keys) - 1; i >= 0 && err != nil; i-- {
		err = layout.InField(r.to.keys[i], err)
	}
	return err
}

// checkLosses names the fields that hold something and have no place. Only the first few are told.
func (b *Bridge) checkLosses(values source) error {
	const most = 20
	var all []error
	for _, l := range b.losses {
		if len(all) < most && values(l.field) != nil {
			all = append(all, l.err)
		}
	}
	return errors.Join(all...)
}
