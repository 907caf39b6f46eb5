package main

import (
	_ "embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

//go:embed policy.yaml
var policyFile []byte

// A game is the server's side of the card room. It has no tick: commands drive it.
type game struct {
	server *replication.Server
	random *rand.Rand
	lobby  replication.Actor[lobby]
	tables [tableCount]replication.Actor[table]
}

func newGame(random *rand.Rand) (*game, error) {
	rules, err := policy.Parse("policy.yaml", policyFile)
	if err != nil {
		return nil, err
	}
	server, err := replication.NewServer(schema, replication.ServerConfig{Policy: rules})
	if err != nil {
		return nil, err
	}
	g := &game{server: server, random: random, lobby: lobbies.Spawn(server, lobby{})}
	for i := range g.tables {
		g.tables[i] = tables.Spawn(server, table{number: i})
		err = errors.Join(err, server.AddGroup(group(i)), g.tables[i].SetInGroup(group(i), true))
	}
	sits.Handle(server, g.sit)
	plays.Handle(server, g.play)
	server.OnLeave(g.leave)
	return g, err
}

func group(table int) string { return fmt.Sprint("table", table) }

// sit takes a client to a table: to play if there is a seat, and otherwise to watch.
func (g *game) sit(c *replication.Conn, s sit) {
	if c.Pawn().Alive() {
		return
	}
	g.server.Report(c.JoinTeam(group(s.Table))) // it leaves the table that it was watching
	t := g.tables[s.Table].Edit()
	if len(t.seats) == 2 {
		return
	}
	place := seats.Spawn(g.server, seat{Name: c.Peer().Identity, table: g.tables[s.Table]})
	c.Possess(place) // a pawn needs no position, and joins its connection's team
	g.lobby.Edit().Seated[s.Table]++
	t.seats = append(t.seats, place)
	if len(t.seats) == 2 {
		g.deal(t)
	}
}

// leave frees a seat. To leave during a game is to lose it.
func (g *game) leave(c *replication.Conn, _ netcore.Reason) {
	place := seats.Pawn(c)
	if !place.Alive() {
		return
	}
	t := place.Get().table.Edit()
	if t.Turn.ID() != 0 {
		g.finish(t, t.opponent(place))
	}
	t.seats = slices.DeleteFunc(t.seats, func(s replication.Actor[seat]) bool { return s == place })
	g.lobby.Edit().Seated[t.number]--
	place.Destroy()
}
