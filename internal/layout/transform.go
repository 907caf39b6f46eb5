package layout

import (
	"fmt"
	"math"
	"strings"
	"unsafe"

	"github.com/repgraph/repgraph/internal/transform"
	"github.com/repgraph/repgraph/spatial"
)

// A value's transform is its position and its facing, which is the angle or the quat
// that says how it is turned. A value that lacks either has that of the identity.

// facing says which field that is.
type facing struct {
	field      int
	tagged     bool
	candidates int // how many angles and quats there are
}

// noteFacing is given the field that is about to be added, and whether it is tagged facing.
func (l *Layout) noteFacing(f *Field, tagged bool) error {
	switch {
	case f.Form != FormRotation && tagged:
		return fmt.Errorf("option \"facing\" is for %s; remove it", purpose("facing"))
	case f.Form != FormRotation:
		return nil
	case tagged && l.facing.tagged:
		return fmt.Errorf("%s is tagged facing already; keep one", l.Facing().Name)
	case !l.facing.tagged:
		l.facing.field, l.facing.tagged = len(l.Fields), tagged
	}
	l.facing.candidates++
	return nil
}

// Facing returns the field that is tagged facing, or else the only angle or quat, or else nil.
func (l *Layout) Facing() *Field {
	if l.facing.tagged || l.facing.candidates == 1 {
		return &l.Fields[l.facing.field]
	}
	return nil
}

// CheckFacing returns an error if several fields could be the facing, and none is tagged so.
func (l *Layout) CheckFacing() error {
	if l.facing.tagged || l.facing.candidates <= 1 {
		return nil
	}
	var names []string
	for _, f := range l.Fields {
		if f.Form == FormRotation {
			names = append(names, f.Name)
		}
	}
	return fmt.Errorf("any of %s could say how it is turned; add facing to the tag of the one that does", strings.Join(names, ", "))
}

// HasConditionalTransform reports whether the position or the facing has a condition.
func (l *Layout) HasConditionalTransform() bool {
	f := l.Facing()
	return f != nil && f.Condition != Condition{} || l.HasPosition() && l.Fields[l.position].Condition != Condition{}
}

// Transform returns that of v.
func (l *Layout) Transform(v Ptr, height Height) transform.Transform {
	t := transform.Identity()
	if l.HasPosition() {
		f := &l.Fields[l.position]
		x, y, z := LoadAxes(f.In(v.p), uint8(f.Node.Length), f.Node.Scalar.Wide())
		t.Position = l.InSpace(x, y, z, height)
	}
	if f := l.Facing(); f != nil {
		t.Rotation = l.rotationAt(f.In(v.p), height)
	}
	return t
}

// InSpace returns the point that a position's axes stand for. Two of them lie on the ground.
func (l *Layout) InSpace(x, y, z float64, height Height) spatial.Vec3 {
	if l.isFlatAcrossY(height) {
		return spatial.Vec3{X: x, Z: y}
	}
	return spatial.Vec3{X: x, Y: y, Z: z}
}

func (l *Layout) isFlatAcrossY(height Height) bool { return height == HeightY && l.Dimensions() == 2 }

// RoundPosition returns the nearest point that is a whole number of the position's steps.
func (l *Layout) RoundPosition(p spatial.Vec3) spatial.Vec3 {
	if !l.HasPosition() {
		return p
	}
	s := &l.Fields[l.position].Node.Scalar
	return spatial.Vec3{X: s.units(s.quanta(p.X)), Y: s.units(s.quanta(p.Y)), Z: s.units(s.quanta(p.Z))}
}

// RotationOf returns the rotation that a code of the facing stands for.
func (l *Layout) RotationOf(code uint64, height Height) transform.Rotation {
	var value [4]float64
	l.Facing().Node.Scalar.store(unsafe.Pointer(&value), code)
	return l.rotationAt(unsafe.Pointer(&value), height)
}

func (l *Layout) rotationAt(p unsafe.Pointer, height Height) transform.Rotation {
	n := l.Facing().Node
	wide := n.Scalar.Wide()
	if n.Kind == KindAngle {
		return transform.About(l.angleAxis(height), LoadFloat(p, 0, wide)/n.Scalar.Turn()*2*math.Pi)
	}
	x, w := n.quatOrder()
	return transform.Quat(LoadFloat(p, x, wide), LoadFloat(p, x+1, wide), LoadFloat(p, x+2, wide), LoadFloat(p, w, wide))
}

// angleAxis returns what an angle turns about. With two axes, it turns the first towards the second.
func (l *Layout) angleAxis(height Height) spatial.Vec3 {
	switch {
	case l.isFlatAcrossY(height):
		return spatial.Vec3{Y: -1}
	case height == HeightY:
		return spatial.Vec3{Y: 1}
	}
	return spatial.Vec3{Z: 1}
}

// quatOrder returns the indexes of a quat's x, which y and z follow, and of its w.
func (n *Node) quatOrder() (x, w int) {
	if n.StartsWithW() {
		return 1, 0
	}
	return 0, 3
}

// StartsWithW reports whether a quat's real part is its first.
func (n *Node) StartsWithW() bool {
	return len(n.Axes) > 0 && (strings.EqualFold(n.Axes[0], "W") || strings.EqualFold(n.Axes[0], "Real"))
}

// Rebase takes the transform of v to be relative to a basis, and stores it in the terms that
// the basis is in. An angle takes the basis's turn about the vertical, and no tilt.
func (l *Layout) Rebase(v Ptr, basis transform.Transform, height Height) {
	t := basis.Apply(l.Transform(v, height))
	if l.HasPosition() {
		l.storePosition(v, t.Position, height)
	}
	f := l.Facing()
	if f == nil || !basis.Rotation.Turns() {
		return
	}
	p, s := f.In(v.p), &f.Node.Scalar
	if f.Kind == KindAngle {
		turns := LoadFloat(p, 0, s.Wide())/s.Turn() + basis.Rotation.AngleAbout(l.angleAxis(height))/(2*math.Pi)
		StoreFloat(p, 0, s.Wide(), (turns-math.Floor(turns))*s.Turn())
		return
	}
	x, w := f.Node.quatOrder()
	StoreFloat(p, x, s.Wide(), t.Rotation.V.X)
	StoreFloat(p, x+1, s.Wide(), t.Rotation.V.Y)
	StoreFloat(p, x+2, s.Wide(), t.Rotation.V.Z)
	StoreFloat(p, w, s.Wide(), t.Rotation.W)
}

// SetTransform gives v a transform, as far as it has the fields for one.
func (l *Layout) SetTransform(v Ptr, t transform.Transform, height Height) {
	l.Rebase(v, t.Apply(l.Transform(v, height).Inverse()), height)
}

func (l *Layout) storePosition(v Ptr, at spatial.Vec3, height Height) {
	f := &l.Fields[l.position]
	axes := [3]float64{at.X, at.Y, at.Z}
	if l.isFlatAcrossY(height) {
		axes[1] = at.Z
	}
	for i, axis := range axes[:f.Node.Length] {
		StoreFloat(f.In(v.p), i, f.Node.Scalar.Wide(), axis)
	}
}
