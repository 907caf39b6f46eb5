package replication_test

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

func (w *world) save() []byte { return w.savePart() }

// savePart saves some actors or, with none, the whole world.
func (w *world) savePart(actors ...replication.AnyActor) []byte {
	w.t.Helper()
	var config replication.SaveConfig
	if actors != nil {
		config.Actors = slices.Values(actors)
	}
	var file bytes.Buffer
	info, err := w.server.Save(&file, config)
	must(w.t, err)
	want(w.t, "the size of the save", info.Bytes, int64(file.Len()))
	return file.Bytes()
}

func (w *world) tryRestore(file []byte) error {
	_, err := w.server.Restore(bytes.NewReader(file), replication.RestoreConfig{})
	return err
}

func (w *world) restore(file []byte) {
	w.t.Helper()
	must(w.t, w.tryRestore(file))
}

// crash replaces the server by an empty one. Its clients can join again.
func (w *world) crash(config replication.ServerConfig) {
	for _, c := range w.clients {
		c.Close()
		c.transport, c.events = nil, nil
	}
	w.start(config)
}

// restart goes through a save, and checks that the restored world saves to the same bytes.
func (w *world) restart(rules string) {
	w.t.Helper()
	file := w.save()
	w.crash(replication.ServerConfig{Policy: parsePolicy(w.t, rules), Workers: 1})
	w.restore(file)
	if !bytes.Equal(w.save(), file) {
		w.t.Fatal("the restored world saves to another file")
	}
}

// again returns the actor that has an ID in the present server.
func again[T any](w *world, ref replication.Ref[T]) replication.Actor[T] {
	w.t.Helper()
	actor, ok := ref.Actor(w.server)
	if !ok {
		w.t.Fatalf("there is no actor %d", ref.ID())
	}
	return actor
}

// A rounded goes to clients as a whole number.
type rounded struct{ value float64 }

func (r rounded) AppendReplica(b []byte) []byte { return append(b, byte(r.value)) }

func (r *rounded) ReadReplica(b []byte) error {
	if len(b) != 1 {
		return errors.New("it takes one byte")
	}
	r.value = float64(b[0])
	return nil
}

type Everything struct {
	Pos     spatial.Vec3 `rep:"position,step=1"`
	Yaw     float32      `rep:"angle,bits=4"`
	Never   string       `rep:"to=never"`
	Coarse  []rounded
	Items   replication.List[string, Item]
	Self    replication.Ref[Everything]
	When    time.Time
	Address netip.Addr `rep:"-"`
	Large   *big.Int   `rep:"-"`

	Threat        map[replication.ID]float64 `rep:"-"`
	Visited       map[[2]int8]struct{}       `rep:"-"`
	Empty, Nil    []int                      `rep:"-"`
	Think         func()                     `rep:"-" save:"-"`
	cooldown      time.Duration
	lowest, phase complex64
	highest       uint64
	lock          *sync.Mutex `save:"-"`
}

func TestASaveHoldsExactValuesAndFieldsThatNoClientSees(t *testing.T) {
	schema := replication.NewSchema("exact")
	class := replication.NewClass[Everything](schema, "Everything")
	w := newWorldWith(t, schema, replication.ServerConfig{})
	actor := class.Spawn(w.server, Everything{})
	state := Everything{
		Pos: spatial.Vec3{X: math.Pi, Y: -1e-9}, Yaw: 0.123, Never: "secret\xff", Coarse: []rounded{{1.75}}, Self: actor.Ref(),
		When: time.Date(2031, 2, 3, 4, 5, 6, 7, time.UTC), Address: netip.MustParseAddr("fe80::1"), Large: new(big.Int).Lsh(big.NewInt(-3), 200),
		Threat: map[replication.ID]float64{1: math.Inf(1), 2048: 0.1}, Visited: map[[2]int8]struct{}{{-1, 2}: {}}, Empty: []int{},
		cooldown: math.MinInt64, lowest: complex(-1, 2), phase: 1i, highest: math.MaxUint64,
	}
	state.Items.Set("sword", Item{1, 2})
	*actor.Edit() = state
	actor.Edit().Think, actor.Edit().lock = func() {}, new(sync.Mutex)

	w.restart("")

	got := again(w, state.Self).Get()
	item, _ := got.Items.Get("sword")
	want(t, "the item", item, Item{1, 2})
	got.Items = state.Items
	want(t, "the state", got, state)
}

