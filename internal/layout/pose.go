package layout

import "math"

// A pose is what a client interpolates: the numbers of the position, angle and
// quaternion fields, in the fields' order and units.

// poseLen returns how many numbers a field has in a pose.
func (f *Field) poseLen() int { return max(f.node.length, 1) }

// HasPose reports whether any field is interpolated.
func (l *Layout) HasPose() bool { return len(l.posed) > 0 }

// AppendPose appends the pose of v to dst.
func (l *Layout) AppendPose(dst []float64, v Ptr) []float64 {
	for _, i := range l.posed {
		f := &l.Fields[i]
		for k := range f.poseLen() {
			dst = append(dst, loadFloat(f.in(v.p), k, f.node.scalar.wide()))
		}
	}
	return dst
}

// SetPose stores in v, unquantized, the pose that is a share of the way between two.
func (l *Layout) SetPose(v Ptr, from, to []float64, share float64) {
	for _, i := range l.posed {
		f := &l.Fields[i]
		n, between := f.poseLen(), [4]float64{}
		copy(between[:], from[:n])
		if share > 0 {
			f.node.blend(between[:n], to[:n], share)
		}
		for k := range n {
			storeFloat(f.in(v.p), k, f.node.scalar.wide(), between[k])
		}
		from, to = from[n:], to[n:]
	}
}

// blend moves a value a share of the way to another. Rotations go the short way round.
func (n *node) blend(value, to []float64, share float64) {
	switch n.kind {
	case KindAngle:
		turn := n.scalar.turn()
		value[0] = math.Mod(value[0]+share*math.Remainder(to[0]-value[0], turn)+turn, turn)
	case KindQuat:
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
