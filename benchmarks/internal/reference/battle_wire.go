package reference

import (
	"math"

	"github.com/repgraph/repgraph/benchmarks/internal/battle"
	"github.com/repgraph/repgraph/spatial"
)

// The fields of a battle's actors. Each is quantized as finely as the workload game does it.
const (
	fieldPos = iota
	fieldVelocity
	fieldRotation
	fieldHealth
	fieldStamina
	fieldShooter
	fieldBuffs
	fieldCount = fieldBuffs + battle.BuffSlots
)

// The kinds of a battle's records, besides kindOpen and kindClose.
const (
	kindFields = iota + kindClose + 1 // a mask, and the fields that it names
	kindHit                           // damage
	kindShout                         // text
	kindReward                        // gold
)

const actorBits = 20

// fields is an actor's quantized state. Those that its class lacks are zero.
type fields [fieldCount]uint64

func widthOf(field int) uint {
	return [...]uint{56, 30, 32, 10, 16, actorBits, 56}[min(field, fieldBuffs)]
}

func unitFields(u *battle.Unit) fields {
	f := fields{packPosition(u.Pos), packVelocity(u.Velocity), packRotation(u.Rotation), uint64(u.Health), uint64(u.Stamina)}
	for slot, b := range u.Buffs {
		f[fieldBuffs+slot] = uint64(b.Spell) | uint64(b.Stacks)<<16 | uint64(b.Ends)<<24
	}
	return f
}

func shotFields(s *battle.Shot) fields {
	return fields{fieldPos: packPosition(s.Pos), fieldVelocity: packVelocity(s.Velocity), fieldShooter: uint64(s.Shooter)}
}

func packPosition(p spatial.Vec3) uint64 {
	centimetres := func(v float64) uint64 { return uint64(v*100 + 0.5) }
	return centimetres(p.X) | centimetres(p.Y)<<21 | centimetres(p.Z)<<42
}

func packVelocity(v spatial.Vec3) uint64 {
	steps := func(v float64) uint64 { return uint64((v+50)*10 + 0.5) }
	return steps(v.X) | steps(v.Y)<<10 | steps(v.Z)<<20
}

// packRotation gives the place of the largest component, and 10 bits of each other.
func packRotation(q [4]float32) uint64 {
	largest := 0
	for i, v := range q {
		if v*v > q[largest]*q[largest] {
			largest = i
		}
	}
	packed, scale := uint64(largest), math.Copysign(math.Sqrt2, float64(q[largest]))
	for i, v := range q {
		if i != largest {
			packed = packed<<10 | uint64((float64(v)*scale+1)*511+0.5)
		}
	}
	return packed
}

// fields writes those in the mask. One bit stands for the buffs' part of a mask that has none.
func (w *bitWriter) fields(mask uint64, f *fields) {
	w.put(mask&(1<<fieldBuffs-1), fieldBuffs)
	if buffs := mask >> fieldBuffs; buffs == 0 {
		w.put(0, 1)
	} else {
		w.put(1|buffs<<1, 1+battle.BuffSlots)
	}
	for i := 0; mask>>i != 0; i++ {
		if mask>>i&1 != 0 {
			w.put(f[i], widthOf(i))
		}
	}
}

func (w *bitWriter) text(s string) {
	w.put(uint64(len(s)), 8)
	for i := range len(s) {
		w.put(uint64(s[i]), 8)
	}
}
