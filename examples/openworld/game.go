package main

import (
	_ "embed"
	"errors"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

//go:embed policy.yaml
var policyFile []byte

const (
	speed = 40 // metres a second
	reach = 2  // how near a hero must be to a chest, and how near a pet keeps
)

// A game is the server's side of the world.
type game struct {
	server *replication.Server
	saved  map[string]bag // by identity, for those who are away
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
	for _, l := range levels {
		for at, state := range l.placements {
			chests.Place(server, at, state)
		}
	}
	g := &game{server: server, saved: map[string]bag{}}
	server.OnJoin(g.join)
	server.OnLeave(g.leave)
	walks.Handle(server, func(c *replication.Conn, w walk) { heroes.Pawn(c).Edit().goal = w.Goal })
	orders.Handle(server, func(_ *replication.Conn, p replication.Actor[pet], o order) { p.Edit().Sitting = o.Sit })
	loots.Handle(server, g.loot)
	return g, nil
}

func (g *game) join(c *replication.Conn) {
	name := c.Peer().Identity
	pack := bags.Spawn(g.server, g.saved[name])
	delete(g.saved, name)
	pawn := heroes.Spawn(g.server, hero{Name: name, bag: pack})
	dog := pets.Spawn(g.server, pet{Master: pawn.Ref()})
	c.Possess(pawn)
	g.server.Report(errors.Join(pack.SetOwner(c), dog.SetOwner(c), dog.SetDependent(pawn, true)))
}

func (g *game) leave(c *replication.Conn, _ netcore.Reason) {
	g.saved[c.Peer().Identity] = heroes.Pawn(c).Get().bag.Get()
	for actor := range c.Owned() {
		actor.Destroy()
	}
}

func (g *game) loot(c *replication.Conn, l loot) {
	looter := heroes.Pawn(c).Get()
	box, alive := l.Chest.Actor(g.server)
	if !alive || box.Get().Open || box.Get().Pos.Distance(looter.Pos) > reach {
		return
	}
	box.Edit().Open = true
	gold, _ := looter.bag.Get().Items.Get("gold")
	looter.bag.Edit().Items.Set("gold", gold+10)
}

func (g *game) tick() {
	stride := speed / float64(g.server.TickRate())
	for h := range heroes.All(g.server) {
		if state := h.Get(); state.Pos != state.goal {
			h.Edit().Pos = state.Pos.Add(state.goal.Sub(state.Pos).Limit(stride))
		}
	}
	for p := range pets.All(g.server) {
		master, _ := p.Get().Master.Actor(g.server)
		if gap := master.Get().Pos.Sub(p.Get().Pos); !p.Get().Sitting && gap.Length() > reach {
			p.Edit().Pos = p.Get().Pos.Add(gap.Limit(stride))
		}
	}
}
