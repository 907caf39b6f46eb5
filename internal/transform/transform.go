// Package transform is the arithmetic of riders and their carriers: a position and
// a rotation, given relative to another.
package transform

import (
	"math"

	"github.com/repgraph/repgraph/spatial"
)

// A Transform is where something is, and how it is turned.
type Transform struct {
	Position spatial.Vec3
	Rotation Rotation
}

// Identity returns the transform of the world itself.
func Identity() Transform { return Transform{Rotation: Rotation{W: 1}} }

// Apply takes a transform that is relative to t, and returns it in the terms that t is in.
func (t Transform) Apply(relative Transform) Transform {
	return Transform{t.Position.Add(t.Rotation.turn(relative.Position)), t.Rotation.times(relative.Rotation)}
}

// Inverse returns the transform that undoes t.
func (t Transform) Inverse() Transform {
	back := Rotation{t.Rotation.V.Scale(-1), t.Rotation.W}
	return Transform{back.turn(t.Position).Scale(-1), back}
}

// Toward returns the transform that is a share of the way to another. It turns the short way round.
func (t Transform) Toward(to Transform, share float64) Transform {
	between := Transform{t.Position.Add(to.Position.Sub(t.Position).Scale(share)), t.Rotation}
	way := to.Rotation.times(t.Inverse().Rotation)
	if sin := way.V.Length(); sin > 0 {
		radians := math.Remainder(2*math.Atan2(sin, way.W), 2*math.Pi)
		between.Rotation = About(way.V.Scale(1/sin), share*radians).times(t.Rotation)
	}
	return between
}

// Valid reports whether all its numbers are finite and in range.
func (t Transform) Valid() bool { return t.Position.Valid() && t.Rotation.V.Valid() }

// A Rotation is a unit quaternion.
type Rotation struct {
	V spatial.Vec3
	W float64
}

// Quat returns the rotation of a quaternion of any length. Four zeros do not turn.
func Quat(x, y, z, w float64) Rotation {
	v := spatial.Vec3{X: x, Y: y, Z: z}
	length := math.Hypot(v.Length(), w)
	if length == 0 {
		return Rotation{W: 1}
	}
	return Rotation{v.Scale(1 / length), w / length}
}

// About returns a turn about an axis of length 1, by the right-hand rule.
func About(axis spatial.Vec3, radians float64) Rotation {
	sin, cos := math.Sincos(radians / 2)
	return Rotation{axis.Scale(sin), cos}
}

// AngleAbout undoes [About]. It leaves out any tilt of the axis.
func (r Rotation) AngleAbout(axis spatial.Vec3) float64 { return 2 * math.Atan2(r.V.Dot(axis), r.W) }

// Turns reports whether the rotation changes anything.
func (r Rotation) Turns() bool { return r.V != spatial.Vec3{} }

func (r Rotation) turn(v spatial.Vec3) spatial.Vec3 {
	twice := cross(r.V, v).Scale(2)
	return v.Add(twice.Scale(r.W)).Add(cross(r.V, twice))
}

// times returns the rotation that turns by first, and then by r.
func (r Rotation) times(first Rotation) Rotation {
	v := first.V.Scale(r.W).Add(r.V.Scale(first.W)).Add(cross(r.V, first.V))
	return Rotation{v, r.W*first.W - r.V.Dot(first.V)}
}

func cross(a, b spatial.Vec3) spatial.Vec3 {
	return spatial.Vec3{X: a.Y*b.Z - a.Z*b.Y, Y: a.Z*b.X - a.X*b.Z, Z: a.X*b.Y - a.Y*b.X}
}
