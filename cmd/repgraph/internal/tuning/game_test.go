package tuning_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/tuning"
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/replayfile"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replay"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/replication/replicationtest"
	"github.com/repgraph/repgraph/spatial"
)

// One struct serves every class, since each type takes long to compile.
type thing struct {
	Pos    spatial.Vec3 `rep:"position"`
	Yaw    float32      `rep:"angle"`
	Model  string       `rep:"name"`
	Health uint32
	Heat   float64
	Ammo   uint8 `rep:"to=owner"`
	Slots  [4]uint8
	Bag    map[string]uint16 `rep:"to=group"`
}

type note struct{ Text string }

var (
	schema   = replication.NewSchema("siege")
	soldiers = replication.NewClass[thing](schema, "Soldier")
	crows    = replication.NewClass[thing](schema, "Crow")
	crates   = replication.NewClass[thing](schema, "Crate")
	rifles   = replication.NewClass[thing](schema, "Rifle", replication.Subobject())
	announce = replication.NewCall[note](schema, "Announce", replication.Reliable)
	shout    = replication.NewActorCall[note](soldiers, "Shout", replication.Unreliable)
	chatter  = replication.NewCommand[note](schema, "Chatter", replication.Unreliable)
)

const ownPolicy = `
defaults: {cull_distance: 60}
nodes:
  world: grid
  fogged: {type: filter, predicate: fog, every_frames: 1}
  teams: group
classes:
  Soldier: {route: fogged}
  Crow: {route: world}
  Crate: {route: world, dormancy: initial}
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A siege is a match in which a little of everything decides who gets what.
type siege struct {
	*replicationtest.Harness
	server  *replication.Server
	dice    *rand.Rand
	still   bool
	clients []*replication.Client
	enters  int // as the clients count them

	file     bytes.Buffer
	recorder *replay.Recorder
}

func (s *siege) parse(text string) *policy.Policy {
	fog := replication.Predicate("fog", func(c *replication.Conn, a replication.AnyActor) bool {
		return c.Pawn() == a || (uint64(a.ID())>>10+s.server.Frame()/45)%3 != 0
	})
	return must(policy.Parse("own.yaml", []byte(text), fog))
}

func newSiege(t *testing.T, setup func(*graph.Graph) error) *siege {
	s := &siege{dice: rand.New(rand.NewPCG(1, 2))}
	s.server = must(replication.NewServer(schema, replication.ServerConfig{Policy: s.parse(ownPolicy), Setup: setup, Workers: 2}))
	s.server.Report(errors.Join(s.server.Graph().AddGroup("team0"), s.server.Graph().AddGroup("team1")))
	s.Harness = replicationtest.New(t, s.server, s.tick)
	for range 30 {
		crows.Spawn(s.server, thing{Pos: s.somewhere(), Model: "crow"})
		crates.Spawn(s.server, thing{Pos: s.somewhere(), Model: "crate"})
	}
	chatter.Handle(s.server, func(*replication.Conn, note) {})
	s.server.OnJoin(func(c *replication.Conn) {
		soldier, g, team := soldiers.Spawn(s.server, thing{Pos: s.somewhere(), Bag: map[string]uint16{}}), s.server.Graph(), fmt.Sprint("team", len(s.clients)%2)
		rifles.Attach(soldier.AnyActor, thing{Model: "rifle"})
		c.Possess(soldier)
		s.server.Report(c.JoinTeam(team))
		for crate := range crates.All(s.server) {
			s.server.Report(g.SetHidden(crate.InGraph(), c.InGraph(), s.dice.IntN(3) == 0))
		}
	})
	s.server.OnLeave(func(c *replication.Conn, _ netcore.Reason) { c.Pawn().Destroy() })
	return s
}

func (s *siege) somewhere() spatial.Vec3 {
	return spatial.Vec3{X: 200 * s.dice.Float64(), Y: 200 * s.dice.Float64()}
}

func (s *siege) tick() {
	if s.still {
		return
	}
	frame := s.server.Frame()
	walk := func(t *thing, speed float64) {
		t.Yaw += float32(s.dice.Float64() - 0.4)
		t.Pos = t.Pos.Add(spatial.Vec3{X: math.Cos(float64(t.Yaw)), Y: math.Sin(float64(t.Yaw))}.Scale(speed))
	}
	for soldier := range soldiers.All(s.server) {
		t := soldier.Edit()
		walk(t, 2)
		t.Ammo, t.Slots[frame%4], t.Bag[fmt.Sprint("item", frame%3)] = t.Ammo+1, uint8(frame/8), uint16(frame/16)
		if s.dice.IntN(30) == 0 {
			s.server.Report(shout.ToAll(soldier, note{"over here"}))
		}
	}
	for crow := range crows.All(s.server) {
		t := crow.Edit()
		walk(t, 0.05)
		t.Health, t.Heat = uint32(s.dice.IntN(100)), float64(s.dice.IntN(50))/10
	}
	for rifle := range rifles.All(s.server) {
		rifle.Edit().Slots[0] = uint8(frame / 10)
	}
	if frame%20 == 0 {
		crates.Spawn(s.server, thing{Pos: s.somewhere(), Model: "loot"})
		s.server.Report(announce.ToAll(s.server, note{"a crate has dropped"}))
	}
}

func (s *siege) join(players int, link netcore.Conditions) {
	for range players {
		client := must(replication.NewClient(schema, replication.ClientConfig{}))
		for _, class := range []*replication.Class[thing]{soldiers, crows, crates} {
			class.OnEnter(client, func(replication.Replica[thing]) { s.enters++ })
		}
		s.clients = append(s.clients, client)
		talk := func() { _ = chatter.Send(client, note{"hi"}) }
		s.Join(client, talk, memory.DialConfig{Identity: fmt.Sprintf("<b>%d\x1b", len(s.clients)), Conditions: link})
	}
}

func (s *siege) capture() {
	s.recorder = must(replay.Record(s.server, &s.file, replay.Config{Capture: true}))
}

func (s *siege) finish() []byte {
	if err := s.recorder.Close(); err != nil {
		panic(err)
	}
	return s.file.Bytes()
}

// shortSiege returns the capture of a few players, from its start.
func shortSiege(t *testing.T, length time.Duration) []byte {
	s := newSiege(t, nil)
	s.capture()
	s.join(6, netcore.Conditions{})
	s.Run(length)
	return s.finish()
}

func try(t *testing.T, file []byte, config tuning.Config, policies ...string) (*tuning.Study, error) {
	for i, text := range policies {
		config.Policies = append(config.Policies, introspect.PolicyFile{Name: fmt.Sprint(i, ".yaml"), Text: []byte(text)})
	}
	reader, err := replayfile.NewReader(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	return tuning.Run(t.Context(), reader, config)
}

func study(t *testing.T, file []byte, policies ...string) *tuning.Study {
	t.Helper()
	s, err := try(t, file, tuning.Config{}, policies...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func class(r tuning.Result, name string) tuning.Class {
	for _, c := range r.Classes {
		if c.Name == name {
			return c
		}
	}
	return tuning.Class{}
}

func wantNear[T int | uint64 | float64](t *testing.T, what string, got, want T, share float64) {
	t.Helper()
	t.Logf("%s: %v against %v", what, got, want)
	if want == 0 || math.Abs(float64(got)-float64(want)) > share*float64(want) {
		t.Errorf("%s: got %v, want %v within %g%%", what, got, want, 100*share)
	}
}
