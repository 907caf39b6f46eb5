package store

import (
	"fmt"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/spatial"
)

// A Site is one name in the level data, and what has become of it. It outlives
// its actor, as a tombstone: clients make that actor themselves, and so must hear
// that it is gone.
type Site struct {
	wire.Placement
	key    wire.Key
	serial uint64    // counts up, so a level's sites make a dense set
	id     layout.ID // of its last actor
	actor  *Object   // nil once that is destroyed or torn off
	// elsewhere says that its actor lives, but only in another process's world.
	elsewhere bool

	// A client shows its copy at home, from as far as the actor could be seen.
	home  spatial.Vec3
	class string
	reach float64

	// tombstone is its place in that list of its cell, or -1.
	tombstone int
	changed   bool   // it is listed so
	symbol    uint32 // one more than that of references to its last actor that is gone, if any
}

// Serial tells the site from every other that the world has had.
func (s *Site) Serial() uint64 { return s.serial }

// Key returns what stands for it on the wire.
func (s *Site) Key() wire.Key { return s.key }

// Fate returns what has become of it.
func (s *Site) Fate() wire.Fate { return wire.Fate{Key: s.key, ID: s.id, Gone: s.isGone()} }

func (s *Site) isGone() bool { return s.actor == nil && !s.elsewhere }

// Symbol returns that of the references to its last actor that is gone, if there were any.
func (s *Site) Symbol() (number uint32, ok bool) { return s.symbol - 1, s.symbol != 0 }

// Sites are all the names that a server has placed.
type Sites struct {
	byKey      map[wire.Key]*Site
	living     map[layout.ID]*Site
	lastSerial uint64
	tombstones Tombstones

	vacated    []*Site              // in this frame
	changed    []*Site              // vacated or placed again since the last step
	news       []*Site              // those of the step under way
	forgetting map[string]layout.ID // levels to forget, with the last ID at the time
	unwanted   []*Site              // single ones to forget
}

// Find returns the site with a key, or nil.
func (ss *Sites) Find(key wire.Key) *Site { return ss.byKey[key] }

// News returns the sites whose actors went, or were placed again, before this step.
func (ss *Sites) News() []*Site { return ss.news }

// Tombstones returns the sites whose actors are gone.
func (ss *Sites) Tombstones() *Tombstones { return &ss.tombstones }

func (ss *Sites) occupy(at wire.Placement, o *Object) (*Site, error) {
	site := ss.byKey[at.Key()]
	switch {
	case site == nil:
		site = ss.add(at)
	case site.Placement != at:
		return nil, fmt.Errorf("the name %q has the same hash as %q; change either", at.Name, site.Name)
	case site.actor != nil:
		return nil, fmt.Errorf("%s %d is already placed as %q; give each its own name", site.class, site.id, at.Name)
	case site.elsewhere && site.id == o.id: // it has come here
	default:
		if site.elsewhere {
			o.World().vacate(site, 0)
		}
		ss.tombstones.remove(site)
		ss.noteChange(site)
	}
	site.id, site.actor, site.elsewhere, site.class, site.home = o.id, o, false, o.class.def.Name, o.Position()
	ss.living[o.id] = site
	return site, nil
}

func (ss *Sites) makeMaps() {
	if ss.byKey == nil {
		ss.byKey, ss.living = map[wire.Key]*Site{}, map[layout.ID]*Site{}
	}
}

func (ss *Sites) add(at wire.Placement) *Site {
	ss.makeMaps()
	ss.lastSerial++
	site := &Site{Placement: at, key: at.Key(), serial: ss.lastSerial, tombstone: -1}
	ss.byKey[site.key] = site
	return site
}

func (ss *Sites) noteChange(site *Site) {
	if !site.changed {
		site.changed = true
		ss.changed = append(ss.changed, site)
	}
}

// HoldsSite reports whether an object is a placed actor that has not vacated its site.
func (o *Object) HoldsSite() bool {
	site := o.Site()
	return site != nil && site.actor == o
}

// Vacate frees the name of an actor that holds a site, as it is destroyed or torn
// off. Reach is the distance from which it could be seen.
func (w *World) Vacate(o *Object, reach float64) {
	o.BeforeWrite()
	w.vacate(o.Site(), reach)
}

func (w *World) vacate(site *Site, reach float64) {
	if number, ok := w.symbols.byPlaced[site.id]; ok {
		site.symbol = number + 1
	}
	site.actor, site.elsewhere, site.reach = nil, false, reach
	delete(w.sites.living, site.id)
	w.sites.vacated = append(w.sites.vacated, site)
}

// GatherNews sets aside the changes of sites that this frame's step tells clients
// of. ClassReach gives the distance from which a class's actors can now be seen.
func (w *World) GatherNews(classReach func(class string) float64) {
	ss := &w.sites
	ss.tombstones.follow(w.up, classReach)
	ss.news, ss.changed = ss.changed, nil
	for _, site := range ss.news {
		site.changed = false
	}
}

// ConcernClients reports whether there can be anything to tell one.
func (ss *Sites) ConcernClients() bool { return len(ss.news) > 0 || len(ss.tombstones.levels) > 0 }

// leaveTombstones is for the sites vacated in this frame, unless they were placed again.
func (ss *Sites) leaveTombstones() {
	for _, site := range ss.vacated {
		if site.isGone() && site.tombstone < 0 {
			ss.tombstones.add(site)
			ss.noteChange(site)
		}
	}
	ss.vacated = nil
}

// ForgetLevel drops a level's tombstones as the frame ends, those of this frame included.
func (w *World) ForgetLevel(name string) {
	ss := &w.sites
	if ss.forgetting == nil {
		ss.forgetting = map[string]layout.ID{}
	}
	ss.forgetting[name] = w.lastID
}

func (ss *Sites) forgetLevels() (forgotten []*Site) {
	for level, lastID := range ss.forgetting {
		for site := range ss.tombstones.in(level) {
			if site.id <= lastID {
				ss.unwanted = append(ss.unwanted, site)
			}
		}
	}
	for _, site := range ss.unwanted {
		if site.tombstone >= 0 {
			ss.tombstones.remove(site)
			delete(ss.byKey, site.key)
			forgotten = append(forgotten, site)
		}
	}
	ss.forgetting, ss.unwanted = nil, nil
	return forgotten
}
