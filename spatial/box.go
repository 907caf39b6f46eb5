package spatial

// A Box is the space between two corners, its faces included.
type Box struct{ Min, Max Vec3 }

// Around returns the box that reaches halfSize from centre along each axis.
func Around(centre, halfSize Vec3) Box { return Box{centre.Sub(halfSize), centre.Add(halfSize)} }

// Valid reports whether both corners are valid and Min is nowhere above Max.
func (b Box) Valid() bool {
	return b.Min.Valid() && b.Max.Valid() && b.Min.X <= b.Max.X && b.Min.Y <= b.Max.Y && b.Min.Z <= b.Max.Z
}

// Contains reports whether p is in the box.
func (b Box) Contains(p Vec3) bool {
	return b.Min.X <= p.X && p.X <= b.Max.X && b.Min.Y <= p.Y && p.Y <= b.Max.Y && b.Min.Z <= p.Z && p.Z <= b.Max.Z
}

// Grow returns the box with every face moved outward by d.
func (b Box) Grow(d float64) Box { return Box{b.Min.Sub(Vec3{d, d, d}), b.Max.Add(Vec3{d, d, d})} }

// Nearest returns the point of the box that is closest to p.
func (b Box) Nearest(p Vec3) Vec3 {
	return Vec3{min(max(p.X, b.Min.X), b.Max.X), min(max(p.Y, b.Min.Y), b.Max.Y), min(max(p.Z, b.Min.Z), b.Max.Z)}
}

// Encloses reports whether all of o is in the box.
func (b Box) Encloses(o Box) bool { return b.Contains(o.Min) && b.Contains(o.Max) }

// Overlaps reports whether the two boxes share a point.
func (b Box) Overlaps(o Box) bool {
	return b.Min.X <= o.Max.X && o.Min.X <= b.Max.X && b.Min.Y <= o.Max.Y && o.Min.Y <= b.Max.Y && b.Min.Z <= o.Max.Z && o.Min.Z <= b.Max.Z
}
