package battle

import (
	"math"
	"strconv"

	"github.com/repgraph/repgraph/spatial"
)

// The limits of a unit's state.
const (
	MaxHealth  = 1000
	MaxStamina = 1000
	BuffSlots  = 8
)

const (
	tick         = 1.0 / second // seconds
	acceleration = 12           // m/s²
	turnRate     = 3            // rad/s
	buffEvery    = 2 * second
)

// A Buff is an effect on a unit.
type Buff struct {
	Spell  uint16
	Stacks uint8
	Ends   uint32 // a frame
}

// State is the part of a unit that changes and that clients are shown.
type State struct {
	Pos, Velocity spatial.Vec3
	Rotation      [4]float32 // a quaternion: x, y, z, w
	Health        uint16
	// Stamina is for the unit's owner alone.
	Stamina uint16
	Buffs   [BuffSlots]Buff
}

// A Unit is a player or a monster. It walks to a goal nearby, perhaps rests there, and picks another.
type Unit struct {
	State
	// Title is the unit's own, and many units share a Model.
	Title, Model string

	before        State
	goal          spatial.Vec3
	heading       float64
	speed, cruise float64
	restsUntil    int
}

func (w *World) newUnit(i int) Unit {
	const monsterModels = 24
	u := Unit{
		State:   State{Pos: w.anywhere(), Health: MaxHealth, Stamina: MaxStamina},
		Title:   "Monster " + strconv.Itoa(i),
		Model:   "models/monsters/kind" + strconv.Itoa(i%monsterModels),
		heading: w.between(0, 2*math.Pi),
		cruise:  w.between(2, 5),
	}
	if i < w.Conns {
		u.Title, u.Model, u.cruise = "Player "+strconv.Itoa(i), "models/hero", 6
	}
	for slot := range u.Buffs {
		u.Buffs[slot] = w.newBuff()
	}
	u.lean()
	w.chooseGoal(&u)
	w.perhapsRest(&u)
	return u
}

func (w *World) newBuff() Buff {
	return Buff{Spell: uint16(w.rng.IntN(500)), Stacks: uint8(1 + w.rng.IntN(5)), Ends: uint32(w.Frame + w.rng.IntN(60*second))}
}

// live is a frame in the life of a unit.
func (w *World) live(unit int) {
	const healing = 10 // in a second
	u := &w.Units[unit]
	w.steer(u)
	w.move(u)
	if w.hasTurn(unit, w.Actors, second) {
		u.Health = min(u.Health+healing, MaxHealth)
	}
	if unit < w.Conns {
		u.tire()
	}
	if w.hasTurn(unit, w.Actors, buffEvery) {
		u.Buffs[w.rng.IntN(BuffSlots)] = w.newBuff()
		w.Buffed = append(w.Buffed, unit)
	}
}

func (u *Unit) tire() {
	const recovery = 5
	if u.speed == 0 {
		u.Stamina = min(u.Stamina+recovery, MaxStamina)
	} else if u.Stamina > 0 {
		u.Stamina--
	}
}

// steer turns a unit toward its goal. It slows for a sharp turn, and brakes for a rest.
func (w *World) steer(u *Unit) {
	const arrived = 2 // metres
	dx, dy := u.goal.X-u.Pos.X, u.goal.Y-u.Pos.Y
	wanted := 0.0
	switch {
	case w.Frame < u.restsUntil:
	case math.Hypot(dx, dy) < arrived:
		w.chooseGoal(u)
		w.perhapsRest(u)
	default:
		turn := math.Remainder(math.Atan2(dy, dx)-u.heading, 2*math.Pi)
		u.heading += clamp(turn, turnRate*tick)
		wanted = u.cruise * max(math.Cos(turn), 0)
	}
	u.speed += clamp(wanted-u.speed, acceleration*tick)
}

func (w *World) move(u *Unit) {
	sin, cos := math.Sincos(u.heading)
	next := w.onGround(u.Pos.X+cos*u.speed*tick, u.Pos.Y+sin*u.speed*tick)
	u.Velocity = next.Sub(u.Pos).Scale(second)
	u.Pos = next
	u.lean()
}

// lean gives a unit the rotation of its heading, pitched to the slope ahead.
func (u *Unit) lean() {
	sin, cos := math.Sincos(u.heading)
	slope := height(u.Pos.X+cos, u.Pos.Y+sin) - u.Pos.Z
	sinYaw, cosYaw := math.Sincos(u.heading / 2)
	sinPitch, cosPitch := math.Sincos(-math.Atan(slope) / 2)
	u.Rotation = [4]float32{float32(-sinYaw * sinPitch), float32(cosYaw * sinPitch), float32(sinYaw * cosPitch), float32(cosYaw * cosPitch)}
}

func (w *World) chooseGoal(u *Unit) {
	const reach = 30 // metres
	u.goal = w.onGround(u.Pos.X+w.between(-reach, reach), u.Pos.Y+w.between(-reach, reach))
}

func (w *World) perhapsRest(u *Unit) {
	if w.rng.IntN(2) == 0 {
		u.restsUntil = w.Frame + int(w.between(1, 6)*second)
	}
}

func (w *World) anywhere() spatial.Vec3 {
	return w.onGround(w.between(0, float64(w.Side)), w.between(0, float64(w.Side)))
}

// onGround returns the nearest point of the world's surface.
func (w *World) onGround(x, y float64) spatial.Vec3 {
	x, y = min(max(x, 0), float64(w.Side)), min(max(y, 0), float64(w.Side))
	return spatial.Vec3{X: x, Y: y, Z: height(x, y)}
}

// height is that of the terrain: hills, with bumps on them.
func height(x, y float64) float64 {
	return 20 + 12*math.Sin(x/70)*math.Cos(y/55) + 0.8*math.Sin(x/9+y/13)
}

func clamp(v, limit float64) float64 { return min(max(v, -limit), limit) }
