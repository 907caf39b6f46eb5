package graph

import (
	"errors"
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/spatial"
)

// This file has the keeper's methods for a graph that mirrors some of another's actors.

func (g keeper) DropOtherParents(actor facts.Handle, keep []uint64, names facts.Names) {
	a := Actor(actor)
	for _, parent := range g.Parents(a) {
		if !slices.Contains(keep, names.ID(facts.Handle(parent))) {
			g.unlinkDependent(a, parent)
		}
	}
}

func (g keeper) MirrorFacts(actor facts.Handle, f *facts.Actor, both facts.Translator) error {
	a := Actor(actor)
	if err := errors.Join(g.writable(a), g.CheckFacts(f)); err != nil {
		return err
	}
	var old facts.Actor
	g.ReadFacts(actor, &old, both)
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

func (g keeper) MirrorDormancy(actor facts.Handle, dormancy uint8) error {
	a, mode := Actor(actor), Dormancy(dormancy)
	if g.Dormancy(a) == NeverDormant && mode != NeverDormant {
		if err := g.SetDormancy(a, Awake); err != nil {
			return err
		}
	}
	return g.SetDormancy(a, mode)
}

func (g keeper) MirrorOwnDormancy(actor facts.Handle, name string) error {
	mode := g.details[actor.Index].class.Dormancy
	if name != "" {
		i := slices.Index(dormancyNames[:], name)
		if i < 0 {
			return fmt.Errorf("%w: there is no dormancy %.40q", ErrUnknown, name)
		}
		mode = Dormancy(i)
	}
	return g.MirrorDormancy(actor, uint8(mode))
}

func (g keeper) MirrorConnFacts(conn facts.Handle, f *facts.Conn, handles facts.Handles) error {
	on := Conn(conn)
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
	return errors.Join(append(errs, g.RestoreConnFacts(conn, f, handles))...)
}

func (g keeper) Park(actor facts.Handle, parked bool) {
	if a := Actor(actor); g.canWrite(a) {
		route := g.routeOf(a)
		g.extrasFor(a.Index).parked = parked
		g.followRoute(a, route)
	}
}

func (g keeper) Withdraw(actor facts.Handle) { g.changes.withdrawn.add(Actor(actor)) }

// endReason returns that of the leaves of an actor that is gone.
func (g *Graph) endReason(a Actor) Reason {
	if _, withdrawn := g.changes.withdrawn[a]; withdrawn {
		return Relevancy
	}
	return Destroyed
}

func (g keeper) MirrorTornOff(actor facts.Handle, isNew bool) {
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

func (g keeper) GroupIsInUse(name string) bool {
	gr := g.groups[name]
	return gr != nil && gr.conns.Count()+gr.actors.Len()+len(gr.hidden) > 0
}
