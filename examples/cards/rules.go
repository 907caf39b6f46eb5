package main

import (
	"slices"

	"github.com/repgraph/repgraph/replication"
)

const (
	handSize    = 5
	tricksToWin = 2
)

func (g *game) deal(t *table) {
	deck := g.random.Perm(52)
	for i, s := range t.seats {
		g.server.Report(s.SetCondition("Hand", "to=owner")) // the last game's end showed it
		state := s.Edit()
		state.Hand, state.Holds, state.Tricks = nil, handSize, 0
		for _, n := range deck[i*handSize:][:handSize] {
			state.Hand = append(state.Hand, card(n+1))
		}
	}
	t.Turn, t.Led, t.Winner = t.seats[0].Ref(), 0, ""
}

func (g *game) play(c *replication.Conn, p play) {
	player := seats.Pawn(c)
	at, held := player.Get().table, slices.Index(player.Get().Hand, p.Card)
	if held < 0 || at.Get().Turn != player.Ref() {
		return
	}
	state, t := player.Edit(), at.Edit()
	state.Hand = slices.Delete(state.Hand, held, held+1)
	state.Holds--
	if t.Led == 0 {
		t.Led, t.Turn = p.Card, t.opponent(player).Ref()
		return
	}

	taker := player
	if t.Led > p.Card {
		taker = t.opponent(player)
	}
	g.server.Report(tricks.ToAll(at, trick{Led: t.Led, Followed: p.Card, Taker: taker.Get().Name}))
	t.Led, t.Turn = 0, taker.Ref()
	taker.Edit().Tricks++
	if taker.Get().Tricks == tricksToWin {
		g.finish(t, taker)
	}
}

// finish ends a game, and shows the table what was left in each hand.
func (g *game) finish(t *table, winner replication.Actor[seat]) {
	t.Turn, t.Winner = replication.Ref[seat]{}, winner.Get().Name
	for _, s := range t.seats {
		g.server.Report(s.SetCondition("Hand", ""))
	}
}

func (t *table) opponent(of replication.Actor[seat]) replication.Actor[seat] {
	if t.seats[0] == of {
		return t.seats[1]
	}
	return t.seats[0]
}
