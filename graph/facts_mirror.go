package graph

import (
	"errors"
	"slices"

	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/spatial"
)

// The exported methods of this file are for a graph that mirrors some of another's actors. They
// are no part of the API. Each changes only what differs, so that nothing else is disturbed.

// DropOtherParents is for repgraph's own cluster. It ends an actor's dependencies on all but some
// parents. Done for each actor before [Graph.MirrorFacts] for any, it leaves no cycle on the way.
func (g *Graph) DropOtherParents(a Actor, keep []uint64, names facts.Names) {
	for _, parent := range g.Parents(a) {
		if !slices.Contains(keep, names.ID(facts.Handle(parent))) {
			g.unlinkDependent(a, parent)
		}
	}
}

// MirrorFacts is for repgraph's own cluster. It replaces an actor's facts, but for its being torn off.
// Their Owner is the end of the chain. An actor or a connection that is not there is left out.
func (g *Graph) MirrorFacts(a Actor, f *facts.Actor, both facts.Translator) error {
	if err := errors.Join(g.writable(a), g.CheckFacts(f)); err != nil {
		return err
	}
	var old facts.Actor
	g.ReadFacts(a, &old, both)
	errs := []error{g.mirrorVetoes(a, &old, f), g.mirrorShape(a, &old, f), g.mirrorOwner(a, f, both)}
	for _, name := range old.Groups {
		if !slices.Contains(f.Groups, name) {
			errs = append(errs, g.SetInGroup(a, name, false))
		}
	}
	for _, name := range f.Groups {
		if !g.IsInGroup(a, name) {
			errs = append(errs, g.AddGroup(name), g.SetInGroup(a, name, true))
		}
	}
	for _, id := range f.DependsOn {
		if parent := Actor(both.Actor(id)); g.canWrite(parent) {
			errs = append(errs, g.SetDependent(a, parent, true))
		}
	}
	return errors.Join(append(errs, g.mirrorLinks(a, old.Links, f.Links, both))...)
}

func (g *Graph) mirrorVetoes(a Actor, old, f *facts.Actor) error {
	if old.Level == f.Level && old.Scope == f.Scope && old.OwnerOnly == f.OwnerOnly &&
		slices.Equal(old.HiddenFromGroups, f.HiddenFromGroups) && slices.Equal(old.HiddenFromRemoved, f.HiddenFromRemoved) {
		return nil
	}
	g.extrasFor(a.Index).ownerOnly = false
	g.dropGroupVetoes(a)
	g.vetoesChanged(a)
	return g.restoreVetoes(a, f)
}

func (g *Graph) mirrorShape(a Actor, old, f *facts.Actor) error {
	var errs []error
	if !slices.Equal(old.Settings, f.Settings) {
		g.extrasFor(a.Index).settings = nil
		errs = append(errs, g.Set(a, namedSettings(f.Settings)...))
	}
	var extents spatial.Vec3
	if f.Extents != nil {
		extents = *f.Extents
	}
	if extents != g.Extents(a) {
		errs = append(errs, g.SetExtents(a, extents))
	}
	return errors.Join(errs...)
}

func (g *Graph) mirrorOwner(a Actor, f *facts.Actor, handles facts.Handles) error {
	if f.EverOwned {
		g.markOwned(a)
	}
	x, owner := g.extrasOf(a), Conn(handles.Conn(f.Owner))
	if x == nil || x.owner == owner && !x.possessed {
		return nil
	}
	return g.SetOwner(a, owner)
}

func (g *Graph) mirrorLinks(a Actor, old, links []facts.Link, handles facts.Handles) error {
	was := make(map[Conn]facts.Link, len(old))
	for _, link := range old {
		was[Conn(handles.Conn(link.Identity))] = link
	}
	var errs []error
	for _, link := range links {
		if c := g.conn(Conn(handles.Conn(link.Identity))); c != nil {
			errs = append(errs, g.mirrorLink(a, c, was[c.handle], link))
			delete(was, c.handle)
		}
	}
	for _, link := range old {
		c := g.conn(Conn(handles.Conn(link.Identity)))
		if c != nil && was[c.handle].Identity != "" {
			errs = append(errs, g.mirrorLink(a, c, link, facts.Link{}))
		}
	}
	return errors.Join(errs...)
}

