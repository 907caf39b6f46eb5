package spatial

import "math"

// MaxCoordinate is the furthest a position may lie from the origin on any axis.
const MaxCoordinate = 1e10

// A Vec3 is a position or a direction, in world units.
type Vec3 struct{ X, Y, Z float64 }

// Add returns v + o.
func (v Vec3) Add(o Vec3) Vec3 { return Vec3{v.X + o.X, v.Y + o.Y, v.Z + o.Z} }

// Sub returns v - o.
func (v Vec3) Sub(o Vec3) Vec3 { return Vec3{v.X - o.X, v.Y - o.Y, v.Z - o.Z} }

// Scale returns v times s.
func (v Vec3) Scale(s float64) Vec3 { return Vec3{v.X * s, v.Y * s, v.Z * s} }

// Dot returns the dot product of v and o. Each product is rounded by itself, so
// processors that fuse multiplication and addition give the same result.
func (v Vec3) Dot(o Vec3) float64 { return float64(v.X*o.X) + float64(v.Y*o.Y) + float64(v.Z*o.Z) }

// Length returns the distance from the origin to v.
func (v Vec3) Length() float64 { return math.Sqrt(v.Dot(v)) }

// Distance returns the distance from v to o.
func (v Vec3) Distance(o Vec3) float64 { return v.Sub(o).Length() }

// Limit returns v, shortened to the length most if it is longer, as for a step
// that a speed must bound. A limit of zero or less gives the zero vector.
func (v Vec3) Limit(most float64) Vec3 {
	if most <= 0 {
		return Vec3{}
	}
	if length := v.Length(); length > most {
		return v.Scale(most / length)
	}
	return v
}

// Valid reports whether every coordinate is a number within [MaxCoordinate].
func (v Vec3) Valid() bool {
	const most = MaxCoordinate * MaxCoordinate
	return v.X*v.X <= most && v.Y*v.Y <= most && v.Z*v.Z <= most
}

// Up names the axis that is height. The other two span the ground.
type Up uint8

// The axes that can be height.
const (
	UpZ Up = iota
	UpY
)

// Ground returns v's two coordinates on the ground.
func (u Up) Ground(v Vec3) (x, y float64) {
	if u == UpY {
		return v.X, v.Z
	}
	return v.X, v.Y
}

// Vec is the inverse of Ground: the point at a height above (x, y).
func (u Up) Vec(x, y, height float64) Vec3 {
	if u == UpY {
		return Vec3{x, height, y}
	}
	return Vec3{x, y, height}
}

// Flatten returns v at height zero.
func (u Up) Flatten(v Vec3) Vec3 {
	x, y := u.Ground(v)
	return u.Vec(x, y, 0)
}
