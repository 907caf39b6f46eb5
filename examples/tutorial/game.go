package main

import (
	_ "embed"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

//go:embed policy.yaml
var policyFile []byte

type game struct {
	server *replication.Server
	round  replication.Actor[round]
}

func newGame() (*game, error) {
	rules, err := policy.Parse("policy.yaml", policyFile)
	if err != nil {
		return nil, err
	}
	server, err := replication.NewServer(schema, replication.ServerConfig{Policy: rules})
	if err != nil {
		return nil, err
	}

	g := &game{server: server, round: rounds.Spawn(server, round{})}
	for _, x := range []float64{20, 40, 60} {
		coins.Spawn(server, coin{Pos: spatial.Vec3{X: x}})
		g.round.Edit().CoinsLeft++
	}

	server.OnJoin(func(c *replication.Conn) { c.Possess(players.Spawn(server, player{})) })
	server.OnLeave(func(c *replication.Conn, _ netcore.Reason) { c.Pawn().Destroy() })
	walks.Handle(server, func(c *replication.Conn, w walk) { players.Pawn(c).Edit().goal = w.Goal })
	return g, nil
}

func (g *game) tick() {
	const stride = 1 // metres a frame
	for p := range players.All(g.server) {
		if way := p.Get().goal.Sub(p.Get().Pos); way.Length() > 0 {
			p.Edit().Pos = p.Get().Pos.Add(way.Limit(stride))
		}
		for c := range coins.All(g.server) {
			if c.Get().Pos.Distance(p.Get().Pos) < stride {
				g.collect(p, c)
			}
		}
	}
}

func (g *game) collect(p replication.Actor[player], c replication.Actor[coin]) {
	c.Destroy()
	p.Edit().Purse++
	g.round.Edit().CoinsLeft--
	g.server.Report(chimes.To(p.Owner(), chime{Purse: p.Get().Purse}))
}
