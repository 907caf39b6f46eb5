package replication_test

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// builds is a server's schema and a client's, each with a class "Knight".
type builds[S, C any] struct {
	server, client *replication.Schema
	served         *replication.Class[S]
	seen           *replication.Class[C]
}

func newBuilds[S, C any](serverOptions ...replication.ClassOption) builds[S, C] {
	b := builds[S, C]{server: replication.NewSchema("game"), client: replication.NewSchema("game")}
	b.served, b.seen = replication.NewClass[S](b.server, "Knight", serverOptions...), replication.NewClass[C](b.client, "Knight")
	return b
}

// start returns a world and a client that has yet to dial.
func (b builds[S, C]) start(t testing.TB) (*world, *client) {
	w := newWorldWith(t, b.server, replication.ServerConfig{Workers: 1})
	return w, w.newClientOf(b.client, replication.ClientConfig{})
}

// show returns a knight, and its copy on a client that has joined.
func (b builds[S, C]) show(t testing.TB, state S) (*world, replication.Actor[S], replication.Replica[C]) {
	w, c := b.start(t)
	knight := b.served.Spawn(w.server, state)
	c.join(here)
	w.step(3)
	return w, knight, copyIn(c, b.seen, knight)
}

func copyIn[C any](c *client, class *replication.Class[C], actor interface{ ID() replication.ID }) replication.Replica[C] {
	c.world.t.Helper()
	found, _ := c.Replica(actor.ID())
	r, ok := class.ReplicaOf(found)
	if !ok {
		c.world.t.Fatalf("%s lacks %s %d (error: %v)", c.name, class.Name(), actor.ID(), c.Err())
	}
	return r
}

type (
	oldKnight struct {
		Pos    spatial.Vec3 `rep:"position"`
		Health int          `rep:"min=0,max=100"`
	}
	newKnight struct {
		Pos     spatial.Vec3 `rep:"position"`
		Stamina uint8
		Health  int `rep:"min=0,max=1000"`
	}
	oldHeal struct{ Amount uint8 }
	newHeal struct {
		Loud   bool
		Amount uint16
	}
)

func TestOldClientPlaysOnNewServer(t *testing.T) {
	b := newBuilds[newKnight, oldKnight]()
	dragons := replication.NewClass[Chest](b.server, "Dragon")
	served, sent := replication.NewCommand[newHeal](b.server, "Heal", replication.Reliable), replication.NewCommand[oldHeal](b.client, "Heal", replication.Reliable)
	w, c := b.start(t)
	dragons.Spawn(w.server, Chest{Gold: 1})
	pawn := b.served.Spawn(w.server, newKnight{Stamina: 9, Health: 500})
	served.Handle(w.server, func(_ *replication.Conn, h newHeal) { pawn.Edit().Health += int(h.Amount) })
	c.join(here).setLink(badLink)
	c.conn.Possess(pawn)

	must(t, sent.Send(c.Client, oldHeal{7}))
	w.settle()

	want(t, "the pawn", b.seen.OwnedReplica(c.Client).Get(), oldKnight{Health: 507})
	c.wantEvents("enter Knight")
}

func TestNewClientPlaysOnOldServer(t *testing.T) {
	b := newBuilds[oldKnight, newKnight]()
	served, sent := replication.NewCommand[oldHeal](b.server, "Heal", replication.Reliable), replication.NewCommand[newHeal](b.client, "Heal", replication.Unreliable)
	dances := replication.NewCommand[oldHeal](b.client, "Dance", replication.Reliable)
	w, c := b.start(t)
	pawn := b.served.Spawn(w.server, oldKnight{Health: 50})
	served.Handle(w.server, func(_ *replication.Conn, h oldHeal) { pawn.Edit().Health += int(h.Amount) })
	c.join(here).setLink(badLink)

	wantError(t, sent.Send(c.Client, newHeal{Amount: 300}), "Heal", "field Amount", "300 does not fit the server's int from 0 to 255")
	want(t, "the server lacks the dance", errors.Is(dances.Send(c.Client, oldHeal{}), replication.ErrServerLacks), true)
	must(t, sent.Send(c.Client, newHeal{true, 7}))
	w.settle()

	want(t, "the knight", copyIn(c, b.seen, pawn).Get(), newKnight{Health: 57})
}

