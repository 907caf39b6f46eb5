package benchmarks

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

const mixedPolicy = `
version: 1
connection: {bandwidth: unlimited}
nodes:
  scenery: {type: grid}
  movers:
    type: spatial_frequency
    bands: [{distance: 50}, {distance: 100, period_frames: 2}, {distance: 150, period_frames: 4}]
  landmarks: {type: tree}
  teams: {type: group}
  mine: {type: per_connection}
classes:
  Player: {route: movers}
  Creature: {route: movers}
  Chest: {route: scenery}
  Weapon: {route: []}
  Landmark: {route: landmarks, cull_distance: 500}
`

const (
	teamSize     = 4
	hugeActors   = 200
	hugeHalfSize = 100
	hugeRange    = 500
)

type weapon struct{ Shots uint16 }

// mixed adds to standardGame: teams that see each other anywhere, a weapon that depends
// on each pawn, periods by distance, and huge actors.
type mixed struct {
	standardGame
	graph         *graph.Graph
	weaponClass   *replication.Class[weapon]
	landmarkClass *replication.Class[pose]
	weapons       []replication.Actor[weapon]
	landmarks     []replication.Actor[pose]
	frame         int
}

func newMixed(config Config) game {
	return &mixed{standardGame: *newStandardGame(config).(*standardGame)}
}

func (g *mixed) declare(schema *replication.Schema) []string {
	g.weaponClass = replication.NewClass[weapon](schema, "Weapon")
	g.landmarkClass = replication.NewClass[pose](schema, "Landmark")
	return append(g.standardGame.declare(schema), "Weapon", "Landmark")
}

func teamOf(player int) string { return "team " + strconv.Itoa(player/teamSize) }

func (g *mixed) populate(server *replication.Server, w *workload.World) error {
	g.graph = server.Graph()
	errs := []error{g.standardGame.populate(server, w)}
	for player, pawn := range g.actors[:w.Conns] {
		held := g.weaponClass.Spawn(server, weapon{})
		g.weapons = append(g.weapons, held)
		errs = append(errs, g.graph.AddGroup(teamOf(player)),
			g.graph.SetInGroup(pawn.InGraph(), teamOf(player), true),
			g.graph.SetDependent(held.InGraph(), pawn.InGraph(), true))
	}
	for i := range hugeActors {
		var at pose
		at.set(&w.Bodies[len(w.Bodies)-1-i%len(w.Bodies)])
		landmark := g.landmarkClass.Spawn(server, at)
		g.landmarks = append(g.landmarks, landmark)
		errs = append(errs, g.graph.SetExtents(landmark.InGraph(), spatial.Vec3{X: hugeHalfSize, Y: hugeHalfSize, Z: hugeHalfSize}))
	}
	return errors.Join(errs...)
}

func (g *mixed) join(conn *replication.Conn, player int) error {
	return errors.Join(g.standardGame.join(conn, player), g.graph.SetMember(conn.InGraph(), teamOf(player), true))
}

func (g *mixed) play(w *workload.World) {
	const framesPerShot = 10
	g.standardGame.play(w)
	g.frame++
	for i := g.frame % framesPerShot; i < len(g.weapons); i += framesPerShot {
		g.weapons[i].Edit().Shots++
	}
}

func (g *mixed) check(w *workload.World, s checkedClient) error {
	teammate := func(body int) bool { return body < w.Conns && body/teamSize == s.player/teamSize }
	if err := g.checkBodies(w, s, teammate); err != nil || !s.ownPolicy {
		return err
	}
	for player, held := range g.weapons {
		_, hasPawn := g.actors[player].Ref().Replica(s.client)
		if r, has := held.Ref().Replica(s.client); has != hasPawn || teammate(player) && !has || has && r.Get() != held.Get() {
			return fmt.Errorf("player %d has the pawn of player %d: %v; its weapon: %v, as %+v", s.player, player, hasPawn, has, r.Get())
		}
	}
	eye := g.actors[s.player].Get().Pos
	for _, landmark := range g.landmarks {
		box := spatial.Around(landmark.Get().Pos, spatial.Vec3{}).Grow(hugeHalfSize)
		d := box.Nearest(eye).Sub(eye).Length()
		if _, has := landmark.Ref().Replica(s.client); has != (d <= hugeRange) && math.Abs(d-hugeRange) > 0.05 {
			return fmt.Errorf("player %d has a landmark %.2f away: %v", s.player, d, has)
		}
	}
	return nil
}
