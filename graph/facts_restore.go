package graph

import (
	"errors"
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/spatial"
)

// namedSettings has a setting of no kind for each name that it does not know.
func namedSettings(named []facts.Setting) (settings []Setting) {
	for _, s := range named {
		settings = append(settings, Setting{settingKind(max(slices.Index(settingNames[:], s.Name), 0)), s.Value})
	}
	return settings
}

func (g *Graph) checkNamedSettings(named []facts.Setting) error {
	settings := namedSettings(named)
	if i := slices.IndexFunc(settings, func(s Setting) bool { return s.kind == 0 }); i >= 0 {
		return fmt.Errorf("%w: there is no setting %.40q", ErrUnknown, named[i].Name)
	}
	return checkSettings(settings, g.config.TickRate)
}

func (g keeper) CheckFacts(f *facts.Actor) error {
	if f.Dormancy != "" && !slices.Contains(dormancyNames[:], f.Dormancy) {
		return fmt.Errorf("%w: there is no dormancy %.40q", ErrUnknown, f.Dormancy)
	}
	if f.Extents != nil && !spatial.Around(spatial.Vec3{}, *f.Extents).Valid() {
		return fmt.Errorf("%w: extents %v", ErrInvalid, *f.Extents)
	}
	for _, link := range f.Links {
		if err := g.checkNamedSettings(link.Settings); err != nil {
			return err
		}
	}
	return g.checkNamedSettings(f.Settings)
}

func (g keeper) RestoreFacts(actor facts.Handle, f *facts.Actor, handles facts.Handles) error {
	a := Actor(actor)
	if err := g.writable(a); err != nil {
		return err
	}
	errs := []error{g.restoreVetoes(a, f), g.restoreOwner(a, f, handles), g.restoreDormancy(a, f.Dormancy)}
	if f.Extents != nil {
		errs = append(errs, g.SetExtents(a, *f.Extents))
	}
	if len(f.Settings) > 0 {
		errs = append(errs, g.Set(a, namedSettings(f.Settings)...))
	}
	for _, name := range f.Groups {
		errs = append(errs, g.AddGroup(name), g.SetInGroup(a, name, true))
	}
	for _, id := range f.DependsOn {
		if parent := Actor(handles.Actor(id)); g.canWrite(parent) {
			errs = append(errs, g.SetDependent(a, parent, true))
		}
	}
	for _, link := range f.Links {
		if c := g.conn(Conn(handles.Conn(link.Identity))); c != nil {
			errs = append(errs, g.restoreLink(a, c, link))
		}
	}
	if f.TornOff && g.canWrite(a) {
		g.restoreTornOff(a)
	}
	return errors.Join(errs...)
}

func (g *Graph) restoreTornOff(a Actor) {
	g.emit(Event{Kind: ActorTornOff, Actor: a})
	g.unlist(a)
	g.actors[a.Index].set(tornOff, true)
}

func (g *Graph) restoreVetoes(a Actor, f *facts.Actor) error {
	errs := []error{g.SetLevel(a, f.Level), g.SetScope(a, Scope(f.Scope))}
	if f.OwnerOnly {
		errs = append(errs, g.SetOwnerOnly(a, true))
	}
	for _, name := range f.HiddenFromGroups {
		errs = append(errs, g.AddGroup(name), g.SetHiddenFromGroup(a, name, true))
	}
	for _, key := range f.HiddenFromRemoved {
		g.addRemovedVeto(a, nameKey(key))
	}
	if len(f.HiddenFromRemoved) > 0 {
		g.vetoesChanged(a)
	}
	return errors.Join(errs...)
}

// restoreOwner overrules what making the actor a pawn has done to its owner.
func (g *Graph) restoreOwner(a Actor, f *facts.Actor, handles facts.Handles) (err error) {
	if !f.EverOwned {
		return nil
	}
	g.markOwned(a)
	if next := Actor(handles.Actor(f.OwnerActor)); g.canWrite(next) {
		err = g.SetOwnerActor(a, next)
	}
	x, owner := g.extrasFor(a.Index), Conn(handles.Conn(f.Owner))
	c := g.conn(owner)
	if c == nil || f.Possessed && c.pawn != a {
		g.releaseOwner(a)
		return err
	}
	x.possessed = f.Possessed
	g.passOwner(a, owner)
	return err
}

func (g *Graph) restoreDormancy(a Actor, name string) error {
	if name == "" {
		return nil
	}
	if err := g.SetDormancy(a, Awake); err != nil { // its class may be never dormant
		return err
	}
	return g.SetDormancy(a, Dormancy(slices.Index(dormancyNames[:], name)))
}

func (g *Graph) restoreLink(a Actor, c *conn, link facts.Link) error {
	var errs []error
	if link.Hidden {
		errs = append(errs, g.SetHidden(a, c.handle, true))
	}
	if link.Asleep && g.Dormancy(a) == PartlyDormant { // it may have been so by a policy that has changed
		errs = append(errs, g.SetAsleep(a, c.handle, true))
	}
	if len(link.Settings) > 0 {
		errs = append(errs, g.SetFor(a, c.handle, namedSettings(link.Settings)...))
	}
	for _, key := range link.FormerGroups {
		g.addFormerMember(a, c, nameKey(key))
	}
	return errors.Join(errs...)
}

func (g keeper) RestoreConnFacts(conn facts.Handle, f *facts.Conn, handles facts.Handles) error {
	on := Conn(conn)
	errs := []error{g.SetConnScope(on, Scope(f.Scope)), g.SetBandwidth(on, int(f.Bandwidth))}
	for _, name := range f.Groups {
		errs = append(errs, g.AddGroup(name), g.SetMember(on, name, true))
	}
	var viewers []Viewer
	for _, v := range f.Viewers {
		if target := Actor(handles.Actor(v.Target)); v.Target == 0 || g.Alive(target) {
			viewers = append(viewers, Viewer{Target: target, Position: v.Position, Direction: v.Direction})
		}
	}
	return errors.Join(append(errs, g.SetViewers(on, viewers...))...)
}
