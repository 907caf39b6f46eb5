package replication

import (
	"fmt"
	"math"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/spatial"
)

// A site is one name in the level data, and what has become of it. It outlives
// its actor, as a tombstone: clients make that actor themselves, and so must hear
// that it is gone.
type site struct {
	Placement
	key    placedKey
	serial uint64    // counts up, so a level's sites make a dense set
	id     layout.ID // of its last actor
	actor  *object   // nil once that is destroyed

	// A client shows its copy at home, from as far as the actor could be seen.
	home  spatial.Vec3
	class string
	reach float64

	// tombstone is its place in that list of its cell, or -1.
	tombstone int
	changed   bool   // it is listed so
	symbol    uint32 // one more than that of references to its last destroyed actor, if any
}

// sites are all the names that a server has placed.
type sites struct {
	byKey      map[placedKey]*site
	living     map[layout.ID]*site
	lastSerial uint64
	tombstones tombstones

	changed    []*site              // destroyed or placed again since the last step
	news       []*site              // those of the step under way
	forgetting map[string]layout.ID // levels to forget, with the last ID at the time
}

func (ss *sites) occupy(at Placement, o *object) (*site, error) {
	st := ss.byKey[at.key()]
	switch {
	case st == nil:
		if ss.byKey == nil {
			ss.byKey, ss.living = map[placedKey]*site{}, map[layout.ID]*site{}
		}
		ss.lastSerial++
		st = &site{Placement: at, key: at.key(), serial: ss.lastSerial, tombstone: -1}
		ss.byKey[st.key] = st
	case st.Placement != at:
		return nil, fmt.Errorf("the name %q has the same hash as %q; change either", at.Name, st.Name)
	case st.actor != nil:
		return nil, fmt.Errorf("%s %d is already placed as %q; give each its own name", st.class, st.id, at.Name)
	default:
		ss.tombstones.remove(st)
		ss.noteChange(st)
	}
	st.id, st.actor, st.class, st.home = o.id, o, o.store.def.name, o.store.world.server.position(o)
	ss.living[o.id] = st
	return st, nil
}

func (ss *sites) noteChange(st *site) {
	if !st.changed {
		st.changed = true
		ss.changed = append(ss.changed, st)
	}
}

// vacate frees the name of a placed actor that is being destroyed.
func (w *world) vacate(st *site) {
	st.reach = math.Inf(1)
	if g := w.server.graph; g != nil && st.home.Valid() {
		st.reach = g.ActorReach(st.actor.actor)
	}
	if number, ok := w.symbols.byPlaced[st.id]; ok {
		st.symbol = number + 1
	}
	st.actor = nil
	delete(w.sites.living, st.id)
}

// beginStep sets aside the changes that this frame's step tells clients of.
func (ss *sites) beginStep(up spatial.Up) {
	ss.tombstones.follow(up)
	ss.news, ss.changed = ss.changed, nil
	for _, st := range ss.news {
		st.changed = false
	}
}

// concernClients reports whether there can be anything to tell one.
func (ss *sites) concernClients() bool { return len(ss.news) > 0 || len(ss.tombstones.levels) > 0 }

// bury leaves a tombstone for a destroyed actor, unless its name was placed again.
func (ss *sites) bury(o *object) {
	if st := o.site(); st != nil && st.id == o.id {
		ss.tombstones.add(st)
		ss.noteChange(st)
	}
}

// ForgetLevel drops the record of which of a level's placed actors have been
// destroyed, those of this frame included. A client that loads the level later
// keeps its copies of them, as [AnyReplica.Stale]. It is for a level that is over,
// in a game that keeps making new ones.
func (s *Server) ForgetLevel(name string) {
	ss := &s.world.sites
	if ss.forgetting == nil {
		ss.forgetting = map[string]layout.ID{}
	}
	ss.forgetting[name] = s.world.lastID
}

func (s *Server) forgetLevels() {
	ss := &s.world.sites
	for level, lastID := range ss.forgetting {
		for _, st := range slices.Collect(ss.tombstones.in(level)) {
			if st.id <= lastID {
				ss.tombstones.remove(st)
				delete(ss.byKey, st.key)
				for c := range s.Conns() {
					c.forgetSite(st)
				}
			}
		}
	}
	ss.forgetting = nil
}
