package sim

import (
	"math"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
)

// deckSize is how far from its carrier a rider goes.
const deckSize = 6

// A matrix is a rotation, as where it takes each axis.
type matrix [3]point

func (m matrix) turn(p point) (to point) {
	for axis, column := range m {
		for i := range to {
			to[i] += column[i] * p[axis]
		}
	}
	return to
}

func (m matrix) after(first matrix) matrix {
	return matrix{m.turn(first[0]), m.turn(first[1]), m.turn(first[2])}
}

// A facing is a class's angle or quat, whichever it has.
type facing struct {
	degrees float64
	quat    quat
}

func (f facing) matrix(up int) matrix {
	if f.quat != (quat{}) {
		x, y, z, w := f.quat.asSent()
		return matrix{
			{1 - 2*(y*y+z*z), 2 * (x*y + z*w), 2 * (x*z - y*w)},
			{2 * (x*y - z*w), 1 - 2*(x*x+z*z), 2 * (y*z + x*w)},
			{2 * (x*z + y*w), 2 * (y*z - x*w), 1 - 2*(x*x+y*y)},
		}
	}
	sin, cos := math.Sincos(f.degrees * math.Pi / 180)
	if up == 1 {
		return matrix{{cos, 0, -sin}, {0, 1, 0}, {sin, 0, cos}}
	}
	return matrix{{cos, sin, 0}, {-sin, cos, 0}, {0, 0, 1}}
}

// asSent returns a unit quat as the protocol has it: three parts are rounded, and they give the largest.
func (q quat) asSent() (x, y, z, w float64) {
	const step = 1 / (511 * math.Sqrt2)
	largest := slices.Index(q[:], slices.Max(q[:]))
	var parts [4]float64
	rest := 1.0
	for i := range parts {
		if i != largest {
			parts[i] = rounded(float64(q[i]), step)
			rest -= parts[i] * parts[i]
		}
	}
	parts[largest] = math.Sqrt(rest)
	return parts[0], parts[1], parts[2], parts[3]
}

// facingField returns the index of the field that says how the class's actors are turned, or -1.
func (c *class) facingField() int {
	if i := indexOf(c.typ, "Yaw"); i >= 0 {
		return i
	}
	return indexOf(c.typ, "Turn")
}

// readFacing returns a state's, as it will be committed.
func (c *class) readFacing(state reflect.Value) facing {
	switch i := c.facingField(); {
	case i < 0:
		return facing{}
	case state.Field(i).CanFloat():
		return facing{degrees: rounded(state.Field(i).Float(), c.fields[i].notch)}
	default:
		return facing{quat: state.Field(i).Interface().(quat)}
	}
}

// placeOf returns where an actor is in the world and how it is turned, given each actor's own.
func (r *run) placeOf(a *actor, own func(*actor) (point, facing)) (point, matrix) {
	at, turned := own(a)
	if a.class == r.sensors && r.rules.up == 1 {
		at = point{at[0], 0, at[1]}
	}
	if a.carrier == nil {
		return at, turned.matrix(r.rules.up)
	}
	origin, basis := r.placeOf(a.carrier, own)
	at = origin.plus(basis.turn(at))
	for axis := range at {
		at[axis] = rounded(at[axis], 0.25)
	}
	return at, basis.after(turned.matrix(r.rules.up))
}

func asCommitted(a *actor) (point, facing) { return a.position, a.facing }

func asWritten(a *actor) (at point, turned facing) {
	if a.class.position >= 0 {
		at = readPosition(a.state.Field(a.class.position))
	}
	return at, a.class.readFacing(a.state)
}

// isAbout reports whether two points differ by no more than a chain of carriers can round.
func (p point) isAbout(q point) bool { return within(p, point{}, q, -1, 1.5) }

func (a *actor) ridesOn(other *actor) bool {
	return a != nil && a.carrier != nil && (a.carrier == other || a.carrier.ridesOn(other))
}

func (r *run) ridersOf(carrier *actor) []*actor {
	return slices.DeleteFunc(slices.Clone(r.actors), func(a *actor) bool { return a.carrier != carrier })
}

// room returns the middle of where an actor's position field may lie, and how far that reaches.
func (r *run) room(a *actor) (point, float64) {
	if a.carrier != nil {
		return point{}, deckSize
	}
	if r.districts < 2 {
		return r.centre, worldSize
	}
	at, _ := asWritten(a)
	return r.centre.plus(point{max(rounded(at[0]-r.centre[0], districtGap), 0)}), worldSize
}

