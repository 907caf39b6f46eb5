package replication_test

import (
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/replication"
)

// A script is units end to end, each as its kind, its length in a byte, and its data.
func scriptOf(units []unit) (script []byte) {
	for _, u := range units {
		script = append(append(script, byte(u.kind), byte(len(u.data))), u.data...)
	}
	return script
}

func unitsOf(script []byte) (units []unit) {
	for len(script) >= 2 && len(units) < 100 {
		end := min(2+int(script[1]), len(script))
		units, script = append(units, unit{unitKind(script[0]) % unitKinds, script[2:end]}), script[end:]
	}
	return units
}

// wantLittleAllocated fails if f allocates more than a short script can justify.
func wantLittleAllocated(t *testing.T, f func()) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	wantBetween(t, "bytes allocated", after.TotalAlloc-before.TotalAlloc, 0, 32<<20)
}

// serverSeeds returns what a real server sends as each feature is used.
func serverSeeds(f *testing.F) (seeds [][]byte) {
	for _, scene := range []func(w *world, step func()){
		func(w *world, step func()) {
			player := players.Spawn(w.server, Player{Diary: "dear"})
			player.Edit().Pet = pets.Spawn(w.server, Pet{Master: player.Ref(), Toys: make([]replication.Ref[Chest], 2)}).Ref()
			w.clients[0].conn.Possess(player)
			step()
			player.Edit().Pos.X, player.Edit().Yaw = 1, 90
			step()
			must(f, errors.Join(player.Teleport(), player.SetReplicated("Diary", false)))
			step()
			must(f, player.TearOff())
		},
		func(w *world, step func()) {
			bag := bags.Spawn(w.server, Bag{Slots: []uint16{1, 2, 3, 4}, Tags: map[string]uint8{"a": 1, "b": 2}, Blob: []byte{1}})
			for key := range uint16(3) {
				bag.Edit().Items.Set(key, Item{1, 2})
				step()
			}
			bag.Edit().Slots[1] = 9
			bag.Edit().Items.Delete(0)
			delete(bag.Edit().Tags, "a")
		},
		func(w *world, step func()) {
			chest := chests.Spawn(w.server, Chest{Mesh: "oak"})
			lamp := lamps.Attach(lamps.Attach(chest, Lamp{}), Lamp{Watts: 1})
			must(f, errors.Join(rings.ToAll(chest, Note{Text: "hi"}), sounds.ToAll(w.server, Sound{Asset: "bell"})))
			step()
			lamp.Edit().Watts++
			must(f, sparks.ToAll(chest, Note{}))
			step()
			lamp.Parent().Destroy()
			step()
			chest.Edit().Pos = faraway
			step()
			chest.Destroy()
		},
		func(w *world, step func()) {
			for range 2 {
				door := doors.Place(w.server, gateway, gatewayState)
				lamp := lamps.AttachPlaced(door, "left", Lamp{})
				pets.Spawn(w.server, Pet{Guards: door.Ref()})
				step()
				lamp.Destroy()
				step()
				door.Destroy()
			}
		},
		func(w *world, step func()) {
			var crowd []replication.Actor[Player]
			for range 9 {
				crowd = append(crowd, players.Spawn(w.server, Player{}))
			}
			for stride := range 3 {
				step()
				for i := 0; i < len(crowd); i += 1 + stride {
					crowd[i].Edit().Pos.Z += float64(i)
					crowd[i].Edit().Yaw += float64(2 * stride)
				}
			}
		},
	} {
		w := newWorld(f, "defaults: {on_leave: keep, close_frames: 1}")
		client := w.dialPeer()
		w.clients[0].viewer = &here
		client.step(w.now, helloOf(f, game), unit{asMessage, []byte{2, 0b111}}) // and it has placed actors
		step := func() {
			for range 3 {
				w.step(1)
				client.step(w.now)
			}
		}
		step()
		scene(w, step)
		step()
		seeds = append(seeds, scriptOf(client.got))
	}
	return seeds
}

func FuzzClient(f *testing.F) {
	for _, seed := range serverSeeds(f) {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Add(scriptOf([]unit{{asMessage, schemaMessage(`{"name":"game","classes":[{"name":"Badge","fields":[{"type":{"elem":{}}}]}]}`)}}), false)
	f.Fuzz(func(t *testing.T, script []byte, deferring bool) {
		s := newStage(t, game, replication.ClientConfig{InterpolationDelay: frameTime})
		door, err := doors.PlaceReplica(s.Client, gateway, gatewayState)
		must(t, err)
		_, err = lamps.AttachPlacedReplica(door.AnyReplica, "left", Lamp{})
		must(t, err)
		players.OnChange(s.Client, func(r replication.Replica[Player], _ Player) { r.Smooth() })
		must(t, pets.OnField(s.Client, "Guards", replication.NotifyAlways, func(replication.Replica[Pet], Pet) {}))
		must(t, replication.OnElement(bags, s.Client, "Slots", func(replication.Replica[Bag], replication.Element[int, uint16]) {}))
		waiting := new([]replication.Replica[Chest])
		if deferring {
			waiting = deferChests(s.client)
			doors.DeferEnter(s.Client, func(r replication.Replica[Door]) bool { r.Resume(); return true })
		}

		wantLittleAllocated(t, func() {
			for _, u := range unitsOf(script) {
				s.play(u)
			}
			for _, r := range *waiting {
				r.Resume()
			}
			s.play()
		})

		s.Close()
		want(t, "replicas left behind", len(slices.Collect(s.Replicas())), 0)
	})
}

func schemaMessage(description string) []byte {
	var out bitio.Writer
	out.Bits(2, 8)
	out.Bytes([]byte(description))
	return out.Data()
}

func FuzzServer(f *testing.F) {
	hello := helloOf(f, game)
	s := newStage(f, game, replication.ClientConfig{})
	for _, u := range unitsOf(serverSeeds(f)[2]) {
		s.play(u)
		for chest := range chests.Replicas(s.Client) {
			must(f, errors.Join(labels.Send(chest, Note{Text: "a"}), chats.Send(s.Client, Note{N: 1}), moves.Send(s.Client, Move{}), s.LoadLevel("cave")))
		}
	}
	f.Add(scriptOf(s.server.got), false)
	f.Add(scriptOf(s.server.got[1:]), true)
	f.Fuzz(func(t *testing.T, script []byte, greet bool) {
		w := newWorld(t, "")
		chest := chests.Spawn(w.server, Chest{})
		bystander, client := w.join(here), w.dialPeer()
		w.server.OnJoin(func(c *replication.Conn) {
			c.Possess(players.Spawn(w.server, Player{}))
			must(t, chest.SetOwner(c))
		})
		moves.Handle(w.server, func(_ *replication.Conn, m Move) { wantBetween(t, "a move", int(m.DX), -10, 10) })
		labels.Handle(w.server, func(_ *replication.Conn, c replication.Actor[Chest], n Note) { c.Edit().Gold = n.N })
		if greet {
			client.step(w.now, hello)
		}

		wantLittleAllocated(t, func() {
			for _, u := range unitsOf(script) {
				client.step(w.now, u)
				w.step(1)
			}
		})

		w.step(1)
		wantInSync(bystander, chest)
	})
}
