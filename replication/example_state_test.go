package replication_test

import (
	"errors"
	"fmt"

	"github.com/repgraph/repgraph/replication"
)

func ExampleClass() {
	type Match struct {
		Score    uint16
		Duration uint16
	}
	schema := replication.NewSchema("arena")
	matches := replication.NewClass[Match](schema, "Match", replication.Defaults(Match{Duration: 600}))
	server, client, play := playLocally(schema)

	match := matches.Spawn(server, Match{Duration: 600})
	match.Edit().Score++
	play()

	for m := range matches.Replicas(client) {
		fmt.Printf("%+v\n", m.Get())
	}
	// Output: {Score:1 Duration:600}
}

func ExampleClass_BeforeReplicate() {
	type Weather struct{ Wind uint8 }
	schema := replication.NewSchema("sea")
	weathers := replication.NewClass[Weather](schema, "Weather", replication.Polled())
	server, client, play := playLocally(schema)
	windNow := func() uint8 { return 7 }

	weathers.BeforeReplicate(server, func(w replication.Actor[Weather]) { w.Edit().Wind = windNow() })

	weathers.OnEnter(client, func(w replication.Replica[Weather]) { fmt.Println(w.Get().Wind) })
	weathers.Spawn(server, Weather{})
	play()
	// Output: 7
}

func ExampleServer_OnFault() {
	type Sign struct {
		Text string `rep:"max=8"`
	}
	schema := replication.NewSchema("town")
	signs := replication.NewClass[Sign](schema, "Sign")
	server, _, _ := playLocally(schema)

	server.OnFault(func(err error) {
		var fault *replication.Fault
		if errors.As(err, &fault) {
			fmt.Println("bad value in", fault.Class, fault.Field)
		}
	})

	signs.Spawn(server, Sign{Text: "far too long"})
	// Output: bad value in Sign Text
}

func ExampleClass_Attach() {
	type Ship struct{ Name string }
	type Cannon struct{ Shots uint8 }
	schema := replication.NewSchema("sea")
	ships := replication.NewClass[Ship](schema, "Ship")
	cannons := replication.NewClass[Cannon](schema, "Cannon", replication.Subobject())
	server, client, play := playLocally(schema)

	cannons.OnEnter(client, func(c replication.Replica[Cannon]) {
		if ship, ok := ships.ReplicaOf(c.Parent()); ok {
			fmt.Println(c.Get().Shots, "shots aboard", ship.Get().Name)
		}
	})

	ship := ships.Spawn(server, Ship{Name: "Petrel"})
	cannon := cannons.Attach(ship, Cannon{Shots: 12})
	cannon.Edit().Shots--
	play()
	// Output: 11 shots aboard Petrel
}

func ExampleRef() {
	type Knight struct{ Name string }
	type Horse struct{ Rider replication.Ref[Knight] }
	schema := replication.NewSchema("joust")
	knights := replication.NewClass[Knight](schema, "Knight")
	horses := replication.NewClass[Horse](schema, "Horse")
	server, client, play := playLocally(schema)
	horse, knight := horses.Spawn(server, Horse{}), knights.Spawn(server, Knight{Name: "Red"})

	horse.Edit().Rider = knight.Ref()

	check(horses.OnField(client, "Rider", replication.NotifyOnChange, func(h replication.Replica[Horse], _ Horse) {
		if rider, ok := h.Get().Rider.Replica(client); ok {
			fmt.Println("ridden by", rider.Get().Name)
		}
	}))
	play()
	// Output: ridden by Red
}

func ExampleAnyActor_TearOff() {
	type Body struct{ Dead bool }
	schema := replication.NewSchema("arena")
	bodies := replication.NewClass[Body](schema, "Body")
	server, client, play := playLocally(schema)
	bodies.OnLeave(client, func(b replication.Replica[Body], why replication.Reason) { fmt.Printf("%v: %+v\n", why, b.Get()) })
	body := bodies.Spawn(server, Body{})
	play()

	body.Edit().Dead = true
	check(body.TearOff())
	body.Destroy()

	play()
	// Output: torn off: {Dead:true}
}

func ExampleAnyActor_Alive() {
	type Wolf struct{ Health int }
	schema := replication.NewSchema("forest")
	wolves := replication.NewClass[Wolf](schema, "Wolf")
	server, _, _ := playLocally(schema)

	target := wolves.Spawn(server, Wolf{})
	for wolf := range wolves.All(server) {
		if wolf.Get().Health <= 0 {
			wolf.Destroy()
		}
	}
	fmt.Println(target.Alive()) // false

	// Output: false
}

func ExampleClass_Find() {
	type Wolf struct{ Health int }
	schema := replication.NewSchema("forest")
	wolves := replication.NewClass[Wolf](schema, "Wolf")
	server, _, _ := playLocally(schema)
	const entity = 7

	check(wolves.Spawn(server, Wolf{Health: 40}).SetKey(entity))
	if wolf, ok := wolves.Find(server, entity); ok {
		fmt.Println(wolf.Get().Health)
	}
	// Output: 40
}

func ExampleServer_Report() {
	type Wolf struct{ Health int }
	schema := replication.NewSchema("forest")
	wolves := replication.NewClass[Wolf](schema, "Wolf")
	server, _, _ := playLocally(schema)
	server.OnFault(func(err error) { fmt.Println("a fault:", errors.Is(err, replication.ErrStale)) })
	wolf := wolves.Spawn(server, Wolf{})

	wolf.Destroy()
	err := wolf.Teleport() // returns ErrStale, and reports nothing
	wolf.Edit().Health = 1 // has no error result, so it reports a fault

	server.Report(err)
	// Output:
	// a fault: true
	// a fault: true
}