func (g *Graph) mirrorLink(a Actor, c *conn, old, link facts.Link) error {
	errs := []error{g.SetHidden(a, c.handle, link.Hidden)}
	if g.Dormancy(a) == PartlyDormant {
		errs = append(errs, g.SetAsleep(a, c.handle, link.Asleep))
	}
	if !slices.Equal(old.Settings, link.Settings) {
		errs = append(errs, g.SetFor(a, c.handle), g.SetFor(a, c.handle, namedSettings(link.Settings)...))
	}
	if x := g.extrasFor(a.Index); len(link.FormerGroups)+len(x.formerMembers[c.handle]) > 0 {
		delete(x.formerMembers, c.handle)
		for _, key := range link.FormerGroups {
			g.addFormerMember(a, c, nameKey(key))
		}
		g.vetoesChanged(a)
	}
	return errors.Join(errs...)
}

// MirrorDormancy is for repgraph's own cluster. It is [Graph.SetDormancy] from any mode.
func (g *Graph) MirrorDormancy(actor facts.Handle, mode Dormancy) error {
	a := Actor(actor)
	if g.Dormancy(a) == NeverDormant && mode != NeverDormant {
		if err := g.SetDormancy(a, Awake); err != nil {
			return err
		}
	}
	return g.SetDormancy(a, mode)
}

// MirrorConnFacts is for repgraph's own cluster. It replaces a connection's facts.
func (g *Graph) MirrorConnFacts(on Conn, f *facts.Conn, handles facts.Handles) error {
	c, err := g.writableConn(on)
	if err != nil {
		return err
	}
	var errs []error
	for _, gr := range slices.Clone(c.groups) {
		if !slices.Contains(f.Groups, gr.name) {
			errs = append(errs, g.SetMember(on, gr.name, false))
		}
	}
	return errors.Join(append(errs, g.RestoreConnFacts(on, f, handles))...)
}

// Park is for repgraph's own cluster. It takes an actor off its route, or puts it back. Connections
// that hold a parked actor go on as they would if it were out of range.
func (g *Graph) Park(actor facts.Handle, parked bool) {
	if a := Actor(actor); g.canWrite(a) {
		route := g.routeOf(a)
		g.extrasFor(a.Index).parked = parked
		g.followRoute(a, route)
	}
}

// Withdraw is for repgraph's own cluster. It says that an actor which is about to be destroyed
// lives on elsewhere, so its leaves have the reason [Relevancy].
func (g *Graph) Withdraw(actor facts.Handle) { g.changes.withdrawn.add(Actor(actor)) }

// endReason returns that of the leaves of an actor that is gone.
func (g *Graph) endReason(a Actor) Reason {
	if _, withdrawn := g.changes.withdrawn[a]; withdrawn {
		return Relevancy
	}
	return Destroyed
}

// MirrorTornOff is for repgraph's own cluster. It is for an actor whose last frame has passed elsewhere.
// If that was before it was spawned here, it does not get another from a node that has torn it off again.
func (g *Graph) MirrorTornOff(actor facts.Handle, isNew bool) {
	a := Actor(actor)
	if !g.canWrite(a) {
		return
	}
	if isNew && g.actors[a.Index].is(tearingOff) {
		g.actors[a.Index].set(tearingOff, false)
		g.changes.tornOff = slices.DeleteFunc(g.changes.tornOff, func(other Actor) bool { return other == a })
	}
	if !g.actors[a.Index].is(tearingOff | tornOff) {
		g.restoreTornOff(a)
	}
}

// GroupIsInUse is for repgraph's own cluster. It reports whether a group has a member, an actor or a veto.
func (g *Graph) GroupIsInUse(name string) bool {
	gr := g.groups[name]
	return gr != nil && gr.conns.Count()+gr.actors.Len()+len(gr.hidden) > 0
}
