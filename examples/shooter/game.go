package main

import (
	_ "embed"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/rewind"
	"github.com/repgraph/repgraph/spatial"
)

//go:embed policy.yaml
var policyFile []byte

const (
	speed    = 20 // metres a second
	radius   = 0.3
	cooldown = 200 * time.Millisecond
)

// A game is the server's side of one match.
type game struct {
	server *replication.Server
	match  replication.Actor[match]
	past   *rewind.History[soldier]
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
	equips.Handle(g.server, func(c *replication.Conn, e equip) { soldiers.Pawn(c).Edit().Weapon = e.Weapon })
	g.past, err = rewind.New(g.server, soldiers, rewind.Config{})
	return g, err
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
	for c := range g.server.Conns() {
		s, in := soldiers.Pawn(c).Edit(), controls.Of(c)
		s.move(in)
		if in.Value.Aim == nil || s.Ammo == 0 || g.server.Time() < s.readyAt {
			continue
		}
		s.Ammo, s.readyAt = s.Ammo-1, g.server.Time()+cooldown
		for target, seen := range g.past.AsDrawn(c, in.Drawn) { // a client can aim anywhere, even into the fog
			if seen.Team != s.Team && seen.Pos.Distance(*in.Value.Aim) < radius && inSight(s.Pos, seen.Pos) {
				g.hit(s, target)
			}
		}
	}
}

// move is the step that both sides run.
func (s *soldier) move(in replication.InputFrame[control]) {
	s.Pos = s.Pos.Add(in.Value.Move.Limit(1).Scale(speed * in.Seconds))
}

func (g *game) hit(shooter *soldier, target replication.Actor[soldier]) {
	victim := target.Edit()
	victim.Health -= map[weapon]int{pistol: 25, rifle: 50}[shooter.Weapon]
	if victim.Health > 0 {
		return
	}
	victim.respawn()
	g.match.Edit().Kills[shooter.Team]++
	g.server.Report(target.Teleport())
	g.server.Report(kills.ToAll(g.server, kill{Killer: shooter.Name, Victim: victim.Name}))
}

func (s *soldier) respawn() {
	s.Pos = spatial.Vec3{X: 15}
	if s.Team == "red" {
		s.Pos.X = -15
	}
	s.Health, s.Ammo = 100, 30
}
