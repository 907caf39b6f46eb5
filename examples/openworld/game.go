package main

import (
	_ "embed"
	"errors"
	"sync"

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

// A game is one server's side of the world.
type game struct {
	server *replication.Server
	// saved has the bags of those who are away, by identity. It stands for a database that all servers reach.
	saved *sync.Map
	// blowsAcross counts those aimed at another server's actors.
	blowsAcross int
}

func newGame(saved *sync.Map) (*game, error) {
	rules, err := policy.Parse("policy.yaml", policyFile)
	if err != nil {
		return nil, err
	}
	server, err := replication.NewServer(schema, replication.ServerConfig{Policy: rules})
	if err != nil {
		return nil, err
	}
	g := &game{server: server, saved: saved}
	server.OnJoin(g.join)
	server.OnLeave(g.leave)
	walks.Handle(server, func(c *replication.Conn, w walk) { heroes.Pawn(c).Edit().goal = w.Goal })
	orders.Handle(server, func(_ *replication.Conn, p replication.Actor[pet], o order) { p.Edit().Sitting = o.Sit })
	loots.Handle(server, g.loot)
	openings.Handle(server, g.open)
	payments.Handle(server, pay)
	arrows.Handle(server, wound)
	stones.Handle(server, func(h replication.Actor[hero], bruises int) { h.Edit().Bruises += bruises })
	return g, nil
}

// populate runs once for the whole world.
func (g *game) populate() {
	for _, l := range levels {
		for at, state := range l.placements {
			chests.Place(g.server, at, state)
		}
	}
	trolls.Spawn(g.server, troll{Pos: lair, Health: 100})
}

func (g *game) join(c *replication.Conn) {
	name := c.Peer().Identity
	var contents bag
	if saved, ok := g.saved.LoadAndDelete(name); ok {
		contents = saved.(bag)
	}
	pack := bags.Spawn(g.server, contents)
	pawn := heroes.Spawn(g.server, hero{Name: name, bag: pack.Ref()})
	dog := pets.Spawn(g.server, pet{Master: pawn.Ref()})
	c.Possess(pawn)
	g.server.Report(errors.Join(pack.SetOwner(c), dog.SetOwner(c), dog.SetDependent(pawn, true)))
}

func (g *game) leave(c *replication.Conn, _ netcore.Reason) {
	pack, _ := heroes.Pawn(c).Get().bag.Actor(g.server) // what a player owns is always on its server
	g.saved.Store(c.Peer().Identity, pack.Get())
	for actor := range c.Owned() {
		actor.Destroy()
	}
}

func (g *game) loot(c *replication.Conn, l loot) {
	looter := heroes.Pawn(c).Get()
	box, alive := l.Chest.Actor(g.server)
	if alive && box.Get().Pos.Distance(looter.Pos) <= reach {
		g.server.Report(openings.Send(box, looter.bag))
	}
}

// open runs on the chest's own server, so of two looters only one is paid.
func (g *game) open(box replication.Actor[chest], into replication.Ref[bag]) {
	if !box.Get().Open {
		box.Edit().Open = true
		g.server.Report(payments.SendTo(g.server, into, 10))
	}
}

func pay(pack replication.Actor[bag], more int) {
	gold, _ := pack.Get().Items.Get("gold")
	pack.Edit().Items.Set("gold", gold+more)
}

func (g *game) tick() {
	g.fight()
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
