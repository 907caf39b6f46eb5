package graph

import (
	"hash/maphash"
	"slices"
)

// A nameKey is all that is kept of a removed group's name. The seed is random, so
// nobody can choose names that have the same key.
type nameKey uint64

var nameSeed = maphash.MakeSeed()

func keyOf(name string) nameKey { return nameKey(maphash.String(nameSeed, name)) }

// A keySet is sorted, and so takes less memory than a map.
type keySet []nameKey

func (s keySet) has(key nameKey) bool {
	_, found := slices.BinarySearch(s, key)
	return found
}

func (s keySet) with(key nameKey) keySet {
	if i, found := slices.BinarySearch(s, key); !found {
		return slices.Insert(s, i, key)
	}
	return s
}

func (s keySet) without(key nameKey) keySet {
	if i, found := slices.BinarySearch(s, key); found {
		return slices.Delete(s, i, i+1)
	}
	return s
}

// groupVetoes are the groups that an actor is hidden from. A veto is on a name,
// so it outlasts its group: only lifting it reveals the actor.
type groupVetoes struct {
	liveGroups    map[*group]struct{}
	removedGroups keySet
	// formerMembers has, for a connection, the removed groups that it was in.
	formerMembers map[Conn]keySet
}

func (v *groupVetoes) hasGroupVetoes() bool { return len(v.liveGroups)+len(v.removedGroups) > 0 }

func (v *groupVetoes) hidesFrom(c *conn) bool {
	if !v.hasGroupVetoes() {
		return false
	}
	return len(v.formerMembers[c.handle]) > 0 || slices.ContainsFunc(c.groups, func(gr *group) bool {
		_, hidden := v.liveGroups[gr]
		return hidden || v.removedGroups.has(gr.key)
	})
}

// SetHiddenFromGroup hides an actor from a group's connections, or stops. If the
// group is removed, the actor stays hidden from those that were in it, and from
// any later group of that name, until it is destroyed or this is called with false.
func (g *Graph) SetHiddenFromGroup(a Actor, groupName string, hidden bool) error {
	if err := g.writable(a); err != nil {
		return err
	}
	x, key := g.extrasFor(a.Index), keyOf(groupName)
	gr, err := g.group(groupName)
	if err != nil && !x.removedGroups.has(key) {
		return err
	}
	if gr != nil {
		g.setLiveVeto(a, gr, hidden)
	}
	if !hidden {
		g.liftRemovedVeto(a, key)
	}
	g.vetoesChanged(a)
	return nil
}

func (g *Graph) setLiveVeto(a Actor, gr *group, hidden bool) {
	x := g.details[a.Index].extras
	if !hidden {
		delete(x.liveGroups, gr)
		delete(gr.hidden, a)
		return
	}
	if x.liveGroups == nil {
		x.liveGroups = map[*group]struct{}{}
	}
	x.liveGroups[gr] = struct{}{}
	gr.hidden.add(a)
}

func (g *Graph) liftRemovedVeto(a Actor, key nameKey) {
	x := g.details[a.Index].extras
	x.removedGroups = x.removedGroups.without(key)
	for on, keys := range x.formerMembers {
		x.formerMembers[on] = keys.without(key)
	}
	if len(x.removedGroups) == 0 {
		x.removedGroups, x.formerMembers = nil, nil
		delete(g.hiddenFromRemoved, a)
	}
}

// dropGroupVetoes forgets those of an actor that is being destroyed.
func (g *Graph) dropGroupVetoes(a Actor) {
	if x := g.details[a.Index].extras; x != nil && x.hasGroupVetoes() {
		for gr := range x.liveGroups {
			delete(gr.hidden, a)
		}
		delete(g.hiddenFromRemoved, a)
		x.groupVetoes = groupVetoes{}
	}
}

// keepHidden has the vetoes on a group's name go on, as the group is removed.
func (g *Graph) keepHidden(gr *group, members []Conn) {
	for a := range gr.hidden {
		x := g.details[a.Index].extras
		delete(x.liveGroups, gr)
		x.removedGroups = x.removedGroups.with(gr.key)
		g.hiddenFromRemoved.add(a)
	}
	if len(members) == 0 {
		return
	}
	for a := range g.hiddenFromRemoved { // an earlier group of the name may have left vetoes too
		x := g.details[a.Index].extras
		if !x.removedGroups.has(gr.key) {
			continue
		}
		if x.formerMembers == nil {
			x.formerMembers = map[Conn]keySet{}
		}
		for _, on := range members {
			x.formerMembers[on] = x.formerMembers[on].with(gr.key)
			g.linkConn(a, g.conn(on))
		}
	}
}
