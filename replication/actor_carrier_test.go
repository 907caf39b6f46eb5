package replication_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

type Tank struct {
	Pos spatial.Vec3 `rep:"position"`
	Yaw float64      `rep:"angle,degrees"`
}

// A Turret has no position, and so sits at the middle of its carrier.
type Turret struct {
	Pitch float32 `rep:"angle"`
	Yaw   float32 `rep:"angle,facing"`
	Ammo  uint8   `rep:"to=owner"`
}

type Gunner struct {
	Pos     spatial.Vec3 `rep:"position"`
	Yaw     float64      `rep:"angle,degrees"`
	Name    string
	Cloaked bool
}

type Plane struct {
	Pos  spatial.Vec3                 `rep:"position"`
	Turn struct{ W, X, Y, Z float64 } `rep:"quat,bits=20"`
}

type Raft struct {
	Pos     [2]float32 `rep:"position"`
	Heading float32    `rep:"angle,degrees"`
}

type Statue struct {
	Pos spatial.Vec3 `rep:"position,once"`
}

type Gimbal struct {
	Roll, Pitch float32 `rep:"angle"`
}

var (
	army    = replication.NewSchema("army")
	tanks   = replication.NewClass[Tank](army, "Tank")
	turrets = replication.NewClass[Turret](army, "Turret")
	gunners = replication.NewClass[Gunner](army, "Gunner")
	planes  = replication.NewClass[Plane](army, "Plane")
	rafts   = replication.NewClass[Raft](army, "Raft")
	statues = replication.NewClass[Statue](army, "Statue")
	gimbals = replication.NewClass[Gimbal](army, "Gimbal")
	fire    = replication.NewActorCommand[Note](turrets, "Fire", replication.Reliable)
)

func newArmy(t *testing.T, rules string, options ...policy.Option) *world {
	t.Helper()
	config := replication.ServerConfig{Workers: 1}
	if rules != "" {
		var err error
		config.Policy, err = policy.Parse("test.yaml", []byte(rules), options...)
		must(t, err)
	}
	return newWorldWith(t, army, config)
}

