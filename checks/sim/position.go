package sim

import (
	"math"
	"reflect"

	"github.com/repgraph/repgraph/spatial"
)

// A point is x, y and z.
type point [3]float64

// worldSize is how far the world reaches from its centre. No two points in it
// are over 256 apart, so the engine's float32 distances are exact.
const worldSize = 48

func (p point) plus(q point) point { return point{p[0] + q[0], p[1] + q[1], p[2] + q[2]} }

func (p point) vec() spatial.Vec3 { return spatial.Vec3{X: p[0], Y: p[1], Z: p[2]} }

func (d dice) point(limit float64) point {
	return point{d.lattice(limit), d.lattice(limit), d.lattice(limit / 2)}
}

// districtGap is how far apart the districts of a world with gateways lie. No distance that culls reaches
// from one to the next, so a gateway does not mirror them all.
const districtGap = 1024

func (r *run) anywhere() point { return r.anyDistrict().plus(r.point(worldSize)) }

// anyDistrict returns the centre of one, and mostly of the first.
func (r *run) anyDistrict() point {
	if r.districts < 2 || r.flip() {
		return r.centre
	}
	return r.centre.plus(point{districtGap * float64(r.IntN(r.districts))})
}

// within reports whether a box, given by its middle and half its size, is at most
// radius from an eye. The axis ignored, unless it is -1, does not count.
func within(middle, half, eye point, ignored int, radius float64) bool {
	var sum float64
	for axis := range middle {
		if gap := math.Abs(middle[axis]-eye[axis]) - half[axis]; gap > 0 && axis != ignored {
			sum += gap * gap
		}
	}
	return sum <= radius*radius
}

func axes(position reflect.Value) int {
	if position.Kind() == reflect.Struct {
		return position.NumField()
	}
	return position.Len()
}

func axisOf(position reflect.Value, axis int) reflect.Value {
	if position.Kind() == reflect.Struct {
		return position.Field(axis)
	}
	return position.Index(axis)
}

func (r *run) writePosition(position reflect.Value, p point) {
	for axis := range axes(position) {
		axisOf(position, axis).SetFloat(p[axis] + r.noise())
	}
}

func readPosition(position reflect.Value) (p point) {
	for axis := range axes(position) {
		p[axis] = rounded(axisOf(position, axis).Float(), 0.25)
	}
	return p
}

// whereIs returns an actor's committed position in the world.
func (r *run) whereIs(a *actor) point {
	if a.endedAt != nil {
		return *a.endedAt
	}
	at, _ := r.placeOf(a, asCommitted)
	return at
}
