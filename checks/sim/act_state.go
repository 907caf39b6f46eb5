package sim

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/replication"
)

func stateActions() []action {
	return []action{
		{"spawn", 0, 5, func(r *run, _ *actor, _ *session) bool { r.focus = r.spawn(r.anyClass(), nil); return true }},
		{"destroy", 0, 4, (*run).destroy},
		{"edit", 0, 40, func(r *run, a *actor, _ *session) bool { return r.edit(&a.object) }},
		{"steer", 0, 6, func(r *run, a *actor, _ *session) bool { return r.steer(a) }},
		{"jump", 0, 3, (*run).jump},
		{"teleport", Teleports, 3, (*run).teleport},
		{"teleport every pawn", Teleports, 2, (*run).teleportPawns},
		{"tear off", TearOffs, 2, (*run).tearOff},
		{"write and end at once", Calls | TearOffs, 2, (*run).endWithLastState},
		{"spawn a spark", TearOffs, 2, func(r *run, _ *actor, _ *session) bool { r.focus = r.spawn(r.sparks, nil); return true }},
		{"destroy a torn-off actor", TearOffs, 2, (*run).destroyTornOff},
		{"rename", Names, 6, (*run).rename},
		{"attach", Subobjects, 6, (*run).attachAny},
		{"detach", Subobjects, 3, func(r *run, a *actor, _ *session) bool { return len(a.parts) > 0 && r.detach(pick(r.dice, a.parts...)) }},
		{"edit a subobject", Subobjects, 12, func(r *run, a *actor, _ *session) bool { return len(a.parts) > 0 && r.edit(pick(r.dice, a.parts...)) }},
		{"attach or detach many", Subobjects, 2, (*run).refit},
	}
}

func (r *run) anyClass() *class {
	c := pick(r.dice, r.motes, r.motes, r.walkers, r.walkers, r.pawns, r.crates, r.crates, r.doors, r.scores, r.sensors)
	if c == r.sensors && !r.has(Polled) {
		return r.walkers
	}
	return c
}

// anyObject returns an actor or a subobject, or nil.
func (r *run) anyObject() *object {
	a := pick(r.dice, r.actors...)
	if a == nil {
		return nil
	}
	return r.anyObjectOf(a)
}

func (r *run) anyObjectOf(a *actor) *object {
	if len(a.parts) > 0 && r.flip() {
		return pick(r.dice, a.parts...)
	}
	return &a.object
}

// spawn adds an actor, which is placed if it is given a spot.
func (r *run) spawn(c *class, sp *spot) *actor {
	a := &actor{index: r.spawned, spot: sp, tearing: c == r.sparks}
	r.spawned++
	var at replication.Placement
	state := r.newState(c)
	if sp != nil {
		at, state, a.level = sp.Placement, sp.state, sp.Level
		sp.actors, sp.home = append(sp.actors, a), readPosition(state.Field(c.position))
	}
	a.object = object{class: c, actor: a, handle: c.spawn(r.server, at, state)}
	r.register(&a.object, state)
	a.inGraph = a.handle.InGraph()
	r.actors, r.byHandle[a.inGraph] = append(r.actors, a), a
	r.did(a, nil, "spawned at %v, as %+v", a.position, at)
	if sp != nil && sp.gear.IsValid() {
		r.attach(&a.object, placedGear, sp.gear)
	}
	if r.flip() || r.has(Marathon|Horde) {
		r.steer(a)
	}
	return a
}

// register starts the record of an object that was made with a state.
func (r *run) register(o *object, state reflect.Value) {
	o.id = o.handle.ID()
	if r.objects[o.id] != nil || o.id == 0 || o.id >= 1<<53 {
		r.fail(lifecycle, "a new %s has ID %d, which is taken or out of range", o.class.name, o.id)
	}
	r.objects[o.id], o.state = o, state
	o.commit()
	o.state = o.class.edit(o.handle)
	for _, f := range o.class.fields {
		o.conditions = append(o.conditions, f.condition)
	}
}

func (r *run) destroy(a *actor, _ *session) bool {
	a.commit()
	if a.carrier != nil && len(a.calls) == 0 {
		a.endedAt = new(r.lastPlace(a))
	}
	r.dismount(r.ridersOf(a), a.handle.Destroy)
	if !a.tornOff {
		r.vacate(a)
	}
	a.doomed = true
	switch {
	case len(a.calls) > 0:
	case a.tearing:
		a.endedAt = new(r.whereIs(a))
	default:
		r.bury(a)
	}
	return r.did(a, nil, "destroyed")
}

func (r *run) tearOff(a *actor, _ *session) bool {
	a.tearing = true
	r.dismount(r.ridersOf(a), func() { r.must(a.handle.TearOff()) })
	return r.did(a, nil, "torn off")
}

// endWithLastState destroys an actor whose last write has yet to be sent.
func (r *run) endWithLastState(a *actor, s *session) bool {
	r.jump(a, s)
	r.scribbleFields(&a.object, r.write(&a.object))
	if r.has(TearOffs) && (!r.has(Calls) || r.flip()) {
		r.tearOff(a, s)
	} else {
		r.callOnActor(a, s)
	}
	return r.destroy(a, s)
}