func TestAFieldThatCannotBeSavedIsNamed(t *testing.T) {
	type node struct{ next *node } //nolint:unused // it is there to be refused
	type Monster struct {
		Health uint8
		Think  func()                   `rep:"-"`
		Target replication.Actor[Chest] `rep:"-"`
		Brain  struct{ Path *node }     `rep:"-"`
	}
	schema := replication.NewSchema("unsavable")
	replication.NewClass[Monster](schema, "Monster")
	w := newWorldWith(t, schema, replication.ServerConfig{})

	_, err := w.server.Save(new(bytes.Buffer), replication.SaveConfig{})
	wantError(t, err, `class "Monster"`, "field Think: ", "field Target: ", "field Brain.Path.next: ", `save:"-"`)

	_, err = replication.NewServer(schema, replication.ServerConfig{Autosave: replication.Autosave{Path: t.TempDir() + "/world"}})
	wantError(t, err, "Autosave", "field Think")
}

func TestSubobjectsReferencesAndConditionsComeBack(t *testing.T) {
	w := newWorld(t, "")
	chest := chests.Spawn(w.server, Chest{Gold: 5, Gems: 6, Label: "oak"})
	outer := lamps.Attach(chest, Lamp{Watts: 1})
	inner, secret := lamps.Attach(outer, Lamp{Watts: 2}), lamps.Attach(chest, Lamp{Watts: 3})
	pet := pets.Spawn(w.server, Pet{Light: inner.Ref(), Toys: []replication.Ref[Chest]{chest.Ref()}}).Ref()
	must(t, errors.Join(chest.SetCondition("Gold", "to=owner"), chest.SetReplicated("Gems", false), secret.SetCondition("", "to=owner")))
	outerID, secretID := outer.ID(), secret.ID()

	w.restart("")
	c := w.join(here)
	w.settle()

	seen := replicaOf(c, again(w, pet)).Get()
	light, _ := seen.Light.Replica(c.Client)
	toy, _ := seen.Toys[0].Replica(c.Client)
	want(t, "the lamp", light.Get(), Lamp{Watts: 2})
	want(t, "its parent", light.Parent().ID(), outerID)
	want(t, "the chest", toy.Get(), Chest{Label: "oak"})
	want(t, "the chest on the server", again(w, seen.Toys[0]).Get(), Chest{Gold: 5, Gems: 6, Label: "oak"})
	_, onServer := w.server.Actor(secretID)
	_, onClient := c.Replica(secretID)
	want(t, "where the secret lamp is", []bool{onServer, onClient}, []bool{true, false})
}

func TestSettingsDormancyScopesAndDependentsComeBack(t *testing.T) {
	w := newWorld(t, "")
	wall, far := chests.Spawn(w.server, Chest{Pos: at(400, 0)}), chests.Spawn(w.server, Chest{Pos: at(900, 0)})
	follower, instanced := chests.Spawn(w.server, Chest{Pos: faraway}), chests.Spawn(w.server, Chest{})
	levelled, torn := chests.Spawn(w.server, Chest{}), chests.Spawn(w.server, Chest{})
	must(t, errors.Join(
		wall.SetExtents(at(300, 1)), far.Configure(graph.CullDistance(1000), graph.Frequency(10)), far.SetDormancy(graph.Dormant),
		follower.SetDependent(far, true), instanced.SetScope(7), levelled.SetLevel("cave"), torn.TearOff(),
	))
	w.step(1)
	refs := []replication.Ref[Chest]{wall.Ref(), far.Ref(), follower.Ref(), instanced.Ref(), levelled.Ref(), torn.Ref()}
	settings := far.Settings()

	w.restart("")
	c := w.join(here)
	w.settle()

	var held []bool
	for _, ref := range refs {
		held = append(held, c.holds(again(w, ref)))
	}
	want(t, "which the client holds", held, []bool{true, true, true, false, false, false})
	want(t, "the settings", again(w, refs[1]).Settings(), settings)
	want(t, "the dormancy", w.graph().Dormancy(again(w, refs[1]).InGraph()), graph.Dormant)
}

