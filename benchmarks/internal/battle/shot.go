package battle

import (
	"math"

	"github.com/repgraph/repgraph/spatial"
)

// A Shot is a projectile. It flies straight for a second or two at most, and then hurts its target.
type Shot struct {
	// Serial counts the world's shots, from 1.
	Serial          int
	Shooter, Target int
	Pos, Velocity   spatial.Vec3
	Damage          uint16
	// Killed says, of a shot that has landed, that its target died and began again elsewhere.
	Killed  bool
	landsAt int
}

// shoot fires at the nearest monster, if one is in range.
func (w *World) shoot(player int) {
	const reach, speed = 60.0, 30 // m, m/s
	from := w.Units[player].Pos
	target, distance := -1, reach
	for i := w.Conns; i < len(w.Units); i++ {
		if d := w.Units[i].Pos.Distance(from); d < distance {
			target, distance = i, d
		}
	}
	if target < 0 {
		return
	}
	frames := max(math.Ceil(distance/speed*second), 1)
	w.lastShot++
	shot := Shot{
		Serial: w.lastShot, Shooter: player, Target: target,
		Pos: from, Velocity: w.Units[target].Pos.Sub(from).Scale(second / frames),
		Damage: uint16(w.between(100, 400)), landsAt: w.Frame + int(frames),
	}
	w.Shots = append(w.Shots, shot)
	w.Fired = append(w.Fired, shot)
}

func (w *World) moveShots() {
	flying := w.Shots[:0]
	for _, shot := range w.Shots {
		shot.Pos = shot.Pos.Add(shot.Velocity.Scale(tick))
		if w.Frame < shot.landsAt {
			flying = append(flying, shot)
		} else {
			w.land(shot)
		}
	}
	w.Shots = flying
}

func (w *World) land(shot Shot) {
	target := &w.Units[shot.Target]
	shot.Killed = shot.Damage >= target.Health
	if shot.Killed {
		target.Health = MaxHealth
		w.teleport(shot.Target)
	} else {
		target.Health -= shot.Damage
	}
	w.Landed = append(w.Landed, shot)
}
