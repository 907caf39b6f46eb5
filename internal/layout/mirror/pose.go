package mirror

import "github.com/repgraph/repgraph/internal/layout"

// A pose is what a prediction eases: the numbers of the position, angle and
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
			f.Node.BlendNumbers(between[:n], to[:n], share)
		}
		for k := range n {
			layout.StoreFloat(f.In(v.Addr()), k, f.Node.Scalar.Wide(), between[k])
		}
		from, to = from[n:], to[n:]
	}
}