func TestASaveInTheFrameOfATearOffLacksWhatEndsWithIt(t *testing.T) {
	w := newWorld(t, "groups: [red]")
	parent, torn, child := chests.Spawn(w.server, Chest{}), chests.Spawn(w.server, Chest{}), chests.Spawn(w.server, Chest{})
	must(t, errors.Join(
		torn.SetDependent(parent, true), child.SetDependent(torn, true), w.graph().SetInGroup(torn.InGraph(), "red", true), torn.TearOff(),
	))

	w.restart("groups: [red]") // which checks that the restored world saves to the same file
}

func TestASaveNamesNoOwnerThatLastsOnlyForItsFrame(t *testing.T) {
	w := newWorld(t, "")
	owner, owned := chests.Spawn(w.server, Chest{}), chests.Spawn(w.server, Chest{})
	must(t, errors.Join(w.graph().SetOwnerActor(owned.InGraph(), owner.InGraph()), owner.TearOff()))
	owner.Destroy()

	w.restart("") // which checks that the restored world saves to the same file
}

func TestPlacedActorsAndTheirDestructionComeBack(t *testing.T) {
	w := newWorld(t, "")
	gate, hatch := replication.Placement{Name: "gate"}, replication.Placement{Name: "hatch"}
	door := doors.Place(w.server, gate, Door{Pos: near, Health: 9})
	lamps.AttachPlaced(door, "left", Lamp{Watts: 1}).Destroy()
	lamps.AttachPlaced(door, "right", Lamp{Watts: 2})
	door.Edit().Open = true
	doors.Place(w.server, hatch, Door{Pos: near}).Destroy()
	ref := door.Ref()

	w.restart("")
	c := w.newClient(replication.ClientConfig{})
	copyOfGate, _ := doors.PlaceReplica(c.Client, gate, Door{Pos: near, Health: 9})
	left, _ := lamps.AttachPlacedReplica(copyOfGate.AnyReplica, "left", Lamp{Watts: 1})
	right, _ := lamps.AttachPlacedReplica(copyOfGate.AnyReplica, "right", Lamp{Watts: 2})
	copyOfHatch, _ := doors.PlaceReplica(c.Client, hatch, Door{Pos: near})
	c.join(here)
	w.settle()

	want(t, "the gate's ID", copyOfGate.ID(), ref.ID())
	want(t, "the gate", copyOfGate.Get(), Door{Pos: near, Health: 9, Open: true})
	want(t, "what is present", []bool{left.Present(), right.Present(), copyOfHatch.Present()}, []bool{false, true, false})
	for at, expected := range map[replication.Placement][2]bool{gate: {true, true}, hatch: {false, true}, {Name: "new"}: {}} {
		actor, known := w.server.Placed(at)
		want(t, "whether "+at.Name+" is alive and known", [2]bool{actor.Alive(), known}, expected)
	}
	lamps.AttachPlaced(again(w, ref), "left", Lamp{})
	_ = w.wantFault("had")
}

func TestAReferenceToAYoungerPlacedActorLeadsToTheClientsCopy(t *testing.T) {
	w := newWorld(t, "")
	vault := replication.Placement{Name: "vault"}
	pet := pets.Spawn(w.server, Pet{})
	toy := chests.Place(w.server, vault, Chest{Pos: faraway}).Ref()
	pet.Edit().Toys = []replication.Ref[Chest]{toy}

	w.restart("")
	c := w.newClient(replication.ClientConfig{})
	placed, _ := chests.PlaceReplica(c.Client, vault, Chest{Pos: faraway})
	c.join(here)
	w.settle()

	found, _ := toy.Replica(c.Client)
	want(t, "whether it leads to the copy", found == placed, true)
}