func TestCommandsAndLevelsFromBeforeTheWelcomeReachAnotherBuildOnce(t *testing.T) {
	b := newBuilds[newKnight, oldKnight]()
	served, sent := replication.NewCommand[newHeal](b.server, "Heal", replication.Reliable), replication.NewCommand[oldHeal](b.client, "Heal", replication.Reliable)
	steps, stepped := replication.NewCommand[oldHeal](b.server, "Step", replication.Unreliable), replication.NewCommand[oldHeal](b.client, "Step", replication.Unreliable)
	dances := replication.NewCommand[oldHeal](b.client, "Dance", replication.Reliable)
	w, c := b.start(t)
	var heard []uint16
	served.Handle(w.server, func(_ *replication.Conn, h newHeal) { heard = append(heard, h.Amount) })
	steps.Handle(w.server, func(_ *replication.Conn, h oldHeal) { heard = append(heard, uint16(h.Amount)) })
	guard := b.served.Place(w.server, replication.Placement{Level: "cave", Name: "guard"}, newKnight{})
	must(t, c.LoadLevel("cave"))
	c.viewer = &here
	c.dial()
	c.step()

	must(t, errors.Join(sent.Send(c.Client, oldHeal{1}), sent.Send(c.Client, oldHeal{2}), dances.Send(c.Client, oldHeal{})))
	w.step(10)
	must(t, stepped.Send(c.Client, oldHeal{3}))
	w.step(3)

	want(t, "the commands", heard, []uint16{1, 2, 3})
	want(t, "the last number", c.LastCommand(), 4)
	want(t, "the client has the level's guard", c.holds(guard), true)
	want(t, "the dance was reported", errors.Is(w.wantFault("Dance"), replication.ErrServerLacks), true)
}

func TestMotionFollowsTheServersStepsAndUnits(t *testing.T) {
	type flat struct{ Z, X float32 }
	type served struct {
		Pos      spatial.Vec3 `rep:"position,step=0.25"`
		Yaw      float64      `rep:"angle,bits=10,degrees"`
		Velocity [2]float64   `rep:"vector,step=0.5"`
	}
	type seen struct {
		Velocity [3]float32 `rep:"vector,step=2,min=-4,max=4"`
		Yaw      float64    `rep:"angle,bits=4"`
		Pos      flat       `rep:"position,step=10"`
	}
	start := served{Pos: spatial.Vec3{X: 3, Z: 1}, Yaw: 45}
	w, knight, shown := newBuilds[served, seen](replication.Defaults(start)).show(t, start)
	w.clients[0].setLink(badLink)

	for range 40 {
		state := knight.Edit()
		state.Pos.X, state.Pos.Y, state.Yaw, state.Velocity[1] = state.Pos.X+0.25, state.Pos.Y+0.5, state.Yaw+360.0/320, state.Velocity[1]+0.5
		w.step(1)
	}
	w.settle()

	want(t, "the knight", shown.Get(), seen{Velocity: [3]float32{0, 20}, Yaw: math.Pi / 2, Pos: flat{X: 13, Z: 1}})
}

func TestEachSidesDefaultsApplyToItsOwnFields(t *testing.T) {
	type served struct {
		Health uint8
		Code   uint8 `rep:"to=owner"`
		Keys   []uint8
	}
	type seen struct {
		Health, Code, Luck uint8
		Keys               []uint8
	}
	b := builds[served, seen]{server: replication.NewSchema("game"), client: replication.NewSchema("game")}
	b.served = replication.NewClass[served](b.server, "Knight", replication.Defaults(served{Health: 100, Code: 5, Keys: []uint8{1}}))
	b.seen = replication.NewClass[seen](b.client, "Knight", replication.Defaults(seen{Health: 50, Code: 6, Luck: 7}))

	_, _, shown := b.show(t, served{Health: 100, Code: 5, Keys: []uint8{1}})

	want(t, "the knight", shown.Get(), seen{Health: 100, Luck: 7, Keys: []uint8{1}})
}

func TestServersConditionsHoldWhateverTheClientDeclares(t *testing.T) {
	type served struct {
		Plan  string `rep:"to=owner"`
		Motto string
	}
	type seen struct {
		Plan  string
		Motto string `rep:"to=never"`
	}
	w, _, shown := newBuilds[served, seen]().show(t, served{"attack at dawn", "onward"})

	want(t, "the knight", shown.Get(), seen{Motto: "onward"})
	want(t, "packets with the plan", w.clients[0].down.count("attack at dawn"), 0)
}

