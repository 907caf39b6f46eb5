package games

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

// The settings of two public Unreal projects, as a policy, in Unreal's centimetres.
func TestAnUnrealSetupAsAPolicy(t *testing.T) {
	type thing body
	type note struct{ N int }
	for name, mine := range map[string]string{"with a per_connection node": "mine: per_connection", "unrouted classes alone": ""} {
		t.Run(name, func(t *testing.T) {
			schema := replication.NewSchema("case")
			pawns := replication.NewClass[body](schema, "Pawn")
			walls := replication.NewClass[thing](schema, "Wall")
			type projectile body
			type weapon note
			type controller note
			type playerState note
			type info note
			type script note
			shots := replication.NewClass[projectile](schema, "Projectile")
			weapons := replication.NewClass[weapon](schema, "Weapon")
			controllers := replication.NewClass[controller](schema, "PlayerController")
			states := replication.NewClass[playerState](schema, "PlayerState")
			infos := replication.NewClass[info](schema, "Info")
			scripts := replication.NewClass[script](schema, "LevelScript")
			w := start(t, schema, `
defaults: {cull_distance: 15000}
nodes:
  still: {type: grid, mode: static, cell_size: 10000}
  moving: {type: grid, mode: dynamic, cell_size: 10000}
  sighted: {type: filter, predicate: same_room, every_frames: 1, inner: {type: grid, mode: dynamic}}
  everyone: always_relevant
  scoreboard: {type: frequency_limiter, per_frame: 2}
  `+mine+`
classes:
  Pawn: {route: sighted, cull_distance: 300000, period_frames: 3}
  Wall: {route: still}
  Projectile: {route: moving, period_frames: 3}
  Info: {route: everyone}
  PlayerState: {route: scoreboard}
  Weapon: {route: []}
  PlayerController: {route: []}
  LevelScript: {route: []}
`, clean, policy.WithPredicate("same_room", func(g *graph.Graph, c graph.Conn, a graph.Actor) bool {
				return (g.Position(a).Y < 0) == (g.Position(g.Viewers(c)[0].Target).Y < 0)
			}))
			me, far, behind := pawns.Spawn(w.server, body{}), pawns.Spawn(w.server, body{Pos: vec{X: -299_000}}), pawns.Spawn(w.server, body{Pos: vec{Y: -200}})
			near, beyond := walls.Spawn(w.server, thing{Pos: vec{X: 14_900}}), shots.Spawn(w.server, projectile{Pos: vec{X: 15_100}})
			gun, hiddenGun := weapons.Spawn(w.server, weapon{}), weapons.Spawn(w.server, weapon{})
			must(t, w.graph.SetDependent(gun.InGraph(), far.InGraph(), true), w.graph.SetDependent(hiddenGun.InGraph(), behind.InGraph(), true))
			own, others := controllers.Spawn(w.server, controller{}), controllers.Spawn(w.server, controller{})
			match, level := infos.Spawn(w.server, info{}), scripts.Spawn(w.server, script{})
			var board []replication.Actor[playerState]
			for range 20 {
				board = append(board, states.Spawn(w.server, playerState{}))
			}
			s := w.seat().join(func(c *replication.Conn) { c.Possess(me); must(t, own.SetOwner(c)) })
			w.settle()
			for what, right := range map[string]bool{
				"a pawn at 2.99 km arrives": holds(s, far), "its weapon arrives": holds(s, gun),
				"a pawn out of sight does not": !holds(s, behind), "nor does its weapon": !holds(s, hiddenGun),
				"a wall at 149 m arrives": holds(s, near), "a projectile at 151 m does not": !holds(s, beyond),
				"an unrouted controller reaches its owner": holds(s, own), "and nobody else": !holds(s, others),
				"the match arrives": holds(s, match), "an unrouted script does not": !holds(s, level),
			} {
				if !right {
					t.Errorf("not so: %s", what)
				}
			}
			changes := 0
			states.OnChange(s.Client, func(replication.Replica[playerState], playerState) { changes++ })
			for _, a := range board {
				a.Edit().N++
			}
			for frame := 1; frame <= 10; frame++ {
				if w.step(); changes != 2*frame {
					t.Fatalf("%d player states in %d frames, want two a frame", changes, frame)
				}
			}
		})
	}
}

// After a player is given another body, the client knows which one it plays.
func TestTheClientFindsItsNewPawn(t *testing.T) {
	type soldier struct {
		Pos  vec `rep:"position"`
		Ammo int `rep:"to=autonomous"`
	}
	for _, name := range []string{"roles", "OwnedReplica"} {
		t.Run(name, func(t *testing.T) {
			overPaths(t, 2, func(t *testing.T, p path) {
				schema := replication.NewSchema("case")
				soldiers := replication.NewClass[soldier](schema, "Soldier")
				w := start(t, schema, "", p)
				two := []replication.Actor[soldier]{soldiers.Spawn(w.server, soldier{Ammo: 3})}
				s := w.seat().joinAs(two[0])
				two = append(two, soldiers.Spawn(w.server, soldier{Ammo: 3})) // a respawn; the corpse stays
				for _, i := range []int{1, 0, 1} {
					s.conn.Possess(two[i])
					w.settle()
					now, before := copyOf(s, two[i]), copyOf(s, two[1-i])
					if name == "roles" && (now.Role() != replication.Autonomous || now.Get().Ammo != 3 || before.Role() != replication.Simulated || before.Get().Ammo != 0) {
						t.Fatalf("the pawn is %v with %+v, and the one before is %v with %+v", now.Role(), now.Get(), before.Role(), before.Get())
					}
					if got := soldiers.OwnedReplica(s.Client); name == "OwnedReplica" && got.ID() != now.ID() {
						t.Fatalf("OwnedReplica gives the former body, which is %v; client.md says it finds the pawn", got.Role())
					}
				}
			})
		})
	}
}