func TestKeysComeBack(t *testing.T) {
	type entity struct{ index, generation uint32 }
	w := newWorld(t, "")
	keys := []any{"a \"b\"", -7, uint8(7), entity{1, 2}}
	var ids []replication.ID
	for _, key := range keys {
		chest := chests.Spawn(w.server, Chest{})
		must(t, chest.SetKey(key))
		ids = append(ids, chest.ID())
	}

	w.restart("")

	first, _ := w.server.Actor(ids[0])
	want(t, "a string key", first.Key(), keys[0])
	wantError(t, first.SetKey(entity{1, 2}), "already finds")
	for i, key := range keys {
		chest, _ := chests.Find(w.server, key)
		want(t, "what a key finds", chest.ID(), ids[i])
		want(t, "its key", chest.Key(), key)
	}
}

func TestTheGamesOwnDataAndItsClockComeBack(t *testing.T) {
	type quests struct {
		Done   map[string]int
		Finale replication.Ref[Chest]
	}
	w := newWorld(t, "")
	var before, after quests
	must(t, w.server.AddSaveData("quests", &before))
	chest := chests.Spawn(w.server, Chest{})
	w.server.OnSave(func() error {
		before = quests{map[string]int{"rats": 3}, chest.Ref()}
		return nil
	})
	w.step(45)
	file, frame, clock := w.save(), w.server.Frame(), w.server.Time()

	w.crash(replication.ServerConfig{})
	wantError(t, w.tryRestore(file), `data "quests"`, "AddSaveData")
	must(t, w.server.AddSaveData("quests", &after))
	var told []replication.ID
	w.server.OnRestore(func(actors []replication.AnyActor) { told = append(told, actors[0].ID(), after.Finale.ID()) })
	w.restore(file)

	want(t, "the data", after, before)
	want(t, "what the hook saw", told, []replication.ID{chest.ID(), chest.ID()})
	want(t, "the frame", w.server.Frame(), frame)
	c := w.join(here)
	w.step(second)
	wantBetween(t, "the client's time", c.Time(), clock+time.Second*9/10, clock+2*time.Second)
}

func TestASaveFailsWithItsHook(t *testing.T) {
	w := newWorld(t, "")
	w.server.OnSave(func() error { return errors.New("the database is down") })
	var file bytes.Buffer
	w.server.StartSave(&file, replication.SaveConfig{}, nil)
	w.server.Close()
	_ = w.wantFault("OnSave", "the database is down")
	want(t, "the bytes written", file.Len(), 0)
}

func TestAPartMovesToAnotherRunningServer(t *testing.T) {
	source := newWorld(t, "")
	target := newWorldWith(t, game, replication.ServerConfig{ServerID: 1})
	leaving, arriving := source.join(here), target.join(faraway)
	resident := chests.Spawn(target.server, Chest{})
	for range 5 {
		chests.Spawn(source.server, Chest{})
	}
	pawn := players.Spawn(source.server, Player{Diary: "dear"})
	lamps.Attach(pawn, Lamp{Code: 4})
	bag := bags.Spawn(source.server, Bag{})
	leaving.conn.Possess(pawn)
	must(t, errors.Join(bag.SetOwnerActor(pawn), leaving.conn.SetViewers()))
	doors.Place(source.server, replication.Placement{Name: "here"}, Door{}).Destroy()
	doors.Place(source.server, replication.Placement{Name: "there"}, Door{Pos: faraway}).Destroy()

	var file bytes.Buffer
	_, err := source.server.Save(&file, replication.SaveConfig{
		Actors:    leaving.conn.Owned(),
		Destroyed: func(_ replication.Placement, p spatial.Vec3) bool { return p.X < 100 },
	})
	must(t, err)
	target.restore(file.Bytes())
	target.settle()

	want(t, "the objects", target.server.Stats().Objects, 4)
	want(t, "the pawn", players.PawnReplica(arriving.Client).Get(), Player{Diary: "dear"})
	want(t, "the bag's owner", again(target, bag.Ref()).Owner(), arriving.conn)
	want(t, "whether it sees from its pawn", arriving.holds(resident), true)
	_, knowsHere := target.server.Placed(replication.Placement{Name: "here"})
	_, knowsThere := target.server.Placed(replication.Placement{Name: "there"})
	want(t, "the tombstones", []bool{knowsHere, knowsThere}, []bool{true, false})
	added := lamps.Attach(again(target, pawn.Ref()), Lamp{Watts: 9})
	target.settle()
	wantInSync(arriving, added)
}

