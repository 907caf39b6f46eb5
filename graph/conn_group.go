package graph

import (
	"iter"
	"maps"
	"slices"

	"github.com/kelindar/bitmap"

	"github.com/repgraph/repgraph/internal/suggest"
)

// A group is a named set of connections and actors: a team, a party, a room.
type group struct {
	name   string
	conns  bitmap.Bitmap
	actors *List
	key    nameKey
	hidden actorSet // from it, since it was added
}

func (g *Graph) group(name string) (*group, error) {
	if gr := g.groups[name]; gr != nil {
		return gr, nil
	}
	return nil, unknown("group", name, suggest.HintFrom(name, g.groups))
}

// AddGroup makes an empty group, unless there is one of that name.
func (g *Graph) AddGroup(name string) error {
	if g.busy {
		return ErrBusy
	}
	if g.groups[name] == nil {
		gr := &group{name: name, key: keyOf(name), actors: g.NewList(ListConfig{})}
		g.groups[name], gr.actors.group = gr, gr
	}
	return nil
}

// Groups yields the names of the groups, in order.
func (g *Graph) Groups() iter.Seq[string] { return slices.Values(slices.Sorted(maps.Keys(g.groups))) }

// RemoveGroup disbands a group. It reveals nothing: see [Graph.SetHiddenFromGroup].
func (g *Graph) RemoveGroup(name string) error {
	if g.busy {
		return ErrBusy
	}
	gr, err := g.group(name)
	if err != nil {
		return err
	}
	// It goes before the events, so that no observer can give it more.
	for a := range gr.actors.All() {
		g.beforeFactsChange(a)
	}
	var members []Conn
	gr.conns.Range(func(index uint32) { members = append(members, g.conns[index].handle) })
	g.keepHidden(gr, members)
	for _, on := range members {
		g.setMember(g.conn(on), gr, false)
	}
	gr.actors.Clear()
	delete(g.groups, name)
	for _, on := range members {
		g.emit(Event{Kind: GroupChanged, Conn: on, Group: name})
	}
	g.emit(Event{Kind: GroupRemoved, Group: name})
	return nil
}

// SetMember puts a connection in a group, or takes it out.
func (g *Graph) SetMember(on Conn, groupName string, member bool) error {
	c, err := g.writableConn(on)
	if err != nil {
		return err
	}
	gr, err := g.group(groupName)
	if err != nil || gr.conns.Contains(on.Index) == member {
		return err
	}
	g.setMember(c, gr, member)
	g.emit(Event{Kind: GroupChanged, Conn: on, Group: groupName})
	return nil
}

func (g *Graph) setMember(c *conn, gr *group, member bool) {
	setMember(&gr.conns, c.handle.Index, member)
	if member {
		c.groups = append(c.groups, gr)
	} else {
		i := slices.Index(c.groups, gr)
		c.groups = slices.Delete(c.groups, i, i+1)
	}
	c.recheck = true
	g.RegatherFor(c.handle)
}

// IsMember reports whether a connection is in a group.
func (g *Graph) IsMember(on Conn, groupName string) bool {
	gr := g.groups[groupName]
	return gr != nil && g.conn(on) != nil && gr.conns.Contains(on.Index)
}

// Members yields a group's connections, but for those that are reserved.
func (g *Graph) Members(groupName string) (iter.Seq[Conn], error) {
	gr, err := g.group(groupName)
	if err != nil {
		return nil, err
	}
	return func(yield func(Conn) bool) {
		more := true
		gr.conns.Range(func(index uint32) { more = more && (!g.conns[index].hasJoined() || yield(g.conns[index].handle)) })
	}, nil
}

// SetInGroup puts an actor in a group, or takes it out. A group node makes a
// group's actors relevant to its connections.
func (g *Graph) SetInGroup(a Actor, groupName string, in bool) error {
	if err := g.editable(a); err != nil {
		return err
	}
	gr, err := g.group(groupName)
	if err != nil {
		return err
	}
	if !in {
		gr.actors.Remove(a)
		return nil
	}
	gr.actors.Add(a)
	for _, f := range g.inGroupHooks {
		f(groupName)
	}
	return nil
}

// OnInGroup has f called each time that [Graph.SetInGroup] has put an actor in a
// group. It may change the graph, for example to add the node that serves the group.
func (g *Graph) OnInGroup(f func(group string)) { g.inGroupHooks = append(g.inGroupHooks, f) }

// IsInGroup reports whether an actor is in a group.
func (g *Graph) IsInGroup(a Actor, groupName string) bool {
	gr := g.groups[groupName]
	return gr != nil && gr.actors.Has(a)
}
