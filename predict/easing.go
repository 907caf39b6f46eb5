package predict

import (
	"math"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/mirror"
)

// easeTime is the seconds in which a correction falls to about a third.
const easeTime = 0.1

// An easing is how far an actor is drawn from where it is predicted, because of corrections.
// It has the numbers of a pose: a difference for each, and for a quaternion a rotation.
type easing struct {
	offset []float64 // nil if there is none
	weight float64   // the share of it that is left
}

func (e *easing) clear() { e.offset = nil }

func (e *easing) decay(seconds float64) {
	const unseen = 1e-4
	e.weight *= math.Exp(-seconds / easeTime)
	if e.weight < unseen {
		e.clear()
	}
}

// add has a state that was drawn as before be drawn the same, now that it is after. It writes to before.
func (e *easing) add(l *layout.Layout, before, after layout.Ptr) {
	e.apply(l, before)
	e.offset, e.weight = mirror.AppendPose(l, nil, before), 1
	eachPart(l, e.offset, mirror.AppendPose(l, nil, after), func(n *layout.Node, offset, after []float64) {
		switch n.Kind {
		case layout.KindQuat:
			*(*quat)(offset) = quat(offset).from(quat(after))
		case layout.KindAngle:
			offset[0] = math.Remainder(offset[0]-after[0], n.Scalar.Turn())
		default:
			for k := range offset {
				offset[k] -= after[k]
			}
		}
	})
}

// apply moves a state by what is left of the offset.
func (e *easing) apply(l *layout.Layout, state layout.Ptr) {
	if e.offset == nil {
		return
	}
	pose := mirror.AppendPose(l, nil, state)
	eachPart(l, pose, e.offset, func(n *layout.Node, value, offset []float64) {
		if n.Kind == layout.KindQuat {
			*(*quat)(value) = quat(offset).part(e.weight).times(quat(value))
			return
		}
		for k := range value {
			value[k] += e.weight * offset[k]
		}
	})
	mirror.SetPose(l, state, pose, pose, 0)
}

// eachPart calls f with the numbers of each field in two poses.
func eachPart(l *layout.Layout, a, b []float64, f func(n *layout.Node, a, b []float64)) {
	for _, i := range l.PoseFields() {
		n := l.Fields[i].Node
		count := max(n.Length, 1)
		f(n, a[:count], b[:count])
		a, b = a[count:], b[count:]
	}
}

// A quat is a quaternion whose real part is last. A game may put it first, and the same
// arithmetic then still turns one of its quaternions into another.
type quat [4]float64

func (q quat) times(r quat) quat {
	return quat{
		q[3]*r[0] + q[0]*r[3] + q[1]*r[2] - q[2]*r[1],
		q[3]*r[1] - q[0]*r[2] + q[1]*r[3] + q[2]*r[0],
		q[3]*r[2] + q[0]*r[1] - q[1]*r[0] + q[2]*r[3],
		q[3]*r[3] - q[0]*r[0] - q[1]*r[1] - q[2]*r[2],
	}
}

// from returns the rotation that turns r into q.
func (q quat) from(r quat) quat { return q.times(quat{-r[0], -r[1], -r[2], r[3]}) }

// part returns a share of a rotation, the short way round. Of four zeros, it is none.
func (q quat) part(share float64) quat {
	sine := math.Sqrt(q[0]*q[0] + q[1]*q[1] + q[2]*q[2])
	if sine == 0 {
		return quat{3: 1}
	}
	sin, cos := math.Sincos(share * math.Atan(sine/q[3]))
	return quat{q[0] / sine * sin, q[1] / sine * sin, q[2] / sine * sin, cos}
}
