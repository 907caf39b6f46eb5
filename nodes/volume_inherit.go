package nodes

import (
	"maps"
	"slices"

	"github.com/repgraph/repgraph/graph"
)

// Inherit implements [Inheritor]. It takes the old node's assignments, and the volumes
// that the game set or removed, except those whose configuration has changed,
// since that change is the later one. The old node's methods for volumes then apply to this one.
func (n *Volume) Inherit(old graph.Node) {
	from := old.(*Volume)
	from.successor = n
	for _, name := range slices.Sorted(maps.Keys(from.byName)) {
		if n.configuresAlike(from, name) {
			n.set(name, from.byName[name].box)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(from.configured)) {
		if from.byName[name] == nil && n.byName[name] != nil && n.configuresAlike(from, name) {
			n.remove(name)
		}
	}
	maps.Copy(n.assigned, from.assigned)
	for a := range n.actors.All() {
		n.place(a)
	}
}

func (n *Volume) configuresAlike(other *Volume, name string) bool {
	box, has := n.configured[name]
	otherBox, otherHas := other.configured[name]
	return box == otherBox && has == otherHas
}

func (n *Volume) latest() *Volume {
	for n.successor != nil {
		n = n.successor
	}
	return n
}
