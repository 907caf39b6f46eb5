package main

import (
	"fmt"

	"github.com/repgraph/repgraph/predict"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// A bot walks round the end of the wall, and shoots at the enemies it is told of.
type bot struct {
	client *replication.Client
	me     *predict.Actor[soldier]
	story  []string
}

func newBot(choice weapon) (*bot, error) {
	client, err := replication.NewClient(schema, replication.ClientConfig{})
	if err != nil {
		return nil, err
	}
	b := &bot{client: client, me: predict.New(client, soldiers, controls, (*soldier).move)}
	controls.Sample(client, b.control)
	client.OnConnect(func() { check(equips.Send(client, equip{Weapon: choice})) })
	soldiers.OnEnter(client, func(s replication.Replica[soldier]) {
		b.note("sees %s of team %s at (%.0f, %.0f)", s.Get().Name, s.Get().Team, s.Get().Pos.X, s.Get().Pos.Y)
	})
	soldiers.OnLeave(client, func(s replication.Replica[soldier], why replication.Reason) {
		if why == replication.Relevancy {
			b.note("loses %s in the fog", s.Get().Name)
		}
	})
	kills.Handle(client, func(k kill) { b.note("hears that %s got %s", k.Killer, k.Victim) })
	return b, nil
}

func (b *bot) note(format string, args ...any) {
	b.story = append(b.story, fmt.Sprintf(format, args...))
}

func (b *bot) control() control {
	c := control{Move: spatial.Vec3{Y: 2*wallEnd - b.me.Get().Pos.Y}.Limit(1)}
	for other := range soldiers.Drawn(b.client) {
		if seen := other.Smooth(); seen.Team != b.me.Get().Team {
			c.Aim = &seen.Pos
		}
	}
	return c
}
