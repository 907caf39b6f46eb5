package dynamic

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/exact"
)

// A leaf is a field or, within those that are structs, a member. So it does not matter
// which structs are atomic in either build.
type leaf struct {
	path   string
	node   *layout.Node
	field  int
	keys   []string // that lead to it from the field
	offset uintptr  // within the field, if that has a Go type
}

func leavesOf(fields []layout.Field) (leaves []leaf) {
	for i, f := range fields {
		leaves = appendLeaves(leaves, leaf{path: f.Name, node: f.Node, field: i})
	}
	return leaves
}

func appendLeaves(leaves []leaf, l leaf) []leaf {
	if l.node.MinBits == 0 { // it holds nothing
		return leaves
	}
	if l.node.Kind != layout.KindStruct {
		return append(leaves, l)
	}
	for _, m := range l.node.Members {
		inner := leaf{strings.TrimPrefix(l.path+"."+m.Name, "."), m.Node, l.field, append(slices.Clip(l.keys), m.Name), l.offset + m.Offset}
		leaves = appendLeaves(leaves, inner)
	}
	return leaves
}

// An adoptFunc sets the value at p from a loose one.
type adoptFunc func(p unsafe.Pointer, loose any) error

// A planner matches recorded types to Go types, once, and gives the function that adopts each value.
type planner struct {
	changes  *exact.Changes
	migrated map[string]bool // the paths of the leaves that migrations read, which need no place
}

// A pairing is the route of a recorded leaf, or else why it has none.
type pairing struct {
	route
	err error
}

// pair leaves out what the game lets be dropped. The path is today's, of the struct that has the leaves.
func (p planner) pair(recorded, today []leaf, path string) (pairs []pairing) {
	places, names := map[string]leaf{}, map[member]bool{}
	for _, l := range today {
		places[l.path] = l
	}
	for _, l := range recorded {
		for m := range membersAlong(l.path) {
			names[m] = true
		}
	}
	filledBy := map[string]string{}
	for _, from := range recorded {
		name, mayDrop := p.follow(path, from.path, names)
		to, hasPlace := places[name]
		pair := pairing{route: route{from: from, to: to}}
		switch other, taken := filledBy[name]; {
		case !hasPlace:
			pair.err = fmt.Errorf("%.200s.%.200s, recorded as %.200s, would be dropped; %s", path, from.path, from.node.Outline(), lossAdvice)
		case taken:
			pair.err = fmt.Errorf("%s.%s and %s were both recorded, and are both renamed to %s; give a migration", path, other, from.path, name)
		default:
			filledBy[name] = from.path
			pair.adopt, pair.err = p.plan(from.node, to.node, path+"."+name)
		}
		if mayDrop && pair.err != nil {
			continue
		}
		if mayDrop {
			pair.adopt = keepingOnError(to.node, pair.adopt)
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

const lossAdvice = "say what became of it with Schema.Rename, Schema.Drop or a migration"

// A member is one name in a recorded path, with all before it.
type member struct{ prefix, name string }

func membersAlong(path string) iter.Seq[member] {
	return func(yield func(member) bool) {
		start := 0
		for name := range strings.SplitSeq(path, ".") {
			if !yield(member{path[:start], name}) {
				return
			}
			start += len(name) + 1
		}
	}
}

// follow returns today's path of a recorded leaf within a struct, and whether it may be dropped.
func (p planner) follow(within, recorded string, names map[member]bool) (today string, mayDrop bool) {
	prefix := within + "."
	mayDrop = p.migrated[prefix+recorded]
	for m := range membersAlong(recorded) {
		name := p.changes.Follow(prefix, m.name, func(other string) bool { return names[member{m.prefix, other}] })
		mayDrop = mayDrop || p.changes.Drops[prefix+m.name] || p.changes.Drops[prefix+name]
		prefix += name + "."
	}
	return prefix[len(within)+1 : len(prefix)-1], mayDrop
}

// keepingOnError returns a function that leaves a value as it was, if the new one does not fit.
func keepingOnError(n *layout.Node, adopt adoptFunc) adoptFunc {
	return func(p unsafe.Pointer, loose any) error {
		if trial := n.Alloc(); adopt(trial, loose) == nil {
			n.Assign(p, trial)
		}
		return nil
	}
}

// familyOf returns the same kind for all whose values can stand for each other.
func familyOf(k layout.Kind) layout.Kind {
	switch k {
	case layout.KindFloat, layout.KindStepped, layout.KindAngle:
		return layout.KindInt
	case layout.KindPosition:
		return layout.KindVector
	case layout.KindName:
		return layout.KindString
	case layout.KindArray:
		return layout.KindSlice
	case layout.KindList:
		return layout.KindMap
	}
	return k
}

// plan takes the value's path as it is today.
func (p planner) plan(from, to *layout.Node, path string) (adoptFunc, error) {
	if familyOf(from.Kind) != familyOf(to.Kind) || to.Kind == layout.KindCustom && from.Codec.Name != to.Codec.Name {
		return nil, fmt.Errorf("%s was recorded as %.200s, and is now %s; give a migration, or let it go with Schema.Drop", path, from.Outline(), to.Outline())
	}
	adopt, err := p.planNonZero(from, to, path)
	return func(at unsafe.Pointer, loose any) error {
		to.Clear(at)
		if loose == nil {
			return nil
		}
		return adopt(at, loose)
	}, err
}

// planNonZero returns a function for a loose value that is not nil, and memory that is zero.
func (p planner) planNonZero(from, to *layout.Node, path string) (adoptFunc, error) {
	switch familyOf(to.Kind) {
	case layout.KindInt:
		return adoptNumber(from, to), nil
	case layout.KindVector, layout.KindQuat:
		return adoptAxes(from, to), nil
	case layout.KindStruct:
		return p.planStruct(from, to, path)
	case layout.KindOptional:
		elem, err := p.plan(from.Elem, to.Elem, path)
		return adoptOptional(to, elem), err
	case layout.KindSlice:
		elem, err := p.plan(from.Elem, to.Elem, path)
		return adoptSequence(to, elem), err
	case layout.KindMap:
		key, errKey := p.plan(from.Key, to.Key, path)
		elem, err := p.plan(from.Elem, to.Elem, path)
		return adoptDictionary(to, key, elem), errors.Join(errKey, err)
	}
	return adoptPlain(to), nil
}

func (p planner) planStruct(from, to *layout.Node, path string) (adoptFunc, error) {
	pairs := p.pair(appendLeaves(nil, leaf{node: from}), appendLeaves(nil, leaf{node: to}), path)
	for _, pair := range pairs {
		if pair.err != nil {
			return nil, pair.err
		}
	}
	return func(at unsafe.Pointer, loose any) (err error) {
		for i := 0; i < len(pairs) && err == nil; i++ {
			err = pairs[i].follow(at, loose)
		}
		return err
	}, nil
}
