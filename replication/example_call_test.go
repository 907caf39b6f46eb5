package replication_test

import (
	"fmt"

	"github.com/repgraph/repgraph/replication"
)

func ExampleCall() {
	type Line struct {
		Text string `rep:"max=200"`
	}
	schema := replication.NewSchema("chat")
	says := replication.NewCommand[Line](schema, "Say", replication.Reliable)
	hears := replication.NewCall[Line](schema, "Hear", replication.Reliable)
	server, client, play := playLocally(schema)

	says.Handle(server, func(_ *replication.Conn, line Line) { check(hears.ToAll(server, line)) })

	hears.Handle(client, func(line Line) { fmt.Println(line.Text) })
	check(says.Send(client, Line{Text: "hello"}))

	play()
	// Output: hello
}

func ExampleActorCall() {
	type Mine struct{ Armed bool }
	type Blast struct{ Radius uint8 }
	schema := replication.NewSchema("field")
	mines := replication.NewClass[Mine](schema, "Mine")
	detonates := replication.NewActorCommand[struct{}](mines, "Detonate", replication.Reliable)
	explodes := replication.NewActorCall[Blast](mines, "Explode", replication.Reliable)
	server, client, play := playLocally(schema)

	detonates.Handle(server, func(_ *replication.Conn, mine replication.Actor[Mine], _ struct{}) {
		check(explodes.ToAll(mine, Blast{Radius: 5}))
		mine.Destroy()
	})

	mines.OnEnter(client, func(mine replication.Replica[Mine]) { check(detonates.Send(mine, struct{}{})) })
	explodes.Handle(client, func(_ replication.Replica[Mine], b Blast) { fmt.Println("a blast of", b.Radius) })
	mines.OnLeave(client, func(_ replication.Replica[Mine], why replication.Reason) { fmt.Println(why) })

	check(mines.Spawn(server, Mine{Armed: true}).SetOwner(firstConn(server)))
	play()
	// Output:
	// a blast of 5
	// destroyed
}

func ExampleActorCall_onASubobject() {
	type Ship struct{ Name string }
	type Cannon struct{ Shots uint8 }
	schema := replication.NewSchema("fleet")
	ships := replication.NewClass[Ship](schema, "Ship")
	cannons := replication.NewClass[Cannon](schema, "Cannon", replication.Subobject())
	fires := replication.NewActorCommand[struct{}](cannons, "Fire", replication.Reliable)
	booms := replication.NewActorCall[struct{}](cannons, "Boom", replication.Reliable)
	server, client, play := playLocally(schema)

	fires.Handle(server, func(_ *replication.Conn, cannon replication.Actor[Cannon], _ struct{}) {
		cannon.Edit().Shots--
		check(booms.ToAll(cannon, struct{}{}))
	})

	cannons.OnEnter(client, func(cannon replication.Replica[Cannon]) { check(fires.Send(cannon, struct{}{})) })
	booms.Handle(client, func(cannon replication.Replica[Cannon], _ struct{}) { fmt.Println(cannon.Get().Shots, "left") })

	ship := ships.Spawn(server, Ship{Name: "Petrel"})
	cannons.Attach(ship, Cannon{Shots: 12})
	check(ship.SetOwner(firstConn(server)))
	play()
	// Output: 11 left
}