func wantNear(t *testing.T, what string, got, want spatial.Vec3) {
	t.Helper()
	if !(got.Distance(want) < 0.02) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// wantAt checks where both sides, and the graph, put an actor.
func wantAt[T any](t *testing.T, c *client, actor replication.Actor[T], at spatial.Vec3) {
	t.Helper()
	wantNear(t, "on the server", actor.WorldPosition(), at)
	wantNear(t, "in the graph", c.world.graph().Position(actor.InGraph()), at)
	wantNear(t, "on the client", replicaOf(c, actor).WorldPosition(), at)
}

func TestARiderStaysWhereItIsAsItGetsOnAndOff(t *testing.T) {
	w := newArmy(t, "")
	c := w.join(here)
	tank := tanks.Spawn(w.server, Tank{Pos: at(10, 0), Yaw: 90})
	gunner := gunners.Spawn(w.server, Gunner{Pos: at(10, 2), Yaw: 135})
	w.settle()

	must(t, gunner.SetCarrier(tank))
	w.step(1)
	wantNear(t, "its relative position", replicaOf(c, gunner).Get().Pos, at(2, 0))
	want(t, "its relative yaw", replicaOf(c, gunner).Get().Yaw, 45)
	want(t, "its carrier", replicaOf(c, gunner).Carrier().ID(), tank.ID())
	want(t, "the riders", slices.Collect(tank.Riders()), []replication.AnyActor{gunner.AnyActor})
	wantAt(t, c, gunner, at(10, 2))

	tank.Set(Tank{Pos: at(20, 0), Yaw: 180})
	w.step(1)
	wantAt(t, c, gunner, at(18, 0))
	want(t, "its yaw in the world", math.Round(replicaOf(c, gunner).InWorld().Yaw), 225)
	want(t, "the server's", math.Round(gunner.InWorld().Yaw), 225)

	must(t, gunner.SetCarrier(nil))
	w.step(1)
	want(t, "it rides", replicaOf(c, gunner).Rides(), false)
	want(t, "its yaw", replicaOf(c, gunner).Get().Yaw, 225)
	wantAt(t, c, gunner, at(18, 0))
	c.wantEvents("enter Tank", "enter Gunner")
}

func TestEachCarrierOfAChainTurnsWhatRidesOnIt(t *testing.T) {
	w := newArmy(t, "")
	c := w.join(here)
	plane := planes.Spawn(w.server, Plane{Pos: at(5, 0)})
	plane.Edit().Turn.W, plane.Edit().Turn.X = math.Sqrt2/2, math.Sqrt2/2 // a quarter roll, which takes y to z
	turret := turrets.SpawnOn(plane, Turret{Pitch: 1, Yaw: math.Pi / 2})
	gunner := gunners.SpawnOn(turret, Gunner{Pos: at(3, 0)})
	w.settle()

	c.wantEvents("enter Plane", "enter Turret", "enter Gunner")
	wantAt(t, c, turret, at(5, 0))
	wantAt(t, c, gunner, spatial.Vec3{X: 5, Z: 3})
}

func TestAnglesTurnAboutTheAxisOfHeight(t *testing.T) {
	w := newArmy(t, "version: 1\nup: y\n")
	c := w.join(here)
	onTank := gunners.SpawnOn(tanks.Spawn(w.server, Tank{Yaw: 90}), Gunner{Pos: at(1, 2)})
	onRaft := rafts.SpawnOn(rafts.Spawn(w.server, Raft{Pos: [2]float32{0, 5}, Heading: 90}), Raft{Pos: [2]float32{1, 0}})
	w.settle()

	wantAt(t, c, onTank, spatial.Vec3{Y: 2, Z: -1})
	wantAt(t, c, onRaft, spatial.Vec3{Z: 6})
	want(t, "its heading", replicaOf(c, onRaft).InWorld().Heading, 90)
}

func TestRidersThatSitStillCostNoBytes(t *testing.T) {
	drive := func(riders int) (bytes int) {
		w := newArmy(t, "")
		c := w.join(here)
		tank := tanks.Spawn(w.server, Tank{})
		for i := range riders {
			gunners.SpawnOn(tank, Gunner{Pos: at(float64(i), 1)})
		}
		w.settle()
		updates := w.server.Stats().Updates
		c.down.all = nil
		for range second {
			tank.Edit().Pos.X++
			tank.Edit().Yaw++
			w.step(1)
		}
		want(t, "the updates", w.server.Stats().Updates-updates, second)
		return c.down.bytes()
	}
	wantBetween(t, "the bytes with 20 riders", drive(20), 0, drive(0)+second) // channel numbers are wider
}

func TestARiderComesAndGoesWithItsCarrier(t *testing.T) {
	w := newArmy(t, "version: 1\nclasses:\n  Tank: {cull_distance: 100}\n  Gunner: {cull_distance: 1}\n  Statue: {cull_distance: 1000}\n")
	c := w.join(here)
	tank := tanks.Spawn(w.server, Tank{Pos: at(500, 0)})
	gunner, statue := gunners.SpawnOn(tank, Gunner{}), statues.SpawnOn(tank, Statue{})
	w.settle()
	c.wantEvents()

	tank.Edit().Pos = at(50, 0)
	w.step(1)
	want(t, "the client has both", c.holds(gunner) && c.holds(statue), true)

	tank.Edit().Pos = at(500, 0)
	w.settle()
	want(t, "the client has either", c.holds(gunner) || c.holds(statue), false)
}

func uncloaked() policy.Option {
	return gunners.Predicate("uncloaked", func(_ *replication.Conn, g replication.Actor[Gunner]) bool { return !g.Get().Cloaked })
}

const gunnersInFog = `
version: 1
nodes:
  world: {type: grid}
  sight: {type: filter, predicate: uncloaked, every_frames: 1}
  teams: {type: group, groups: [red]}
classes:
  Gunner: {route: sight}
  Tank: {route: world}
  Plane: {route: world}
  Raft: {route: world}
  Statue: {route: world}
`

func TestARiderIsHiddenWithItsCarrierWhateverElseWouldBringIt(t *testing.T) {
	type carrier = replication.Actor[Gunner]
	for name, hide := range map[string]func(carrier, *replication.Conn) error{
		"a veto":   func(a carrier, c *replication.Conn) error { return a.SetHidden(c, true) },
		"a level":  func(a carrier, _ *replication.Conn) error { return a.SetLevel("crypt") },
		"a scope":  func(a carrier, _ *replication.Conn) error { return a.SetScope(7) },
		"a filter": func(a carrier, _ *replication.Conn) error { a.Edit().Cloaked = true; return nil }, //nolint:unparam // the other rows can fail
	} {
		t.Run(name, func(t *testing.T) {
			w := newArmy(t, gunnersInFog, uncloaked())
			c := w.join(here)
			must(t, c.conn.JoinTeam("red"))
			bearer := gunners.Spawn(w.server, Gunner{})
			rider := gunners.SpawnOn(turrets.SpawnOn(bearer, Turret{}), Gunner{})
			must(t, rider.SetOwner(c.conn))
			must(t, rider.SetInGroup("red", true))
			w.settle()
			want(t, "the client has it", c.holds(rider), true)

			must(t, hide(bearer, c.conn))
			rider.Edit().Name = "a secret"
			w.settle()
			want(t, "the client has it", c.holds(rider), false)
			want(t, "the packets with its name", c.down.count("a secret"), 0)

			must(t, rider.SetCarrier(nil))
			w.step(1)
			want(t, "its name", replicaOf(c, rider).Get().Name, "a secret")
		})
	}
}

func TestACarrierDoesNotBringARiderPastTheRidersFilter(t *testing.T) {
	w := newArmy(t, gunnersInFog, uncloaked())
	tank := tanks.Spawn(w.server, Tank{})
	spy := gunners.SpawnOn(tank, Gunner{Name: "a secret", Cloaked: true})
	c := w.join(here)
	w.settle()
	c.wantEvents("enter Tank")
	want(t, "the packets with its name", c.down.count("a secret"), 0)
	why, err := spy.Explain(c.conn)
	must(t, err)
	wantError(t, errors.New(why.String()), "It rides on actor", "does not bring it", "filters it out")

	spy.Edit().Cloaked = false
	w.step(1)
	c.wantEvents("enter Gunner")
}

func TestAPassengerSeesFromItsVehicleAndCanOwnTheTurret(t *testing.T) {
	w := newArmy(t, "version: 1\nclasses:\n  Tank: {cull_distance: 1}\n")
	c := w.join(here)
	must(t, c.conn.SetViewers())
	tank := tanks.Spawn(w.server, Tank{})
	turret, gunner := turrets.SpawnOn(tank, Turret{Ammo: 9}), gunners.SpawnOn(tank, Gunner{Pos: at(5, 0)})
	statue := statues.Spawn(w.server, Statue{Pos: faraway})
	c.conn.Possess(gunner)
	must(t, turret.SetOwnerActor(gunner))
	fire.Handle(w.server, func(_ *replication.Conn, turret replication.Actor[Turret], _ Note) { turret.Edit().Ammo-- })
	w.settle()
	must(t, fire.Send(replicaOf(c, turret), Note{}))

	tank.Edit().Pos = faraway
	w.settle()
	want(t, "the turret's ammunition", replicaOf(c, turret).Get().Ammo, 8)
	want(t, "it owns the tank", replicaOf(c, tank).Owned(), false)
	want(t, "it has what is near the tank", c.holds(statue), true)

	must(t, gunner.SetCarrier(nil))
	w.settle()
	want(t, "it has the tank, which is out of range", c.holds(tank), false)
}

func TestACarrierThatEndsLeavesItsRidersWhereTheyWere(t *testing.T) {
	for name, end := range map[string]func(*world, replication.AnyActor) error{
		"destroyed":              func(_ *world, a replication.AnyActor) error { a.Destroy(); return nil }, //nolint:unparam // the other rows can fail
		"destroyed in the graph": func(w *world, a replication.AnyActor) error { return w.graph().Destroy(a.InGraph()) },
		"torn off":               func(_ *world, a replication.AnyActor) error { return a.TearOff() },
	} {
		t.Run(name, func(t *testing.T) {
			w := newArmy(t, "")
			c := w.join(here)
			tank := tanks.Spawn(w.server, Tank{Pos: at(10, 0), Yaw: 90})
			gunner := gunners.SpawnOn(tank, Gunner{Pos: at(2, 0)})
			statue := statues.SpawnOn(tank, Statue{Pos: at(3, 0)})
			w.settle()
			c.setLink(badLink)

			must(t, end(w, tank.AnyActor))
			for range 2 * second {
				w.step(1)
				wantAt(t, c, gunner, at(10, 2))
				wantAt(t, c, statue, at(10, 3)) // though its position is sent once
			}
			want(t, "it rides", replicaOf(c, gunner).Rides() || gunner.Carrier().Alive(), false)
		})
	}
}

func TestARiderWhoseCarrierHasYetToArriveStaysWhereItWas(t *testing.T) {
	w := newArmy(t, "")
	c := w.join(here)
	gunner := gunners.Spawn(w.server, Gunner{Pos: at(10, 2)})
	w.settle()
	c.down.mode = drop
	tank := tanks.Spawn(w.server, Tank{Pos: at(10, 0), Yaw: 90})
	w.step(1)
	c.heal()

	must(t, gunner.SetCarrier(tank))
	w.step(1)
	want(t, "it rides on what the client lacks", replicaOf(c, gunner).Rides() && !c.holds(tank), true)
	wantAt(t, c, gunner, at(10, 2))
	w.settle()
	wantAt(t, c, gunner, at(10, 2))
}

func TestWhatCannotRideIsRefusedWithTheCause(t *testing.T) {
	w := newArmy(t, "")
	tank, gone, torn := tanks.Spawn(w.server, Tank{}), tanks.Spawn(w.server, Tank{}), tanks.Spawn(w.server, Tank{})
	gone.Destroy()
	must(t, torn.TearOff())
	top := tank
	for range graph.MaxCarriers {
		top = tanks.SpawnOn(top, Tank{})
	}

	wantError(t, tank.SetCarrier(tank), "SetCarrier", "cycle")
	wantError(t, tank.SetCarrier(top), "cycle")
	wantError(t, tank.SetDependent(top, true), "cycle")
	wantError(t, tank.SetCarrier(tanks.Spawn(w.server, Tank{})), "at most 32 carriers")
	wantError(t, tank.SetCarrier(gone), "the carrier", "gone")
	wantError(t, tank.SetCarrier(torn), "torn off")
	wantError(t, top.SetCarrier(gimbals.Spawn(w.server, Gimbal{})), "Gimbal", "Roll, Pitch", "facing")
	want(t, "one too many lives", tanks.SpawnOn(top, Tank{}).Alive(), false)
	_ = w.wantFault("SpawnOn", "at most 32 carriers")

	c := w.join(here)
	tank.Edit().Pos = near
	w.settle()
	wantAt(t, c, top, near)
}