func TestAPartComesBackToItsOwnServerOverABadLink(t *testing.T) {
	w := newWorld(t, "")
	c := w.join(here)
	c.setLink(badLink)
	for round := range 60 {
		chest := chests.Spawn(w.server, Chest{Gold: 1})
		ref, lamp := chest.Ref(), lamps.Attach(chest, Lamp{Watts: 1}).Ref()
		w.step(round % 7)
		file := w.savePart(chest.AnyActor)
		wantError(t, w.tryRestore(file), "a living Chest has its ID")
		chest.Edit().Gold = 2
		w.step(round % 2)
		if round%4 == 0 {
			must(t, rings.ToAll(chest, Note{}))
		}
		chest.Destroy()
		w.step(round % 3)
		w.restore(file)
		w.settle()
		w.until("it is back", func() bool { return c.holds(again(w, ref)) })
		want(t, "the chest", replicaOf(c, again(w, ref)).Get(), Chest{Gold: 1})
		wantInSync(c, again(w, lamp))
		wantBetween(t, "the next ID", uint64(chests.Spawn(w.server, Chest{}).ID()), uint64(lamp.ID())+1, uint64(lamp.ID())+1024)
	}
	want(t, "the calls", strings.Count(strings.Join(c.events, " "), "call Ring"), 15)
}

func TestAPlacedActorComesBackOnlyToClientsThatHaveForgottenItsEnd(t *testing.T) {
	w := newWorld(t, "")
	gate := replication.Placement{Name: "gate", Level: "cave"}
	c := w.newClient(replication.ClientConfig{})
	replica, _ := doors.PlaceReplica(c.Client, gate, Door{})
	must(t, c.LoadLevel("cave"))
	c.join(here)
	door := doors.Place(w.server, gate, Door{})
	door.Edit().Open = true
	ref, file := door.Ref(), w.savePart(door.AnyActor)
	w.settle()
	door.Destroy()
	w.settle()
	wantError(t, w.tryRestore(file), `"gate" is destroyed`, "ForgetLevel")

	c.UnloadLevel("cave")
	w.server.ForgetLevel("cave")
	w.settle()
	w.restore(file)
	must(t, c.LoadLevel("cave"))
	w.settle()

	want(t, "the replica's ID", replica.ID(), ref.ID())
	wantInSync(c, again(w, ref))
}

func TestNoIDIsReusedAfterARestore(t *testing.T) {
	w := newWorld(t, "")
	used := map[replication.ID]bool{}
	spawnSome := func() {
		for range 100 {
			id := chests.Spawn(w.server, Chest{}).ID()
			want(t, "whether an ID was used before", used[id], false)
			used[id] = true
		}
	}
	spawnSome()
	path, file := t.TempDir()+"/world", w.save()
	_, err := w.server.SaveFile(path, replication.SaveConfig{})
	must(t, err)
	spawnSome() // after the save

	var last replication.ID
	for range 8 { // it crashes each time before it can save again
		w.crash(replication.ServerConfig{})
		_, err := w.server.RestoreFile(path, replication.RestoreConfig{})
		must(t, err)
		first := chests.Spawn(w.server, Chest{}).ID()
		wantBetween(t, "the first ID of a run", uint64(first), uint64(last)+1<<36, 1<<53)
		last = first
	}

	w.crash(replication.ServerConfig{})
	w.restore(file)
	spawnSome()
	one := chests.Spawn(w.server, Chest{}).ID()
	w.crash(replication.ServerConfig{})
	w.restore(file)
	spawnSome()

	w.crash(replication.ServerConfig{})
	_, err = w.server.Restore(bytes.NewReader(file), replication.RestoreConfig{FirstID: one + 1<<20})
	must(t, err)
	want(t, "the ID that the game chose", chests.Spawn(w.server, Chest{}).ID(), one+1<<20)
}