func TestNestedFieldsAndElementsMatchByName(t *testing.T) {
	type oldItem struct{ Kind, Count uint8 }
	type newItem struct {
		Model string `rep:"name"`
		Count uint32
		Kind  float32
	}
	type oldBag struct {
		Gold  uint8
		Slots []oldItem
	}
	type newBag struct {
		Slots []newItem
		Gems  uint8
		Gold  int64
	}
	type served struct {
		Flat   newBag
		Atomic newBag `rep:"atomic"`
		Items  replication.List[uint16, newItem]
		Ring   [3]newItem
		Prize  *newItem
	}
	type seen struct {
		Prize  *oldItem
		Ring   [2]oldItem
		Items  map[int]oldItem
		Atomic oldBag
		Flat   oldBag `rep:"atomic"`
	}
	item := func(n uint8) newItem { return newItem{"sword", uint32(n), 1} }
	b := newBuilds[served, seen]()
	w, knight, shown := b.show(t, served{Flat: newBag{Slots: []newItem{item(1), item(2), item(2), item(2)}, Gold: 4}})
	var edited []int
	must(t, replication.OnElement(b.seen, w.clients[0].Client, "Items", func(_ replication.Replica[seen], e replication.Element[int, oldItem]) {
		edited = append(edited, e.Key)
	}))

	for key := range uint16(20) {
		knight.Edit().Items.Set(key, item(5))
	}
	w.step(3)
	edited = nil
	state := knight.Edit()
	state.Flat.Slots[1], state.Ring[1], state.Ring[2], state.Prize = item(3), item(6), item(7), new(item(8))
	state.Atomic = newBag{Slots: []newItem{item(9)}, Gems: 1, Gold: 2}
	state.Items.Delete(0)
	state.Items.Set(1, item(10))
	state.Items.Set(2, newItem{"axe", 5, 1})
	w.step(3)

	got := shown.Get()
	want(t, "the flat bag", got.Flat, oldBag{4, []oldItem{{1, 1}, {1, 3}, {1, 2}, {1, 2}}})
	want(t, "the atomic bag", got.Atomic, oldBag{2, []oldItem{{1, 9}}})
	want(t, "the ring and the prize", []oldItem{got.Ring[0], got.Ring[1], *got.Prize}, []oldItem{{}, {1, 6}, {1, 8}})
	want(t, "the items", []any{len(got.Items), got.Items[1]}, []any{19, oldItem{1, 10}})
	want(t, "the elements that the client saw change", edited, []int{0, 1})
}

func TestElementsBeyondTheClientsOwnLimitsAreStillAnnounced(t *testing.T) {
	type seen struct {
		Slots []uint16 `rep:"count=1,max=9"`
	}
	b := newBuilds[struct{ Slots []uint16 }, seen]()
	w, c := b.start(t)
	var added []uint16
	must(t, replication.OnElement(b.seen, c.Client, "Slots", func(_ replication.Replica[seen], e replication.Element[int, uint16]) {
		added = append(added, e.New)
	}))
	b.served.Spawn(w.server, struct{ Slots []uint16 }{[]uint16{1, 200}})

	c.join(here)
	w.step(3)

	want(t, "the elements", added, []uint16{1, 200})
}

func TestValueThatDoesNotFitIsTheNearestAndIsReported(t *testing.T) {
	type served struct {
		Health int
		Speed  float64
		Loot   map[int]bool
	}
	type seen struct {
		Health uint8
		Speed  int8
		Loot   map[uint8]bool
	}
	w, knight, shown := newBuilds[served, seen]().show(t, served{})
	for _, step := range []struct {
		state served
		shows seen
		fault string
	}{
		{served{Health: 300}, seen{Health: 255}, "field Health: 300 does not fit this build's uint8"},
		{served{Health: -1}, seen{}, "field Health: -1 does not fit"},
		{served{Speed: 2.75}, seen{Speed: 3}, "field Speed: 2.75 does not fit"},
		{served{Speed: -1e300}, seen{Speed: -128}, "field Speed: -1e+300 does not fit"},
		{served{Loot: map[int]bool{256: true, 1: true}}, seen{Loot: map[uint8]bool{1: true}}, "field Loot: 256 does not fit"},
	} {
		knight.Set(step.state)
		w.step(3)

		want(t, "the knight", shown.Get(), step.shows)
		_ = w.wantFault("Knight", step.fault)
	}
}

func TestCallsMatchByNameAndOneThatDoesNotFitIsNotMade(t *testing.T) {
	b := newBuilds[oldKnight, oldKnight]()
	roars := replication.NewActorCall[Note](b.served, "Bellow", replication.Reliable)
	made, heard := replication.NewActorCall[newHeal](b.served, "Healed", replication.Unreliable), replication.NewActorCall[oldHeal](b.seen, "Healed", replication.Reliable)
	w, knight, _ := b.show(t, oldKnight{})
	var got []oldHeal
	heard.Handle(w.clients[0].Client, func(_ replication.Replica[oldKnight], h oldHeal) { got = append(got, h) })

	must(t, errors.Join(roars.ToAll(knight, Note{}), made.ToAll(knight, newHeal{Amount: 300}), made.ToAll(knight, newHeal{true, 3})))
	w.step(3)

	want(t, "the calls", got, []oldHeal{{3}})
	_ = w.wantFault("Healed: field Amount: 300 does not fit")
}

