package sim

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
)

// An object is the oracle's record of an actor or a subobject.
type object struct {
	class  *class
	id     replication.ID
	handle replication.AnyActor
	actor  *actor
	parent *object // nil for an actor
	// detachedAt is the frame in which a subobject was destroyed, if it has been.
	detachedAt uint64

	state   reflect.Value // the game's own struct, in the server
	prints  []uint64      // of the fields, as last committed
	written bool          // since then
	pending int           // writes that wait for it to be polled

	// These are what the game has switched. Its fields' conditions start as tagged.
	conditions []condition
	off        uint64             // a bit for each field
	condition  condition          // of a whole subobject
	chosen     map[int][]*session // whom a field, or the [wholePart], is shown to in place of its condition
}

func (o *object) String() string { return fmt.Sprintf("%s %d", o.class.name, o.id) }

// isDetached is false of nil.
func (o *object) isDetached() bool { return o != nil && o.detachedAt != 0 }

func (o *object) isWithin(outer *object) bool {
	return o == outer || o != nil && o.parent.isWithin(outer)
}

// An actor is the oracle's record of all that the game has done to one.
type actor struct {
	formerRules *classRules // while it waits for its turn at a reload

	object
	index   int // among all that the run has made
	inGraph graph.Actor
	parts   []*object // its subobjects, oldest first
	lasting []*object // those that were destroyed with calls to deliver, and so are shown for that frame
	spot    *spot     // if it is placed
	// version counts the changes to what any connection may be shown of it.
	version int

	position, extents, velocity point
	endedAt                     *point // where it was destroyed, and its viewers stay
	endedOn                     *actor // what it rode on then
	settings                    []setting
	parents                     []*actor
	carrier                     *actor // its position and its facing are relative to that one's
	facing                      facing
	owner                       *session
	ownerActor                  *actor
	possessor                   *session // it owns the actor meanwhile, whatever those two say
	autonomous                  bool

	groups, sharedWith, hiddenFrom groupSet
	level                          string
	scope                          graph.Scope
	ownerOnly                      bool

	calls    []*call // made in this frame
	recalled []*call // made earlier, to sessions that have new gateways
	// disturbedAt is when the game last did more to it than to write its state.
	disturbedAt uint64
	linkedAt    uint64 // and when its parents or its carrier last changed
	pacedAt     uint64 // and its settings
	forgottenAt uint64 // and when the server last forgot its level

	// A doomed actor has been destroyed, but lasts for the frame if it has calls or
	// a tear-off to deliver. Then it is dead.
	doomed, dead     bool
	tearing, tornOff bool
}

func (a *actor) usable() bool { return !a.doomed && !a.tornOff }

func (a *actor) owningSession() *session {
	for a.possessor == nil && a.ownerActor != nil {
		a = a.ownerActor
	}
	return cmp.Or(a.possessor, a.owner)
}

func (a *actor) isOwnedBy(other *actor) bool {
	return a == other || a.ownerActor != nil && a.ownerActor.isOwnedBy(other)
}

func (a *actor) dependsOn(other *actor) bool {
	return a == other || a.carrier != nil && a.carrier.dependsOn(other) ||
		slices.ContainsFunc(a.parents, func(p *actor) bool { return p.dependsOn(other) })
}

// commit notes the state that the server is about to commit.
func (o *object) commit() {
	o.written = false
	prints := o.class.committed(o.state)
	if slices.Equal(prints, o.prints) {
		return
	}
	o.prints = prints
	o.actor.version++
	if o.class.position >= 0 {
		o.actor.position = readPosition(o.state.Field(o.class.position))
		o.actor.facing = o.class.readFacing(o.state)
	}
}

// withdraw cuts the links of dependency to and from an actor.
func (r *run) withdraw(a *actor) {
	a.parents = nil
	for _, other := range r.actors {
		if i := slices.Index(other.parents, a); i >= 0 {
			other.parents, other.disturbedAt, other.linkedAt = slices.Delete(other.parents, i, i+1), r.frame, r.frame
		}
	}
}

func (r *run) bury(a *actor) {
	a.dead, a.endedAt = true, new(r.whereIs(a))
	a.endedOn, a.carrier = a.carrier, nil
	r.withdraw(a)
	for _, other := range r.actors {
		if other.ownerActor == a {
			other.ownerActor, other.owner = nil, nil
			r.disturbedAt = r.frame
		}
	}
}

// dropLasting lets go of the subobjects that lasted through an earlier frame.
func (r *run) dropLasting(a *actor) {
	before := len(a.lasting)
	a.lasting = slices.DeleteFunc(a.lasting, func(part *object) bool { return part.detachedAt < r.frame })
	if len(a.lasting) < before {
		a.version++
		a.disturbedAt = r.frame
	}
}

// endFrame finishes with the frame's calls, tear-offs and destructions.
func (r *run) endFrame() {
	r.actors = slices.DeleteFunc(r.actors, func(a *actor) bool { return a.dead })
	for _, a := range r.actors {
		a.calls, a.recalled = nil, nil
		if a.tearing {
			a.tearing, a.tornOff = false, true
			if !a.doomed {
				r.vacate(a)
			}
			r.withdraw(a)
		}
		if a.doomed {
			r.bury(a) // the next frame tells its connections
		}
	}
}

// A groupSet has a bit for each group.
type groupSet uint8

const allGroups groupSet = 1<<3 - 1

func (g groupSet) String() string {
	var names []string
	for i, name := range []string{"red", "green", "blue"} {
		if g>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

func (g *groupSet) set(group groupSet, in bool) {
	*g &^= group
	if in {
		*g |= group
	}
}

func (d dice) anyGroup() groupSet { return 1 << d.IntN(3) }
