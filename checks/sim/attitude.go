package sim

import (
	"math"
	"reflect"
)

// An attitude is a quat that turns about one slanted axis, by a whole number of notches.
// They are so far apart that the oracle can tell which one has arrived, and so close that
// an update has only low bits.
type attitude [4]float32

const notches = 256 // in a turn

func attitudeAt(notch int) attitude {
	sin, cos := math.Sincos(math.Pi * float64(notch) / notches)
	return attitude{float32(sin * 2 / 7), float32(sin * 3 / 7), float32(sin * 6 / 7), float32(cos)}
}

// notch returns the nearest.
func (a attitude) notch() int {
	sin := float64(2*a[0]+3*a[1]+6*a[2]) / 7
	return int(math.Round(math.Atan2(sin, float64(a[3]))*notches/math.Pi)+notches) % notches
}

// fingerprint is the same for all that are within rounding of one notch, or of its negative.
func (a attitude) fingerprint() uint64 {
	const tolerance = 0.004
	var apart, opposite float64
	for i, part := range attitudeAt(a.notch()) {
		apart = max(apart, math.Abs(float64(a[i]-part)))
		opposite = max(opposite, math.Abs(float64(a[i]+part)))
	}
	switch {
	case a == attitude{}:
		return 0
	case min(apart, opposite) > tolerance:
		return math.MaxUint64 // which the game never writes
	}
	return uint64(1 + a.notch())
}

// turn changes a class's angles, attitudes and vectors a little, by a velocity's first axis.
func (c *class) turn(state reflect.Value, velocity point) {
	by := math.Round(2 * velocity[0])
	for i := range c.fields {
		switch f, v := &c.fields[i], state.Field(i); {
		case by == 0:
		case f.notch != 0:
			v.SetFloat(math.Mod(v.Float()+by*f.notch+720, 360))
		case f.vector:
			for axis := range v.Len() {
				next := v.Index(axis).Float() + velocity[axis%len(velocity)]
				v.Index(axis).SetFloat(math.Mod(next, 60)) // within every range
			}
		case v.Type() == reflect.TypeFor[attitude]():
			a := v.Addr().Interface().(*attitude)
			*a = attitudeAt(a.notch() + int(by))
		}
	}
}
