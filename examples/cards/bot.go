package main

import (
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/replication"
)

// A bot sits at a table, and always plays its highest card.
type bot struct {
	client *replication.Client
	story  []string
}

func newBot(tableNumber int) (*bot, error) {
	client, err := replication.NewClient(schema, replication.ClientConfig{})
	if err != nil {
		return nil, err
	}
	b := &bot{client: client}
	client.OnConnect(func() { check(sits.Send(client, sit{Table: tableNumber})) })
	tricks.Handle(client, func(_ replication.Replica[table], t trick) {
		b.note("sees %d answered with %d: %s takes it", t.Led, t.Followed, t.Taker)
	})
	tables.OnChange(client, func(t replication.Replica[table], old table) {
		if winner := t.Get().Winner; winner != "" && old.Winner == "" {
			b.note("sees %s win at table %d", winner, tableNumber)
		}
	})
	return b, seats.OnField(client, "Hand", replication.NotifyOnChange, func(s replication.Replica[seat], old seat) {
		if len(old.Hand) == 0 {
			b.note("sees that %s holds %d", s.Get().Name, s.Get().Hand)
		}
	})
}

func (b *bot) note(format string, args ...any) {
	b.story = append(b.story, fmt.Sprintf(format, args...))
}

func (b *bot) tick() {
	me := seats.OwnedReplica(b.client)
	for t := range tables.Replicas(b.client) {
		// The seat and the table are two actors, so either's change may arrive
		// first. The server ignores a card that is out of turn or already played.
		if hand := me.Get().Hand; t.Get().Turn == me.Ref() && len(hand) > 0 {
			check(plays.Send(b.client, play{Card: slices.Max(hand)}))
		}
	}
}
