package replication_test

import (
	"fmt"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

func ExampleClient_Events() {
	type Flag struct{ Team uint8 }
	schema := replication.NewSchema("arena")
	flags := replication.NewClass[Flag](schema, "Flag")
	server, client, play := playLocally(schema)
	flags.Spawn(server, Flag{Team: 2})
	play()
	client.Close()

	for e := range client.Events() {
		if flag, ok := flags.ReplicaOf(e.Replica); ok {
			fmt.Println(e.Kind, "of team", flag.Get().Team)
		}
	}
	// Output: leave of team 2
}

func ExampleOnElement() {
	type Pack struct {
		Items replication.List[string, uint16]
	}
	schema := replication.NewSchema("quest")
	packs := replication.NewClass[Pack](schema, "Pack")
	server, client, play := playLocally(schema)

	check(replication.OnElement(packs, client, "Items", func(_ replication.Replica[Pack], e replication.Element[string, uint16]) {
		fmt.Println(e.Key, e.Old, "to", e.New)
	}))

	pack := packs.Spawn(server, Pack{})
	pack.Edit().Items.Set("arrows", 20)
	play()
	pack.Edit().Items.Set("arrows", 19)
	play()
	// Output:
	// arrows 0 to 20
	// arrows 20 to 19
}

func ExampleClass_DeferEnter() {
	type Prop struct {
		Model string `rep:"name"`
	}
	schema := replication.NewSchema("town")
	props := replication.NewClass[Prop](schema, "Prop")
	server, client, play := playLocally(schema)
	load := func(model string, done func()) {
		fmt.Println("loading", model)
		done()
	}

	props.DeferEnter(client, func(p replication.Replica[Prop]) bool {
		load(p.Get().Model, func() { client.Do(p.Resume) }) // it may finish on any goroutine
		return true
	})

	props.OnEnter(client, func(p replication.Replica[Prop]) { fmt.Println("showing", p.Get().Model) })
	props.Spawn(server, Prop{Model: "well"})
	play()
	// Output:
	// loading well
	// showing well
}

func ExampleReplica_Smooth() {
	type Bird struct {
		Pos spatial.Vec3 `rep:"position"`
	}
	type Chirp struct{}
	schema := replication.NewSchema("sky")
	birds := replication.NewClass[Bird](schema, "Bird")
	chirps := replication.NewActorCall[Chirp](birds, "Chirp", replication.Reliable)
	server, client, play := playLocally(schema)
	draw := func(pos spatial.Vec3) { fmt.Printf("%.0f\n", pos.X) }
	chirps.HandleDrawn(client, func(b replication.Replica[Bird], _ Chirp) { draw(b.Smooth().Pos) })
	bird := birds.Spawn(server, Bird{Pos: spatial.Vec3{X: 4}})
	firstConn(server).Possess(bird)
	play()
	check(chirps.ToAll(bird, Chirp{}))
	play()
	play()

	for b := range birds.Drawn(client) {
		draw(b.Smooth().Pos)
	}
	// Output:
	// 4
	// 4
}

func ExampleClient_LastCommand() {
	type Runner struct {
		X       int32
		Handled uint64 `rep:"handled"`
	}
	type Stride struct{ DX int32 }
	schema := replication.NewSchema("race")
	runners := replication.NewClass[Runner](schema, "Runner")
	strides := replication.NewCommand[Stride](schema, "Stride", replication.Unreliable)
	server, client, play := playLocally(schema)
	strides.Handle(server, func(c *replication.Conn, s Stride) { runners.Pawn(c).Edit().X += min(s.DX, 2) })
	firstConn(server).Possess(runners.Spawn(server, Runner{}))
	play()
	me := runners.PawnReplica(client)

	pending := map[uint64]Stride{}
	stride := func(s Stride) {
		check(strides.Send(client, s))
		pending[client.LastCommand()] = s
	}
	predict := func() int32 {
		state := me.Get()
		maps.DeleteFunc(pending, func(number uint64, _ Stride) bool { return number <= state.Handled })
		for _, number := range slices.Sorted(maps.Keys(pending)) {
			state.X += pending[number].DX
		}
		return state.X
	}

	stride(Stride{DX: 3})
	fmt.Println("predicted:", predict())
	play()
	fmt.Println("corrected:", predict())
	// Output:
	// predicted: 3
	// corrected: 2
}

func ExampleAnyReplica_Present() {
	type Hero struct{ Health int }
	schema := replication.NewSchema("quest")
	heroes := replication.NewClass[Hero](schema, "Hero")
	server, client, play := playLocally(schema)
	draw := func() {
		if me := heroes.PawnReplica(client); me.Present() {
			fmt.Println("health", me.Get().Health)
		}
	}

	draw()
	firstConn(server).Possess(heroes.Spawn(server, Hero{Health: 80}))
	play()
	draw()
	// Output: health 80
}

func ExampleClass_OnField() {
	type Hero struct{ Health int }
	schema := replication.NewSchema("quest")
	heroes := replication.NewClass[Hero](schema, "Hero", replication.Defaults(Hero{Health: 100}))
	server, client, play := playLocally(schema)

	check(heroes.OnField(client, "Health", replication.NotifyOnChange, func(h replication.Replica[Hero], old Hero) {
		fmt.Println("lost", old.Health-h.Get().Health)
	}))

	hero := heroes.Spawn(server, Hero{Health: 100})
	play()
	hero.Edit().Health -= 30
	play()
	// Output: lost 30
}

func ExampleClient_OnViewChange() {
	type Hero struct {
		Pos spatial.Vec3 `rep:"position"`
	}
	schema := replication.NewSchema("portals")
	heroes := replication.NewClass[Hero](schema, "Hero")
	server, client, play := playLocally(schema)
	hero := heroes.Spawn(server, Hero{})
	firstConn(server).Possess(hero)
	play()

	client.OnViewChange(func(complete bool) { fmt.Println("loading screen:", !complete) })

	hero.Edit().Pos.X = 5000
	play()
	// Output:
	// loading screen: true
	// loading screen: false
}
