package benchmarks

import (
	"slices"

	"github.com/repgraph/repgraph/benchmarks/internal/battle"
	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

const gamePolicy = `
version: 1
nodes:
  units: {type: spatial_frequency}
  shots: {type: grid}
classes:
  Player: {route: units}
  Creature: {route: units}
  Projectile: {route: shots}
`

const siegeRange = 200

const siegePolicy = `
version: 1
connection: {bandwidth: 30kB/s}
defaults: {cull_distance: 200}
nodes:
  units:
    type: spatial_frequency
    bands: [{distance: 25}, {distance: 75, period_frames: 3}, {distance: 200, period_frames: 6}]
classes:
  Player: {route: units}
`

type unit struct {
	Pos      spatial.Vec3  `rep:"position,step=0.01"`
	Velocity spatial.Vec3  `rep:"vector,step=0.1,min=-50,max=50"`
	Rotation [4]float32    `rep:"quat"`
	Health   uint16        `rep:"max=1000"`
	Stamina  uint16        `rep:"to=owner"`
	Title    string        `rep:"max=32"`
	Model    string        `rep:"name"`
	Buffs    []battle.Buff `rep:"count=8"`
}

func unitOf(u *battle.Unit) unit {
	return unit{u.Pos, u.Velocity, u.Rotation, u.Health, u.Stamina, u.Title, u.Model, slices.Clone(u.Buffs[:])}
}

type projectile struct {
	Pos      spatial.Vec3 `rep:"position,step=0.01"`
	Velocity spatial.Vec3 `rep:"vector,step=0.1,min=-50,max=50"`
	Shooter  replication.Ref[unit]
}

// The arguments of the calls.
type (
	hit    struct{ Damage uint16 }
	reward struct{ Gold uint16 }
	shout  struct {
		Text string `rep:"max=100"`
	}
)

// battleGame is a game as a newcomer to the library would write it, with
// nothing chosen for speed. Every actor has a key, as in a game with an ECS.
// Each player owns a pawn, a pet and its projectiles.
type battleGame struct {
	names  Classes
	rules  battle.Rules
	reach  float64 // the policy's cull distance
	world  *battle.World
	server *replication.Server

	players, monsters *replication.Class[unit]
	projectiles       *replication.Class[projectile]
	hits              *replication.ActorCall[unit, hit]
	shouts            *replication.ActorCall[unit, shout]
	rewards           *replication.Call[reward]

	units     []replication.Actor[unit]
	witnesses map[int]*witness // by player
	shouted   int
}

func newGame(config Config) game {
	return &battleGame{names: config.Classes, rules: battle.Game(), reach: workload.CullDistance, witnesses: map[int]*witness{}}
}

func newSiege(config Config) game {
	return &battleGame{names: config.Classes, rules: battle.Siege(), reach: siegeRange, witnesses: map[int]*witness{}}
}

func (g *battleGame) declare(schema *replication.Schema) []string {
	g.players = replication.NewClass[unit](schema, g.names.Pawn)
	g.monsters = g.players
	if g.names.Mover != g.names.Pawn {
		g.monsters = replication.NewClass[unit](schema, g.names.Mover)
	}
	g.projectiles = replication.NewClass[projectile](schema, "Projectile")
	g.hits = replication.NewActorCall[hit](g.monsters, "Hit", replication.Unreliable)
	g.shouts = replication.NewActorCall[shout](g.players, "Shout", replication.Reliable)
	g.rewards = replication.NewCall[reward](schema, "Reward", replication.Reliable)
	return []string{g.names.Pawn, g.names.Mover, "Projectile"}
}

func (g *battleGame) populate(server *replication.Server, w *workload.World) error {
	g.rules.Size = w.Size
	g.world, g.server = battle.New(g.rules), server
	for i := range g.world.Units {
		g.units = append(g.units, g.spawn(i))
		if err := g.units[i].SetKey(i); err != nil {
			return err
		}
	}
	return nil
}

func (g *battleGame) spawn(i int) replication.Actor[unit] {
	u := &g.world.Units[i]
	switch {
	case i < g.world.Conns:
		return g.players.Spawn(g.server, unitOf(u))
	case g.isPlaced(i):
		return g.monsters.Place(g.server, replication.Placement{Name: u.Title}, unitOf(u))
	}
	return g.monsters.Spawn(g.server, unitOf(u))
}

// isPlaced reports whether a unit is among the tenth of the monsters that are in the level data.
func (g *battleGame) isPlaced(unit int) bool { return unit >= g.world.Conns && unit%10 == 0 }

func (g *battleGame) join(conn *replication.Conn, player int) error {
	conn.Possess(g.units[player])
	if pet, ok := g.world.PetOf(player); ok {
		return g.units[pet].SetOwner(conn)
	}
	return nil
}

func (g *battleGame) step(*workload.World) {
	g.world.Step()
	g.shouted += len(g.world.Shouted)
	for _, w := range g.witnesses {
		w.look(g)
	}
}

func (g *battleGame) play(*workload.World) {
	w := g.world
	for _, i := range w.Changed {
		from, to := &w.Units[i], g.units[i].Edit()
		to.Pos, to.Velocity, to.Rotation = from.Pos, from.Velocity, from.Rotation
		to.Health, to.Stamina = from.Health, from.Stamina
	}
	for _, i := range w.Buffed {
		copy(g.units[i].Edit().Buffs, w.Units[i].Buffs[:])
	}
	for _, i := range w.Teleported {
		g.server.Report(g.units[i].Teleport())
	}
	for _, i := range w.Shouted {
		g.server.Report(g.shouts.ToAll(g.units[i], shout{battle.Cry}))
	}
	for _, shot := range w.Fired {
		g.fire(shot)
	}
	for _, shot := range w.Shots {
		g.projectileOf(shot).Edit().Pos = shot.Pos
	}
	for _, shot := range w.Landed {
		g.land(shot)
	}
}

func (g *battleGame) fire(shot battle.Shot) {
	shooter := g.units[shot.Shooter]
	p := g.projectiles.Spawn(g.server, projectile{shot.Pos, shot.Velocity, shooter.Ref()})
	g.server.Report(p.SetKey(shot.Serial))
	g.server.Report(p.SetOwnerActor(shooter))
}

func (g *battleGame) projectileOf(shot battle.Shot) replication.Actor[projectile] {
	p, _ := g.projectiles.Find(g.server, shot.Serial) // to use one that is missing is a fault, which ends the run
	return p
}

func (g *battleGame) land(shot battle.Shot) {
	g.projectileOf(shot).Destroy()
	g.server.Report(g.hits.ToAll(g.units[shot.Target], hit{shot.Damage}))
	if shot.Killed {
		g.server.Report(g.rewards.To(g.units[shot.Shooter].Owner(), reward{Gold: shot.Damage}))
	}
}
