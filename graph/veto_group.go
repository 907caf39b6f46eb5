package graph

import "slices"

// groupVetoes are the groups that an actor is hidden from. A veto is on a name,
// so it outlasts its group: only lifting it reveals the actor.
type groupVetoes struct {
	groupNames map[string]struct{}
	// formerMembers has, for a connection, those of the names whose groups were
	// removed while it was in them.
	formerMembers map[Conn][]string
}

func (v *groupVetoes) hidesFrom(c *conn) bool {
	if len(v.groupNames) == 0 {
		return false
	}
	return len(v.formerMembers[c.handle]) > 0 || slices.ContainsFunc(c.groups, func(gr *group) bool {
		_, hidden := v.groupNames[gr.name]
		return hidden
	})
}

// SetHiddenFromGroup hides an actor from a group's connections, or stops. If the
// group is removed, the actor stays hidden from those that were in it, and from
// any later group of that name, until it is destroyed or this is called with false.
func (g *Graph) SetHiddenFromGroup(a Actor, groupName string, hidden bool) error {
	if err := g.writable(a); err != nil {
		return err
	}
	if _, vetoed := g.hiddenFromGroup[groupName][a]; !vetoed {
		if _, err := g.group(groupName); err != nil {
			return err
		}
	}
	if x := g.extrasFor(a.Index); hidden {
		if x.groupNames == nil {
			x.groupNames = map[string]struct{}{}
		}
		x.groupNames[groupName] = struct{}{}
		actors := g.hiddenFromGroup[groupName]
		actors.add(a)
		g.hiddenFromGroup[groupName] = actors
	} else {
		g.liftGroupVeto(a, groupName)
	}
	g.vetoesChanged(a)
	return nil
}

func (g *Graph) liftGroupVeto(a Actor, groupName string) {
	x := g.details[a.Index].extras
	delete(x.groupNames, groupName)
	for on, names := range x.formerMembers {
		x.formerMembers[on] = without(names, groupName)
	}
	delete(g.hiddenFromGroup[groupName], a)
	if len(g.hiddenFromGroup[groupName]) == 0 {
		delete(g.hiddenFromGroup, groupName)
	}
}

// dropGroupVetoes forgets those of an actor that is being destroyed.
func (g *Graph) dropGroupVetoes(a Actor) {
	if x := g.details[a.Index].extras; x != nil {
		x.formerMembers = nil
		for name := range x.groupNames {
			g.liftGroupVeto(a, name)
		}
	}
}

// keepHidden has a group's vetoes go on for a member, as the group is removed.
func (g *Graph) keepHidden(gr *group, c *conn) {
	for a := range g.hiddenFromGroup[gr.name] {
		x := g.details[a.Index].extras
		if x.formerMembers == nil {
			x.formerMembers = map[Conn][]string{}
		}
		x.formerMembers[c.handle] = append(without(x.formerMembers[c.handle], gr.name), gr.name)
		g.linkConn(a, c)
	}
}
