package sim

import (
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
)

func levelNames() []string { return []string{"cave", "tower"} }

// A levelMark is a command that a client sends after loading or unloading a
// level. Once it has arrived, so has that news.
type levelMark struct{ Number uint32 }

// levelNews is which levels the server should take a session to have loaded.
type levelNews struct {
	loaded      []string
	sent, heard uint32 // the last marks
}

// hearLevels brings a session's levels up to date. While news is on its way, only
// the server can say in which frame it arrives, so it is asked.
func (r *run) hearLevels(s *session) {
	l := &s.levels
	if l.heard == l.sent && s.player.session == s && !s.doomed {
		l.loaded = append(l.loaded[:0], s.player.levels...)
		return
	}
	l.loaded = l.loaded[:0]
	for _, level := range levelNames() {
		if i := slices.IndexFunc(r.actors, func(a *actor) bool { return a.level == level && !a.dead && !a.tornOff }); i >= 0 {
			why, err := r.graph.Explain(r.actors[i].inGraph, s.conn.InGraph())
			if r.must(err); why.Veto != graph.VetoLevel {
				l.loaded = append(l.loaded, level)
			}
		}
	}
}

// A spot is an actor of the level data, from which the server and every client
// place their own.
type spot struct {
	replication.Placement
	state reflect.Value
	gear  reflect.Value // the state of its placed subobject, if it has one
	actor *actor        // the last that was placed there
}

const placedGear = "hinge"

func (r *run) makeLevelData() {
	for _, name := range []string{"gate", "hatch", "vault", "portal"}[:r.between(1, 4)] {
		sp := &spot{Placement: replication.Placement{Name: name}, state: r.newState(r.doors)}
		if r.has(Levels) && r.flip() {
			sp.Level = pick(r.dice, levelNames()...)
		}
		if r.has(Subobjects) && r.flip() {
			sp.gear = r.newState(r.gears)
		}
		r.spots = append(r.spots, sp)
	}
}

// place returns a client's replica for a spot, which it places if need be.
func (p *player) place(sp *spot) replication.AnyReplica {
	replica, err := p.doors.placeReplica(p.client, replication.AnyReplica{}, sp.Placement, sp.state)
	if p.must(err); sp.gear.IsValid() {
		_, err = p.gears.placeReplica(p.client, replica, replication.Placement{Name: placedGear}, sp.gear)
		p.must(err)
	}
	return replica
}
