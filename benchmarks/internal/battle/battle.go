// Package battle is the world of the workloads game and siege: units that roam
// over hills, shoot, shout and die. It is the same on every run, and knows no engine.
package battle

import (
	"math/rand/v2"
	"slices"

	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/spatial"
)

const second = workload.TickRate // frames

// Cry is what a player shouts.
const Cry = "To the gate!"

// Rules describe a battle. The first Conns of its Actors are players, and the rest are monsters.
type Rules struct {
	workload.Size
	// Each player does these things once in so many frames. Zero means never.
	ShootEvery, ShoutEvery, TravelEvery int
}

// Game is 200 players who hunt 3,000 monsters.
func Game() Rules {
	return Rules{
		Size:       workload.Size{Conns: 200, Actors: 3200, Side: 1040},
		ShootEvery: 2 * second, ShoutEvery: 30 * second, TravelEvery: 120 * second,
	}
}

// Siege is 2,000 players, no two of them more than 200 m apart.
func Siege() Rules {
	return Rules{Size: workload.Size{Conns: 2000, Actors: 2000, Side: 140}, ShoutEvery: 10 * second}
}

// PetOf returns the monster that a player owns, which a world of few monsters may lack.
func (r *Rules) PetOf(player int) (unit int, ok bool) {
	return r.Conns + player, r.Conns+player < r.Actors
}

// Owns reports whether a unit is a player's pawn or pet.
func (r *Rules) Owns(player, unit int) bool {
	pet, ok := r.PetOf(player)
	return unit == player || ok && unit == pet
}

// A World is a battle under way.
type World struct {
	Rules
	Frame int
	Units []Unit
	// Shots are in flight.
	Shots []Shot
	Events
	lastShot int
	rng      *rand.Rand
}

// Events are what happened in the last step. Each int is the index of a unit.
type Events struct {
	// Changed lists every unit that changed in any way, the Buffed and Teleported among them.
	Changed, Buffed, Teleported []int
	Shouted                     []int
	// Fired are new among the world's Shots, and Landed are gone from them.
	Fired, Landed []Shot
}

// New scatters a battle's units.
func New(rules Rules) *World {
	w := &World{Rules: rules, Units: make([]Unit, rules.Actors), rng: rand.New(rand.NewPCG(1, 2))}
	for i := range w.Units {
		w.Units[i] = w.newUnit(i)
	}
	return w
}

// Step advances the world by a frame.
func (w *World) Step() {
	w.Frame++
	w.Events = Events{w.Changed[:0], w.Buffed[:0], w.Teleported[:0], w.Shouted[:0], w.Fired[:0], w.Landed[:0]}
	for i := range w.Units {
		w.Units[i].before = w.Units[i].State
		w.live(i)
	}
	w.moveShots()
	for player := range w.Conns {
		w.act(player)
	}
	for i := range w.Units {
		if u := &w.Units[i]; u.State != u.before {
			w.Changed = append(w.Changed, i)
		}
	}
}

// act has a player do what the rules ask of it in this frame.
func (w *World) act(player int) {
	if w.hasTurn(player, w.Conns, w.ShootEvery) {
		w.shoot(player)
	}
	if w.hasTurn(player, w.Conns, w.ShoutEvery) {
		w.Shouted = append(w.Shouted, player)
	}
	if w.hasTurn(player, w.Conns, w.TravelEvery) {
		w.teleport(player)
	}
}

// hasTurn spreads the turns of n units evenly over a period.
func (w *World) hasTurn(unit, n, period int) bool {
	return period > 0 && (w.Frame+unit*period/n)%period == 0
}

func (w *World) teleport(unit int) {
	u := &w.Units[unit]
	u.Pos = w.anywhere()
	u.Velocity = spatial.Vec3{}
	u.speed = 0
	w.chooseGoal(u)
	if !slices.Contains(w.Teleported, unit) {
		w.Teleported = append(w.Teleported, unit)
	}
}

func (w *World) between(low, high float64) float64 { return low + w.rng.Float64()*(high-low) }
