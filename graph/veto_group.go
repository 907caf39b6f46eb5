package graph

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
)

// A nameKey is all that is kept of a removed group's name. It is the same in every
// process, since saves hold it, and nobody can find a name that has another's key.
type nameKey uint64

func keyOf(name string) nameKey {
	sum := sha256.Sum256([]byte(name))
	return nameKey(binary.LittleEndian.Uint64(sum[:]))
}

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

// outlastingVetoes are those whose groups have been removed.
type outlastingVetoes struct {
	actors actorSet
	// counts has how many there are on a name. To save memory it goes by half of the
	// key, so a count may be too high.
	counts map[uint32]int32
}

func (o *outlastingVetoes) count(key nameKey, change int32) {
	if o.counts == nil {
		o.counts = map[uint32]int32{}
	}
	o.counts[uint32(key)] += change
	if o.counts[uint32(key)] == 0 {
		delete(o.counts, uint32(key))
	}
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
	if err := g.editable(a); err != nil {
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
	if !x.removedGroups.has(key) {
		return
	}
	x.removedGroups = x.removedGroups.without(key)
	g.outlasting.count(key, -1)
	for on, keys := range x.formerMembers {
		x.formerMembers[on] = keys.without(key)
	}
	if len(x.removedGroups) == 0 {
		x.removedGroups, x.formerMembers = nil, nil
		delete(g.outlasting.actors, a)
	}
}

// dropGroupVetoes forgets those of an actor that is being destroyed.
func (g *Graph) dropGroupVetoes(a Actor) {
	if x := g.details[a.Index].extras; x != nil && x.hasGroupVetoes() {
		for gr := range x.liveGroups {
			delete(gr.hidden, a)
		}
		for _, key := range x.removedGroups {
			g.outlasting.count(key, -1)
		}
		delete(g.outlasting.actors, a)
		x.groupVetoes = groupVetoes{}
	}
}

// keepHidden has the vetoes on a group's name go on, as the group is removed.
func (g *Graph) keepHidden(gr *group, members []Conn) {
	affected := gr.hidden
	if g.outlasting.counts[uint32(gr.key)] > 0 { // an earlier group of the name may have left vetoes too
		affected = g.outlasting.actors
	}
	for a := range gr.hidden {
		g.beforeFactsChange(a)
		delete(g.details[a.Index].extras.liveGroups, gr)
		g.addRemovedVeto(a, gr.key)
	}
	if len(members) == 0 {
		return
	}
	for a := range affected {
		if !g.details[a.Index].extras.removedGroups.has(gr.key) {
			continue
		}
		g.beforeFactsChange(a)
		for _, on := range members {
			g.addFormerMember(a, g.conn(on), gr.key)
		}
	}
}

func (g *Graph) addRemovedVeto(a Actor, key nameKey) {
	if x := g.extrasFor(a.Index); !x.removedGroups.has(key) {
		x.removedGroups = x.removedGroups.with(key)
		g.outlasting.count(key, 1)
		g.outlasting.actors.add(a)
	}
}

func (g *Graph) addFormerMember(a Actor, c *conn, key nameKey) {
	x := g.extrasFor(a.Index)
	if x.formerMembers == nil {
		x.formerMembers = map[Conn]keySet{}
	}
	x.formerMembers[c.handle] = x.formerMembers[c.handle].with(key)
	g.linkConn(a, c)
}
