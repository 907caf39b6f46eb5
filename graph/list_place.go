package graph

import (
	"iter"
	"slices"
)

// A place is an actor's slot in one list.
type place struct {
	block *block
	slot  uint8
}

// morePlaces are an actor's, beyond its first.
type morePlaces struct {
	all   []place
	index map[*List]int32 // of all, once they have been too many to search
	plain int             // how many are in lists that leave the actor's period alone
}

func (l *List) isPlain() bool { return l.config.Period == 1 && l.config.PerFrame <= 0 }

// indexOf returns that of the place in a list, or -1.
func (m *morePlaces) indexOf(l *List) int {
	if m.index == nil {
		return slices.IndexFunc(m.all, func(p place) bool { return p.block.list == l })
	}
	if i, ok := m.index[l]; ok {
		return int(i)
	}
	return -1
}

func (m *morePlaces) add(p place) {
	const mostSearched = 16
	m.all = append(m.all, p)
	if p.block.list.isPlain() {
		m.plain++
	}
	if m.index == nil && len(m.all) > mostSearched {
		m.index = map[*List]int32{}
	}
	for i := len(m.index); m.index != nil && i < len(m.all); i++ {
		m.index[m.all[i].block.list] = int32(i)
	}
}

// take removes a place, and gives its index to the last.
func (m *morePlaces) take(i int) place {
	p, last := m.all[i], len(m.all)-1
	if p.block.list.isPlain() {
		m.plain--
	}
	if m.index != nil {
		m.index[m.all[last].block.list] = int32(i)
		delete(m.index, p.block.list)
	}
	m.all[i] = m.all[last]
	m.all = slices.Delete(m.all, last, last+1)
	return p
}

// places yields an actor's slot in each of its lists.
func (g *Graph) places(index uint32) iter.Seq[place] {
	return func(yield func(place) bool) {
		a := &g.actors[index]
		if a.block != nil && yield(place{a.block, a.slot}) && a.is(inManyLists) {
			slices.Values(g.details[index].extras.places.all)(yield)
		}
	}
}

// find returns an actor's place in the list, or the zero one.
func (l *List) find(a Actor) place {
	g := l.graph
	if !g.Alive(a) {
		return place{}
	}
	actor := &g.actors[a.Index]
	if actor.block != nil && actor.block.list == l {
		return place{actor.block, actor.slot}
	}
	if actor.is(inManyLists) {
		more := &g.details[a.Index].extras.places
		if i := more.indexOf(l); i >= 0 {
			return more.all[i]
		}
	}
	return place{}
}

func (g *Graph) addPlace(index uint32, p place) {
	sameSchedule := p.block.list.isPlain() && g.hasMorePlain(index)
	if actor := &g.actors[index]; actor.block == nil {
		actor.block, actor.slot = p.block, p.slot
	} else {
		g.extrasFor(index).places.add(p)
		actor.set(inManyLists, true)
	}
	if !sameSchedule {
		g.reschedule(index)
	}
}

func (g *Graph) removePlace(index uint32, p place) {
	if actor := &g.actors[index]; !actor.is(inManyLists) {
		actor.block = nil
	} else {
		more := &g.details[index].extras.places
		if actor.block == p.block {
			first := more.take(len(more.all) - 1)
			actor.block, actor.slot = first.block, first.slot
		} else {
			more.take(more.indexOf(p.block.list))
		}
		actor.set(inManyLists, len(more.all) > 0)
	}
	if !p.block.list.isPlain() || !g.hasMorePlain(index) {
		g.reschedule(index)
	}
}

// hasMorePlain reports whether an actor is in a plain list beyond its first. If so,
// one plain list more or less makes no difference to its schedule.
func (g *Graph) hasMorePlain(index uint32) bool {
	return g.actors[index].is(inManyLists) && g.details[index].extras.places.plain > 0
}
