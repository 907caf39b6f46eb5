package layout

// A pose is what a client interpolates: the axes of the position, if there is
// one, and then each angle field, in the field's own unit.

// PosePeriods returns, for each number of a pose, 0 if it is an axis of the
// position, and otherwise the size of a full turn: 2π or 360.
func (l *Layout) PosePeriods() []float64 {
	periods := make([]float64, l.Dimensions())
	for _, i := range l.angles {
		periods = append(periods, l.Fields[i].node.scalar.turn())
	}
	return periods
}

// AppendPose appends the pose of v to dst.
func (l *Layout) AppendPose(dst []float64, v Ptr) []float64 {
	for axis := range l.Dimensions() {
		f := &l.Fields[l.position]
		dst = append(dst, loadFloat(f.in(v.p), axis, f.node.scalar.wide()))
	}
	for _, i := range l.angles {
		f := &l.Fields[i]
		dst = append(dst, loadFloat(f.in(v.p), 0, f.node.scalar.wide()))
	}
	return dst
}

// SetPose stores a pose in v, unquantized.
func (l *Layout) SetPose(v Ptr, pose []float64) {
	for axis := range l.Dimensions() {
		f := &l.Fields[l.position]
		storeFloat(f.in(v.p), axis, f.node.scalar.wide(), pose[axis])
	}
	for k, i := range l.angles {
		f := &l.Fields[i]
		storeFloat(f.in(v.p), 0, f.node.scalar.wide(), pose[l.Dimensions()+k])
	}
}
