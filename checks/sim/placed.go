package sim

import (
	"math"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/replication"
)

// A spot is a name in the level data, under which the server and every client
// place their own.
type spot struct {
	replication.Placement
	levelData
	actors []*actor // all that the server has placed there
	home   point    // of the last of them
	reach  float64  // how far off that one could be seen as it went
	// forgotten says that the server was told to forget a destruction there.
	forgotten bool
}

// levelData is what one side places at a spot.
type levelData struct {
	class *class
	state reflect.Value
	gear  reflect.Value // the state of its placed subobject, if it has one
}

const placedGear = "hinge"

func (sp *spot) last() *actor { return sp.actors[len(sp.actors)-1] }

func (r *run) makeSpots() {
	for _, name := range []string{"gate", "hatch", "vault", "portal"}[:r.between(1, 4)] {
		sp := &spot{Placement: replication.Placement{Name: name}, levelData: r.newLevelData(r.doors)}
		if r.has(Levels) && r.flip() {
			sp.Level = pick(r.dice, levelNames()...)
		}
		r.spots = append(r.spots, sp)
	}
}

func (r *run) newLevelData(c *class) levelData {
	data := levelData{class: c, state: r.newState(c)}
	if r.has(Subobjects) && r.flip() {
		data.gear = r.newState(r.gears)
	}
	return data
}

// reachOf returns how far off an actor of a class is seen, with some settings of its own.
func (r *run) reachOf(rules *classRules, own []setting) float64 {
	if len(rules.route) == 0 || slices.ContainsFunc(rules.route, node.placeless) {
		return math.Inf(1)
	}
	set := rules.settings.with(own)
	reach := set.cull + set.hysteresis
	for _, n := range rules.route {
		for _, b := range n.volumes {
			reach = max(reach, b.across(r.rules.up))
		}
	}
	return reach
}

// vacate is for an actor as it is destroyed or torn off, whichever comes first.
func (r *run) vacate(a *actor) {
	if sp := a.spot; sp != nil {
		sp.reach = min(r.reachOf(r.rulesOf(a), a.settings), r.reachOf(r.rules.classes[a.class], a.settings))
		sp.forgotten = sp.forgotten || a.forgottenAt == r.frame
	}
}

// A placedCopy is what one client has placed at a spot.
type placedCopy struct {
	class   *class
	replica replication.AnyReplica // zero from a tear-off until its successor enters
	// held is the last actor that has entered as it since it last started from its
	// placed state.
	held *actor
	late bool // it was placed while the client was connected
}

func (c *placedCopy) isTornOff() bool { return c.replica == replication.AnyReplica{} }

func (p *player) place(sp *spot, data levelData) {
	replica, err := data.class.placeReplica(p.client, replication.AnyReplica{}, sp.Placement, data.state)
	p.must(err)
	if data.gear.IsValid() {
		_, err = p.gears.placeReplica(p.client, replica, replication.Placement{Name: placedGear}, data.gear)
		p.must(err)
	}
	p.copies[sp] = &placedCopy{class: data.class, replica: replica}
}

// restartCopies notes that those in a level start from their placed states again.
func (p *player) restartCopies(level string) {
	for sp, c := range p.copies {
		if sp.Level == level {
			c.held = nil
		}
	}
}

func (p *player) hasLoaded(level string) bool { return level == "" || slices.Contains(p.levels, level) }

// standsFor reports whether the client has a copy, in a loaded level, of an actor
// that still replicates.
func (p *player) standsFor(a *actor) bool {
	c := p.copies[a.spot]
	return c != nil && c.class == a.class && a.usable() && p.hasLoaded(a.spot.Level)
}
