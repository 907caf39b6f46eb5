package mirror

import (
	"math"

	"github.com/repgraph/repgraph/internal/layout"
)

// A pose is what a client interpolates: the numbers of the position, angle and
// quaternion fields, in the fields' order and units.

// poseLen returns how many numbers a field has in a pose.
func poseLen(f *layout.Field) int { return max(f.Node.Length, 1) }

// AppendPose appends the pose of v to dst.
func AppendPose(l *layout.Layout, dst []float64, v layout.Ptr) []float64 {
	for _, i := range l.PoseFields() {
		f := &l.Fields[i]
		for k := range poseLen(f) {
			dst = append(dst, layout.LoadFloat(f.In(v.Addr()), k, f.Node.Scalar.Wide()))
		}
	}
	return dst
}

// SetPose stores in v, unquantized, the pose that is a share of the way between two.
func SetPose(l *layout.Layout, v layout.Ptr, from, to []float64, share float64) {
	for _, i := range l.PoseFields() {
		f := &l.Fields[i]
		n, between := poseLen(f), [4]float64{}
		copy(between[:], from[:n])
		if share > 0 {
			blend(f.Node, between[:n], to[:n], share)
		}
		for k := range n {
			layout.StoreFloat(f.In(v.Addr()), k, f.Node.Scalar.Wide(), between[k])
		}
		from, to = from[n:], to[n:]
	}
}

// blend moves a value a share of the way to another. Rotations go the short way round.
func blend(n *layout.Node, value, to []float64, share float64) {
	switch n.Kind {
	case layout.KindAngle:
		turn := n.Scalar.Turn()
		value[0] = math.Mod(value[0]+share*math.Remainder(to[0]-value[0], turn)+turn, turn)
	case layout.KindQuat:
		blendQuats(value, to, share)
	default:
		for k := range value {
			value[k] += share * (to[k] - value[k])
		}
	}
}

// blendQuats turns at an even rate. Four zeros are no rotation, so there is no
// way to or from them.
func blendQuats(q, to []float64, share float64) {
	if dot(q, q) == 0 || dot(to, to) == 0 {
		return
	}
	const least = 1e-6 // keeps the weights finite where the two are the same
	cosine := dot(q, to)
	arc := max(math.Acos(min(math.Abs(cosine), 1)), least)
	keep, take := math.Sin((1-share)*arc)/math.Sin(arc), math.Sin(share*arc)/math.Sin(arc)
	if cosine < 0 {
		take = -take
	}
	for k := range q {
		q[k] = keep*q[k] + take*to[k]
	}
}

func dot(a, b []float64) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] + a[3]*b[3] }