func TestArgumentsThatTheClientLacksAreTheValidValuesNearestZero(t *testing.T) {
	type order struct {
		Count int8 `rep:"min=-9,max=-2"`
		When  time.Time
		Aim   spatial.Vec3 `rep:"vector,step=1,min=1,max=9"`
		Marks []*uint8
		Rank  float32 `rep:"min=0.5"`
	}
	type oldOrder struct{ Marks []*uint16 }
	b := newBuilds[oldKnight, oldKnight]()
	served, sent := replication.NewCommand[order](b.server, "Order", replication.Reliable), replication.NewCommand[oldOrder](b.client, "Order", replication.Reliable)
	w, c := b.start(t)
	var got order
	served.Handle(w.server, func(_ *replication.Conn, o order) { got = o })

	must(t, sent.Send(c.join(here).Client, oldOrder{make([]*uint16, 500)})) // so light that it needs padding
	w.step(5)

	want(t, "the order", got, order{Count: -2, Aim: spatial.Vec3{X: 1, Y: 1, Z: 1}, Marks: make([]*uint8, 500), Rank: 0.5})
}

func TestObjectsOfUnknownClassesAreSkippedWithAllThatIsAttached(t *testing.T) {
	type rider struct {
		Mount replication.Ref[oldKnight]
		Model string `rep:"name"`
	}
	b := newBuilds[rider, rider]()
	dragons := replication.NewClass[oldKnight](b.server, "Dragon")
	saddles := replication.NewClass[rider](b.server, "Saddle", replication.Subobject())
	torches := replication.NewClass[torch](b.server, "Torch", replication.Subobject())
	seenTorches := replication.NewClass[torch](b.client, "Torch", replication.Subobject())
	w, c := b.start(t)
	dragon := dragons.Spawn(w.server, oldKnight{})
	knight := b.served.Spawn(w.server, rider{Mount: dragon.Ref()})
	saddle := saddles.Attach(knight, rider{Model: "leather"})
	hidden, held := torches.Attach(saddle, torch{}), torches.Attach(knight, torch{})
	torches.Attach(dragon, torch{})
	c.join(here).conn.Possess(dragon)
	w.step(3)

	hidden.Edit().Lit, held.Edit().Lit, knight.Edit().Model, dragon.Edit().Pos.X = true, true, "leather", 1
	w.step(3)

	shown := copyIn(c, b.seen, knight)
	want(t, "the knight", shown.Get(), knight.Get())
	want(t, "its subobjects", slices.Collect(shown.Subobjects()), []replication.AnyReplica{copyIn(c, seenTorches, held).AnyReplica})
	want(t, "the client holds the dragon, or a pawn", c.holds(dragon) || c.Pawn().Present(), false)
	saddle.Destroy()
	must(t, dragon.TearOff())
	w.step(5)
	c.Close()
	want(t, "the events", c.events, []string{"enter Knight", "enter Torch"})
	want(t, "malformed packets", c.Stats().Malformed, 0)
}

func TestPlacedActorOfAChangedClassTakesTheServersStateAndKeepsItsOwnFields(t *testing.T) {
	b := newBuilds[oldKnight, newKnight]()
	w, c := b.start(t)
	gate, tower := replication.Placement{Name: "gate"}, replication.Placement{Name: "tower"}
	guard := b.served.Place(w.server, gate, oldKnight{Pos: spatial.Vec3{X: 2}, Health: 10})
	b.served.Place(w.server, tower, oldKnight{}).Destroy()
	shown, err := b.seen.PlaceReplica(c.Client, gate, newKnight{Pos: spatial.Vec3{X: 2}, Stamina: 3, Health: 10})
	must(t, err)
	fallen, err := b.seen.PlaceReplica(c.Client, tower, newKnight{})
	must(t, err)

	c.join(here)
	guard.Edit().Health = 9
	w.settle()

	want(t, "the guard", shown.Get(), newKnight{Pos: spatial.Vec3{X: 2}, Stamina: 3, Health: 9})
	want(t, "the guard is the placed copy", copyIn(c, b.seen, guard), shown)
	want(t, "the destroyed one is present", fallen.Present(), false)
}

