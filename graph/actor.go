package graph

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/repgraph/repgraph/internal/scratch"
	"github.com/repgraph/repgraph/spatial"
)

// actorTable keeps actors in two dense columns, by how often they are read.
type actorTable struct {
	actors     []actor
	details    []actorDetails
	actorSlots slots
	alive      int
}

// actor is the cache line that a move or a change touches.
type actor struct {
	position    spatial.Vec3
	block       *block // of its first list, or nil
	settings    *Settings
	publishedAt Frame // the last frame in which connections were told of a change
	generation  uint32
	movedAt     uint32 // the low bits of a frame
	updateCost  uint32
	flags       actorFlags
	slot        uint8
}

type actorFlags uint16

const (
	alive         actorFlags = 1 << iota
	delayed                  // its changes wait for a period, a turn or a flush
	perConnPeriod            // its period differs between connections
	inManyLists              // it has places beyond its first
	vetoable                 // some veto may apply
	overridden               // some connection has its own settings for it
	hasDependents            // it has a list of them
	hasParents               // it is a dependent
	tearingOff               // this is its last frame
	tornOff                  // its last frame has passed
	destroying               // it is being destroyed, or will be once it is torn off
	sleeping                 // it is dormant on every connection
	scheduled                // it has a schedule
	boxed                    // it has extents
	riding                   // it has a carrier
	indexed                  // its class has been searched: see query_near.go
)

func (a *actor) is(anyOf actorFlags) bool { return a.flags&anyOf != 0 }

func (a *actor) set(f actorFlags, on bool) {
	a.flags &^= f
	if on {
		a.flags |= f
	}
}

func (g *Graph) handle(index uint32) Actor { return Actor{index, g.actors[index].generation} }

// Alive reports whether a names an actor that has not been destroyed. One that
// is torn off and then destroyed lives, unchangeable, until the next step ends.
func (g *Graph) Alive(a Actor) bool {
	return int(a.Index) < len(g.actors) && g.actors[a.Index].generation == a.Generation && g.actors[a.Index].is(alive)
}

func (g *Graph) canWrite(a Actor) bool {
	return int(a.Index) < len(g.actors) && g.actors[a.Index].generation == a.Generation &&
		g.actors[a.Index].flags&(alive|destroying) == alive && !g.busy
}

func (g *Graph) writable(a Actor) error {
	if g.busy {
		return ErrBusy
	}
	if !g.canWrite(a) {
		return errorAbout(a, ErrStale)
	}
	return nil
}

// Actors yields every living actor, by index.
func (g *Graph) Actors() iter.Seq[Actor] {
	return func(yield func(Actor) bool) {
		for i := range g.actors {
			if a := g.handle(uint32(i)); g.Alive(a) && !yield(a) {
				return
			}
		}
	}
}

// ActorsFrom is [Graph.Actors] from an index on, for a loop that spans several frames.
func (g *Graph) ActorsFrom(index uint32) iter.Seq[Actor] {
	return func(yield func(Actor) bool) {
		for i := int(index); i < len(g.actors); i++ {
			if g.actors[i].is(alive) && !yield(g.handle(uint32(i))) {
				return
			}
		}
	}
}

func invalidPosition(what string, p spatial.Vec3) error {
	return fmt.Errorf("%w: %s %v; each coordinate must be a number within ±%g", ErrInvalid, what, p, spatial.MaxCoordinate)
}

// Spawn adds an actor, and gives it to the nodes that its class routes to.
func (g *Graph) Spawn(className string, position spatial.Vec3) (Actor, error) {
	c := g.classes[className]
	switch {
	case g.busy:
		return Actor{}, ErrBusy
	case c == nil:
		return Actor{}, g.unknownClass(className)
	case !position.Valid():
		return Actor{}, invalidPosition("position", position)
	}
	index := g.actorSlots.take()
	if int(index) == len(g.actors) {
		g.actors, g.details = append(g.actors, actor{}), append(g.details, actorDetails{})
	}
	g.actors[index] = actor{
		position: position, settings: c.resolved, generation: g.actors[index].generation + 1,
		movedAt: uint32(g.frame) - math.MaxInt32/2, updateCost: defaultUpdateCost, flags: alive,
	}
	g.details[index] = actorDetails{particulars: c.usualParticulars(), enterCost: defaultEnterCost, serial: c.spawned}
	g.actors[index].set(sleeping, c.Dormancy.asleep())
	g.revisions.outdated.Remove(index)
	c.spawned++
	c.alive++
	g.alive++
	a := g.handle(index)
	g.reschedule(index)
	g.addToIndex(a)
	for _, n := range c.route.nodes {
		g.addTo(n, a)
	}
	g.everything.add(a)
	return a, nil
}

// Destroy removes an actor from the world, and from every list, group and chain.
func (g *Graph) Destroy(a Actor) error {
	if err := g.writable(a); err != nil {
		return err
	}
	g.actors[a.Index].set(destroying, true)
	if g.actors[a.Index].is(tearingOff) {
		return nil
	}
	g.dropRiders(a)
	g.emit(Event{Kind: ActorDestroyed, Actor: a})
	g.unseat(a)
	g.disown(a)
	g.unlist(a) // after the last event, in which an observer could list it again
	g.unlinkConns(a)
	g.dropGroupVetoes(a)
	g.setLevel(a.Index, "")
	g.alert(a)
	g.removeFromIndex(a)
	g.actors[a.Index].set(alive, false)
	g.details[a.Index].class.alive--
	g.alive--
	g.changes.destroyed = append(g.changes.destroyed, a)
	return nil
}

// unlist takes an actor out of everything that could make it relevant.
func (g *Graph) unlist(a Actor) {
	actor := &g.actors[a.Index]
	if !actor.is(tornOff) {
		for _, n := range g.routeOf(a) {
			g.removeFrom(n, a)
		}
	}
	g.dropDependencies(a)
	for g.actors[a.Index].block != nil {
		g.actors[a.Index].block.list.Remove(a)
	}
}

// freeDestroyed frees the indexes of the destroyed, now that every connection
// has seen them go. An index whose generations have run out is retired.
func (g *Graph) freeDestroyed() {
	for _, a := range g.changes.destroyed {
		if len(g.awaited) > 0 {
			g.followToTheEnd(a)
		}
		d := &g.details[a.Index]
		d.particulars = d.class.usualParticulars()
		if a.Generation < math.MaxUint32 {
			g.actorSlots.give(a.Index)
		}
	}
	g.changes.destroyed, g.changes.withdrawn = scratch.Emptied(g.changes.destroyed, g.frame), nil
}

// Class returns the name of an actor's class, or "" if it is gone.
func (g *Graph) Class(a Actor) string {
	if !g.Alive(a) {
		return ""
	}
	return g.details[a.Index].class.name
}

// An actorSet is a set that can be listed in the same order on every run.
type actorSet map[Actor]struct{}

func (s *actorSet) add(a Actor) {
	if *s == nil {
		*s = actorSet{}
	}
	(*s)[a] = struct{}{}
}

func (s actorSet) sorted() []Actor {
	if len(s) == 0 {
		return nil
	}
	return slices.SortedFunc(maps.Keys(s), func(a, b Actor) int { return int(int64(a.Index) - int64(b.Index)) })
}
