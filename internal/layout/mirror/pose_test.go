package mirror_test

import (
	"math"
	"testing"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
	"github.com/repgraph/repgraph/internal/layout/mirror"
)

type glider struct {
	Bank   float64 `rep:"angle,degrees"`
	Health uint8
	Pos    [2]float64 `rep:"position"`
	Facing [4]float32 `rep:"quat"`
}

// about returns a turn of so many degrees around the third axis.
func about(degrees float64) [4]float32 {
	sin, cos := math.Sincos(degrees * math.Pi / 360)
	return [4]float32{0, 0, float32(sin), float32(cos)}
}

func between(t *testing.T, from, to glider, share float64) (v glider) {
	l := layouttest.Compile[glider](t)
	mirror.SetPose(l, layout.PtrTo(&v), mirror.AppendPose(l, nil, layout.PtrTo(&from)), mirror.AppendPose(l, nil, layout.PtrTo(&to)), share)
	return v
}

func TestAPoseMovesStraightAndTurnsTheShortWay(t *testing.T) {
	from, to := glider{Bank: 350, Health: 1, Pos: [2]float64{0, 8}}, glider{Bank: 70, Health: 2, Pos: [2]float64{4, 0}}
	layouttest.Want(t, "a quarter of the way", between(t, from, to, 0.25), glider{Bank: 10, Pos: [2]float64{1, 6}})
}

func TestQuaternionsTurnEvenlyAndTheShortWay(t *testing.T) {
	for name, c := range map[string]struct{ from, to, quarter [4]float32 }{
		"a wide turn":  {about(0), about(160), about(40)},
		"negated":      {about(0), about(160 + 360), about(40)},
		"past a half":  {about(0), about(280), about(-20)},
		"no turn":      {about(30), about(30), about(30)},
		"to nothing":   {from: about(30), quarter: about(30)},
		"from nothing": {to: about(30)},
	} {
		got := between(t, glider{Facing: c.from}, glider{Facing: c.to}, 0.25).Facing
		for k := range got {
			if !(math.Abs(float64(got[k]-c.quarter[k])) < 1e-6) {
				t.Errorf("%s: got %v, want %v", name, got, c.quarter)
				break
			}
		}
	}
}