func TestClientReturnsToAServerOfItsOwnBuild(t *testing.T) {
	b := newBuilds[newKnight, oldKnight]()
	w, _, _ := b.show(t, newKnight{Health: 1})
	c := w.clients[0]

	w.schema = b.client
	w.start(replication.ServerConfig{})
	knight := b.seen.Spawn(w.server, oldKnight{Health: 2})
	c.join(here)
	w.step(3)

	wantInSync(c, knight)
}

func TestChangeThatCannotBeBridgedIsRefusedByName(t *testing.T) {
	type stats struct{ Luck uint8 }
	type knight struct {
		Stats stats
		Items []stats
		Last  uint8 `rep:"handled"`
	}
	type wideHandled struct {
		Last uint32 `rep:"handled"`
	}
	refusals := map[string]func(*replication.Schema){
		`class "Knight": field "Stats" is struct on the server and int`: func(s *replication.Schema) {
			replication.NewClass[struct{ Stats int }](s, "Knight")
		},
		`class "Knight": field "Items.Luck" is int from 0 to 255 on the server and string`: func(s *replication.Schema) {
			replication.NewClass[struct{ Items []struct{ Luck string } }](s, "Knight")
		},
		"would wrap in another place": func(s *replication.Schema) { replication.NewClass[wideHandled](s, "Knight") },
		`class "Knight" is an actor on the server and a subobject`: func(s *replication.Schema) {
			replication.NewClass[stats](s, "Knight", replication.Subobject())
		},
		`call "Heal" is a command on the server and a call`: func(s *replication.Schema) {
			replication.NewCall[oldHeal](s, "Heal", replication.Reliable)
		},
		"the client's build is 2, and build 5 plays with none older than 3": func(s *replication.Schema) { s.SetBuild(2, 0) },
		"the server's build is 5, and build 9 plays with none older than 6": func(s *replication.Schema) { s.SetBuild(9, 6) },
	}
	for _, words := range slices.Sorted(maps.Keys(refusals)) {
		ours, theirs := replication.NewSchema("game"), replication.NewSchema("game")
		ours.SetBuild(5, 3)
		replication.NewClass[knight](ours, "Knight")
		replication.NewCommand[oldHeal](ours, "Heal", replication.Reliable)
		theirs.SetBuild(4, 0)
		refusals[words](theirs)
		w := newWorldWith(t, ours, replication.ServerConfig{})
		c := w.newClientOf(theirs, replication.ClientConfig{})

		c.dial()
		w.step(5)

		wantReason(t, c.Err(), netcore.Incompatible, words)
		want(t, "the client joined", c.conn != nil, false)
	}
}

func TestAnotherGameIsRefused(t *testing.T) {
	w := newWorldWith(t, replication.NewSchema("chess"), replication.ServerConfig{})
	c := w.newClientOf(replication.NewSchema("golf"), replication.ClientConfig{})

	c.dial()
	w.step(5)

	wantReason(t, c.Err(), netcore.Incompatible, `named "chess" on the server and named "golf"`)
}

func TestEachSideKnowsTheOthersBuild(t *testing.T) {
	b := newBuilds[oldKnight, oldKnight]()
	b.server.SetBuild(7, 6)
	b.client.SetBuild(6, 6)
	_, c := b.start(t)

	c.join(here)

	want(t, "the builds", []uint32{c.ServerBuild(), c.conn.Build()}, []uint32{7, 6})
	b.client.SetBuild(1, 2)
	_, err := replication.NewClient(b.client, replication.ClientConfig{})
	wantError(t, err, "would refuse itself")
}

func TestServerCannotMakeAClientBuildFarMoreThanItSends(t *testing.T) {
	type served struct{ Items []struct{ On bool } }
	type large struct {
		On      bool
		History [4096]uint32
	}
	b := newBuilds[served, struct{ Items []large }]()
	w, c := b.start(t)
	b.served.Spawn(w.server, served{make([]struct{ On bool }, 1000)})

	c.viewer = &here
	c.dial()
	w.step(10)

	wantReason(t, c.Err(), netcore.Overflow, "field Items", "too much larger")
}

func TestServersDefaultsMayNotDwarfTheClients(t *testing.T) {
	type sign struct{ Text string }
	w, c := newBuilds[sign, sign](replication.Defaults(sign{strings.Repeat("a", 5000)})).start(t)

	c.dial()
	w.step(10)

	wantReason(t, c.Err(), netcore.Incompatible, `class "Knight"`, "5000 bytes and elements")
}