func (r *run) destroyTornOff(*actor, *session) bool {
	a := pickIf(r.dice, r.actors, func(a *actor) bool { return a.tornOff && !a.doomed })
	return a != nil && r.destroy(a, nil)
}

func (r *run) rename(*actor, *session) bool {
	a := pickIf(r.dice, r.actors, func(a *actor) bool { return a.class == r.crates && a.usable() })
	if a == nil {
		return false
	}
	name := fmt.Sprint("assets/", r.IntN(1000))
	r.log("%v: its mesh is %s", a, name)
	r.write(&a.object).FieldByName("Mesh").SetString(name)
	return true
}

// write returns an object's state, marked to be committed.
func (r *run) write(o *object) reflect.Value {
	o.written = true
	if o.class == r.sensors { // it is polled
		return o.state
	}
	return o.class.edit(o.handle)
}

func (r *run) edit(o *object) bool {
	if o.class == r.sensors && r.chance(0.8) {
		o.pending++
		return true
	}
	r.scribbleFields(o, r.write(o))
	return true
}

func (r *run) scribbleFields(o *object, state reflect.Value) {
	for range pick(r.dice, 1, 1, 2, 6) {
		if i := r.IntN(len(o.class.fields)); i != o.class.position {
			r.log("%v: %s is written", o, o.class.fields[i].name)
			r.scribble(state.Field(i), &o.class.fields[i])
			if r.chance(0.05) || o.class.fields[i].name == "Handled" {
				state.Field(i).SetZero()
			}
		}
	}
}

// onPoll makes the writes that a polled actor has waiting, without marking it.
func (r *run) onPoll(o *object) {
	if o.pending > 0 {
		r.reach("polled")
		o.pending = 0
		r.scribbleFields(o, o.state)
		o.commit()
		r.mayPanic("BeforeReplicate")
	}
}

func (r *run) steer(a *actor) bool {
	if a.class.position >= 0 {
		a.velocity = r.point(pick(r.dice, 0, 0.5, 0.5, 1, 2, 8))
	}
	if a.class.position >= 0 && r.has(Marathon|Horde) {
		a.velocity = point{0, 0, 0.25} // it keeps moving, and keeps its place in the order of priority
	}
	return a.class.position >= 0
}

// drift moves and turns an actor by its velocity, which turns back at the world's edge.
func (r *run) drift(a *actor) {
	state := r.write(&a.object)
	a.class.turn(state, a.velocity)
	position := state.Field(a.class.position)
	to := readPosition(position).plus(a.velocity)
	middle, size := r.room(a)
	for axis := range to {
		if out := to[axis] - middle[axis]; math.Abs(out) > size {
			a.velocity[axis] = math.Copysign(a.velocity[axis], -out)
		}
	}
	r.writePosition(position, to)
}

func (r *run) jump(a *actor, _ *session) bool {
	if a.class.position >= 0 {
		middle, size := r.room(a)
		if r.districts > 1 && a.carrier == nil && r.flip() {
			middle = r.anyDistrict()
		}
		to := middle.plus(r.point(size))
		r.log("%v: it jumps to %v", a, to)
		r.writePosition(r.write(&a.object).Field(a.class.position), to)
	}
	return a.class.position >= 0
}

func (r *run) teleport(a *actor, _ *session) bool {
	return r.jump(a, nil) && r.did(a, a.handle.Teleport(), "that is a teleport")
}

func (r *run) attach(parent *object, name string, state reflect.Value) {
	a := parent.actor
	o := &object{class: r.gears, actor: a, parent: parent, handle: r.gears.attach(parent.handle, name, state)}
	r.register(o, state)
	a.parts = append(a.parts, o)
	r.did(a, nil, "%v is attached to %v", o, parent)
}

func (r *run) attachAny(a *actor, _ *session) bool {
	r.attach(r.anyObjectOf(a), "", r.newState(r.gears))
	return true
}

func (r *run) detach(o *object) bool {
	o.handle.Destroy()
	a := o.actor
	lasts := slices.ContainsFunc(a.calls, func(c *call) bool { return c.target.isWithin(o) })
	for _, part := range a.parts {
		if !part.isWithin(o) {
			continue
		}
		part.detachedAt = r.frame
		if lasts {
			part.commit()
			a.lasting = append(a.lasting, part)
		}
	}
	a.parts = slices.DeleteFunc(a.parts, func(part *object) bool { return part.isWithin(o) })
	a.version++
	return r.did(a, nil, "%v is detached", o)
}

// refit gives an actor more subobjects than the server remembers removing, or
// takes them all from the one that has them.
func (r *run) refit(a *actor, _ *session) bool {
	const many = 66
	if laden := pickIf(r.dice, r.actors, func(a *actor) bool { return a.usable() && len(a.parts) > many/2 }); laden != nil {
		if r.frame < laden.disturbedAt+10 { // give clients time to get them
			return false
		}
		for len(laden.parts) > 0 {
			r.detach(laden.parts[0])
		}
		return true
	}
	if !r.has(LargeState) || r.flip() {
		return false
	}
	for range many {
		r.attach(&a.object, "", reflect.New(r.gears.typ).Elem())
	}
	return true
}
