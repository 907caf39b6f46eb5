package main

import (
	_ "embed"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

//go:embed policy.yaml
var policyFile []byte

const (
	speed    = 20 // metres a second
	cooldown = 200 * time.Millisecond
)

// A game is the server's side of one match.
type game struct {
	server *replication.Server
	match  replication.Actor[match]
}

func newGame() (*game, error) {
	g := &game{}
	rules, err := policy.Parse("policy.yaml", policyFile, soldiers.Predicate("spotted", g.spotted))
	if err != nil {
		return nil, err
	}
	g.server, err = replication.NewServer(schema, replication.ServerConfig{Policy: rules})
	if err != nil {
		return nil, err
	}
	g.match = matches.Spawn(g.server, match{Kills: map[string]int{"red": 0, "blue": 0}})
	g.server.OnJoin(g.join)
	g.server.OnLeave(func(c *replication.Conn, _ netcore.Reason) { c.Pawn().Destroy() })
	walks.Handle(g.server, func(c *replication.Conn, w walk) { soldiers.Pawn(c).Edit().goal = w.Goal })
	equips.Handle(g.server, func(c *replication.Conn, e equip) { soldiers.Pawn(c).Edit().Weapon = e.Weapon })
	fires.Handle(g.server, g.fire)
	return g, nil
}

// join puts a newcomer in the smaller team.
func (g *game) join(c *replication.Conn) {
	sizes := map[string]int{}
	for s := range soldiers.All(g.server) {
		sizes[s.Get().Team]++
	}
	team := "red"
	if sizes["blue"] < sizes["red"] {
		team = "blue"
	}
	pawn := soldiers.Spawn(g.server, soldier{Name: c.Peer().Identity, Team: team, Weapon: pistol})
	pawn.Edit().respawn()
	c.Possess(pawn)
	g.server.Report(c.JoinTeam(team))
}

func (g *game) tick() {
	stride := speed / float64(g.server.TickRate())
	for s := range soldiers.All(g.server) {
		if state := s.Get(); state.Pos != state.goal {
			s.Edit().Pos = state.Pos.Add(state.goal.Sub(state.Pos).Limit(stride))
		}
	}
}

func (g *game) fire(c *replication.Conn, f fire) {
	target, alive := f.Target.Actor(g.server)
	if !alive {
		return
	}
	// A reference can name any actor, even one in the fog.
	shooter, victim := soldiers.Pawn(c).Edit(), target.Edit()
	if shooter.Team == victim.Team || !inSight(shooter.Pos, victim.Pos) ||
		shooter.Ammo == 0 || g.server.Time() < shooter.readyAt {
		return
	}
	shooter.Ammo--
	shooter.readyAt = g.server.Time() + cooldown
	victim.Health -= shooter.Weapon.damage()
	if victim.Health > 0 {
		return
	}
	victim.respawn()
	g.match.Edit().Kills[shooter.Team]++
	g.server.Report(target.Teleport())
	g.server.Report(kills.ToAll(g.server, kill{Killer: shooter.Name, Victim: victim.Name}))
}

func (w weapon) damage() int {
	if w == rifle {
		return 50
	}
	return 25
}

func (s *soldier) respawn() {
	s.Pos = spatial.Vec3{X: 15}
	if s.Team == "red" {
		s.Pos.X = -15
	}
	s.goal, s.Health, s.Ammo = s.Pos, 100, 30
}