func (r *run) board(a *actor, _ *session) bool {
	carrier := pickIf(r.dice, r.actors, func(c *actor) bool {
		isShort := c.carrier == nil || c.carrier.carrier == nil
		return c.usable() && !c.tearing && c.class != r.scores && c != a.carrier && isShort && !c.dependsOn(a)
	})
	if carrier == nil || slices.ContainsFunc(r.ridersOf(a), func(rider *actor) bool { return len(r.ridersOf(rider)) > 0 }) {
		return false
	}
	before := a.handle.WorldPosition()
	r.must(a.handle.SetCarrier(carrier.handle))
	// Two axes cannot keep a height, and float32 keeps little of an actor that is far from its carrier.
	keepsAll := a.class != r.sensors && a.class != r.scores
	if after := a.handle.WorldPosition(); keepsAll && after.Distance(before) > 0.5 {
		r.fail(soundness, "%v gets on %v at %v, and is then at %v", a, carrier, before, after)
	}
	r.seat(a, carrier, r.point(deckSize))
	return r.did(a, nil, "it gets on %v", carrier)
}

func (r *run) getOff(*actor, *session) bool {
	a := pickIf(r.dice, r.actors, func(a *actor) bool { return a.usable() && a.carrier != nil })
	if a == nil {
		return false
	}
	r.dismount([]*actor{a}, func() { r.must(a.handle.SetCarrier(nil)) })
	return true
}

// dismount checks that riders stay where they are as something has them get off.
func (r *run) dismount(riders []*actor, cause func()) {
	var places []point
	for _, a := range riders {
		at, _ := r.placeOf(a, asWritten)
		if a.class == r.sensors {
			at = point{at[0], at[3-r.rules.up]}
		}
		places = append(places, at)
	}
	cause()
	for i, a := range riders {
		if at, _ := asWritten(a); a.class.position >= 0 && !at.isAbout(places[i]) {
			r.fail(soundness, "%v gets off at %v, and is then at %v", a, places[i], at)
		}
		r.seat(a, nil, places[i])
		r.reach("rider got off")
		r.did(a, nil, "it gets off")
	}
}

// seat follows a change of carrier. It replaces the converted fields with values that the
// oracle can tell apart.
func (r *run) seat(a, carrier *actor, at point) {
	a.carrier, a.linkedAt, a.written = carrier, r.frame, true
	a.version++
	if a.class.position >= 0 {
		r.writePosition(a.state.Field(a.class.position), at)
	}
	if i := a.class.facingField(); i >= 0 {
		r.scribble(a.state.Field(i), &a.class.fields[i])
	}
}

// lastPlace returns where a rider ends that is about to be destroyed. The server works that
// out from values that have yet to be rounded, so the oracle only checks that it is close.
func (r *run) lastPlace(a *actor) (at point) {
	said := a.handle.WorldPosition()
	at = point{said.X, said.Y, said.Z}
	if want, _ := r.placeOf(a, asWritten); !at.isAbout(want) {
		r.fail(soundness, "%v is said to be at %v, and is at %v", a, at, want)
	}
	for axis := range at {
		at[axis] = rounded(at[axis], 0.25)
	}
	return at
}

// hasRideOf reports whether a replica rides on what the view's actor does, as far as its client can tell.
func (v *view) hasRideOf(shown replication.AnyReplica) bool {
	if v.carrier == nil {
		return !shown.Rides()
	}
	return shown.Rides() && (!shown.Carrier().Present() || shown.Carrier().ID() == v.carrier.id)
}

// rideDivergence checks where a client puts a rider, if it is sent all that this depends on.
func (p *player) rideDivergence(st *stay) *Violation {
	a := st.actor
	if a.carrier == nil {
		return nil
	}
	for under := a; under != nil; under = under.carrier {
		theirs := p.session.stay(under)
		if theirs.status != graph.StatusOpen || !theirs.seesTransform() {
			return nil
		}
	}
	p.reach("rider found in the world")
	said := st.replica.WorldPosition()
	if at := p.whereIs(a); !at.isAbout(point{said.X, said.Y, said.Z}) {
		return p.violation(convergence, "%v is at %v, and the client puts it at %v", st, at, said)
	}
	return nil
}

// seesTransform reports whether the session is sent the changes to the actor's position and facing.
func (st *stay) seesTransform() bool {
	class, live := st.actor.class, st.views[len(st.views)-1].objects[0].live
	isLive := func(field int) bool { return field < 0 || live>>field&1 != 0 }
	return isLive(class.position) && isLive(class.facingField())
}
