package main

import (
	"fmt"

	"github.com/repgraph/repgraph/replication"
)

// A bot streams levels in and out, shoots any troll in its way, and loots each chest that it finds shut.
type bot struct {
	client *replication.Client
	loaded map[string]bool
	story  []string
}

func newBot() (*bot, error) {
	client, err := replication.NewClient(schema, replication.ClientConfig{})
	if err != nil {
		return nil, err
	}
	b := &bot{client: client, loaded: map[string]bool{}}
	pets.OnEnter(client, func(p replication.Replica[pet]) {
		master, _ := p.Get().Master.Replica(client) // a dependent enters no earlier than its parent
		b.note("sees the pet of %s", master.Get().Name)
	})
	trolls.OnLeave(client, func(_ replication.Replica[troll], why replication.Reason) {
		if why == replication.Destroyed {
			b.note("sees the troll fall, and has %d bruises", heroes.OwnedReplica(client).Get().Bruises)
		}
	})
	return b, replication.OnElement(bags, client, "Items", func(_ replication.Replica[bag], e replication.Element[string, int]) {
		b.note("has %d %s", e.New, e.Key)
	})
}

func (b *bot) note(format string, args ...any) {
	b.story = append(b.story, fmt.Sprintf(format, args...))
}

func (b *bot) tick() {
	b.stream()
	me := heroes.OwnedReplica(b.client).Get()
	for foe := range trolls.Replicas(b.client) {
		if way := me.Pos.Sub(foe.Get().Pos); way.Length() < 1.5*bowshot { // it keeps as far off as it can shoot
			check(walks.Send(b.client, walk{Goal: foe.Get().Pos.Add(way.Limit(bowshot - reach))}))
			return
		}
	}
	for box := range chests.Replicas(b.client) {
		if !box.Get().Open {
			check(walks.Send(b.client, walk{Goal: box.Get().Pos}))
			if me.Pos.Distance(box.Get().Pos) <= reach {
				check(loots.Send(b.client, loot{Chest: box.Ref()}))
			}
			return
		}
	}
	check(walks.Send(b.client, walk{Goal: levels[len(levels)-1].centre}))
}

// stream keeps loaded the levels that are near the hero, and no others.
func (b *bot) stream() {
	me := heroes.OwnedReplica(b.client)
	for _, l := range levels {
		near := me.Present() && me.Get().Pos.Distance(l.centre) < streamingDistance
		switch {
		case near && !b.loaded[l.name]:
			for at, state := range l.placements {
				_, err := chests.PlaceReplica(b.client, at, state)
				check(err)
			}
			check(b.client.LoadLevel(l.name))
			b.note("loads the %s", l.name)
		case !near && b.loaded[l.name]:
			b.client.UnloadLevel(l.name)
			b.note("unloads the %s", l.name)
		}
		b.loaded[l.name] = near
	}
}