func TestARestoreAfterASpawnIsRefused(t *testing.T) {
	w := newWorld(t, "")
	chests.Spawn(w.server, Chest{}).Destroy()
	chests.Spawn(w.server, Chest{})
	file := w.save()
	w.crash(replication.ServerConfig{})
	bags.Spawn(w.server, Bag{}) // with the ID of the chest that was destroyed
	wantError(t, w.tryRestore(file), "restore before the first spawn")
}

func TestASaveThatIsSpreadOverFramesIsOneFramesWorld(t *testing.T) {
	w := newWorld(t, "")
	for range 3000 { // so that it takes several frames to come to the rest
		chests.Spawn(w.server, Chest{})
	}
	alice, bob := w.join(here), w.join(here)
	must(t, errors.Join(w.server.AddGroup("red"), w.server.AddGroup("blue"), bob.conn.JoinTeam("blue")))
	next := func() replication.Actor[Chest] { return chests.Spawn(w.server, Chest{Gold: 1}) }
	var changes []func() error
	later := func(change func(replication.Actor[Chest]) error) replication.Actor[Chest] {
		chest := next()
		changes = append(changes, func() error { return change(chest) })
		return chest
	}
	type chest = replication.Actor[Chest]
	later(func(c chest) error { c.Edit().Gold++; return nil })
	later(func(c chest) error { c.Set(Chest{}); return nil })
	later(func(c chest) error { c.Destroy(); next(); return nil })
	later(func(c chest) error { return w.graph().Destroy(c.InGraph()) })
	later(func(c chest) error { lamps.Attach(c, Lamp{}); return nil })
	later(func(c chest) error { return c.SetKey(1) })
	later(func(c chest) error { return c.SetCondition("Gold", "to=owner") })
	later(func(c chest) error { return c.ShareWith("red") })
	later(func(c chest) error { return c.SetOwner(alice.conn) })
	later(func(c chest) error { return w.graph().SetHidden(c.InGraph(), alice.conn.InGraph(), true) })
	later(func(c chest) error { return c.Configure(graph.Priority(1)) })
	later(func(c chest) error { return c.TearOff() })
	later(func(c chest) error { alice.conn.Possess(c); return nil })
	owner := later(func(c chest) error { c.Destroy(); return nil })
	must(t, errors.Join(next().SetOwnerActor(owner), next().SetDependent(owner, true)))
	must(t, errors.Join(next().SetHidden(bob.conn, true), next().SetOwner(bob.conn), next().SetInGroup("blue", true), next().SetHiddenFromGroup("blue", true)))
	lamp, sensor, kept := lamps.Attach(next(), Lamp{}), sensors.Spawn(w.server, Sensor{}), next()
	door := doors.Place(w.server, replication.Placement{Name: "door"}, Door{})
	doors.Spawn(w.server, Door{})
	polled := sensor.Edit()
	w.step(1)
	edited := kept.Edit()

	atOnce := w.save()
	var spread bytes.Buffer
	done := false
	w.server.StartSave(&spread, replication.SaveConfig{}, func(_ replication.SaveInfo, err error) { done = err == nil })
	edited.Gold, polled.Reading, lamp.Edit().Watts = 7, 7, 7
	door.Destroy()
	for _, change := range changes {
		must(t, change())
	}
	must(t, w.server.RemoveGroup("blue"))
	must(t, w.server.SetPolicy(parsePolicy(t, "version: 1\nclasses: {Door: {dormancy: dormant}}")))
	bob.conn.Kick("")
	w.step(2)
	next()
	want(t, "whether it is done after two frames", done, false)
	w.step(10)
	w.server.Close()

	want(t, "whether it is done", done, true)
	if !bytes.Equal(spread.Bytes(), atOnce) {
		t.Fatal("the save differs from one that was taken at once")
	}
}
