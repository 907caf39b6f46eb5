package replay_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replay"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

const tick = time.Second / 30

type knight struct {
	Pos       spatial.Vec3 `rep:"position"`
	Turn      [4]float32   `rep:"quat"`
	Health    int16
	Born      uint64 `rep:"once"`
	Model     string `rep:"name"`
	Gold      uint32 `rep:"to=owner"`
	Highlight bool   `rep:"to=replay"`
	Chat      string `rep:"skip=replay"`
	Aim       uint8  `rep:"to=replay|owner"`
	Bag       map[string]item
	Scars     []uint16 `rep:"max=9"`
	Log       journal
	Rival     replication.ID
}

type item struct {
	Count  uint8
	Weight float32
}

type shield struct{ Dents uint8 }

type shout struct {
	Text string
	Loud bool
}

// A journal has a codec of its own, with deltas.
type journal struct{ Text string }

func (j journal) AppendReplica(b []byte) []byte { return append(b, j.Text...) }
func (j *journal) ReadReplica(b []byte) error   { j.Text = string(b); return nil }
func (j journal) AppendReplicaDelta(b []byte, old journal) []byte {
	return append(b, strings.TrimPrefix(j.Text, old.Text)...)
}
func (j *journal) ReadReplicaDelta(b []byte) error { j.Text += string(b); return nil }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

// A game is a server, stepped by hand.
type game struct {
	schema   *replication.Schema
	knights  *replication.Class[knight]
	shields  *replication.Class[shield]
	announce *replication.Call[shout]
	taunt    *replication.ActorCall[knight, shout]
	beg      *replication.Command[shout]

	server  *replication.Server
	network *memory.Network
	clients []func()
	now     time.Time
	file    bytes.Buffer
}

func newGame() *game {
	g := &game{schema: replication.NewSchema("joust"), network: memory.NewNetwork(1), now: time.Unix(1, 0)}
	g.knights = replication.NewClass[knight](g.schema, "Knight")
	g.shields = replication.NewClass[shield](g.schema, "Shield", replication.Subobject())
	g.announce = replication.NewCall[shout](g.schema, "Announce", replication.Unreliable)
	g.taunt = replication.NewActorCall[shout](g.knights, "Taunt", replication.Reliable)
	g.beg = replication.NewCommand[shout](g.schema, "Beg", replication.Reliable)
	g.server = must(replication.NewServer(g.schema, replication.ServerConfig{}))
	return g
}

func (g *game) step(frames int) {
	for range frames {
		g.server.Send(g.now, g.network)
		for _, step := range g.clients {
			step()
		}
		g.now = g.now.Add(tick)
		g.server.Receive(g.now, g.network)
	}
}

func (g *game) join() (conn *replication.Conn, client *replication.Client) {
	link, client := must(g.network.Dial(memory.DialConfig{})), must(replication.NewClient(g.schema, replication.ClientConfig{}))
	g.clients = append(g.clients, func() {
		client.Receive(g.now, link)
		client.Send(g.now, link)
	})
	g.server.OnJoin(func(c *replication.Conn) { conn = c })
	g.step(2)
	return conn, client
}

func (g *game) record(config replay.Config) *replay.Recorder {
	return must(replay.Record(g.server, &g.file, config))
}

// joust records 40 frames in which a little of everything happens.
func joust(t testing.TB) *game {
	g := newGame()
	recorder := g.record(replay.Config{CheckpointFrames: 8})
	red := g.knights.Spawn(g.server, knight{Health: 10, Model: "red", Turn: [4]float32{0.5, 0.5, 0.5, 0.5}, Bag: map[string]item{}})
	var blue replication.Actor[knight]
	var guard replication.Actor[shield]
	for frame := 1; frame <= 40; frame++ {
		k := red.Edit()
		k.Pos.X, k.Health, k.Born, k.Log.Text = float64(frame)/4, k.Health-1, uint64(frame), k.Log.Text+"."
		switch frame {
		case 5:
			blue = g.knights.Spawn(g.server, knight{Pos: spatial.Vec3{Y: 900}, Model: "blue", Rival: red.ID()})
			guard = g.shields.Attach(blue.AnyActor, shield{})
			k.Bag["apple"], k.Bag["sword"], k.Scars = item{3, 0.5}, item{1, 4}, []uint16{1, 2}
		case 12:
			guard.Edit().Dents = 2
			k.Bag["pear"], k.Scars = item{2, 0.25}, append(k.Scars, 3)
			delete(k.Bag, "apple")
			recorder.SetActorData(red.AnyActor, []byte("camera"))
		case 20:
			check(t, g.announce.ToAll(g.server, shout{Text: "halt", Loud: true}))
			check(t, red.Teleport())
		case 30:
			check(t, g.taunt.ToAll(blue, shout{Text: "I yield"}))
			blue.Destroy()
		}
		if frame%2 == 0 {
			recorder.SetFrameData([]byte{byte(frame)})
		}
		g.step(1)
	}
	check(t, recorder.Close())
	return g
}

// A viewer is a client that plays a replay.
type viewer struct {
	*replay.Player
	client *replication.Client
	now    time.Time
	events []string // all but changes
}

func watch(schema *replication.Schema, file []byte) *viewer {
	return &viewer{
		Player: must(replay.NewPlayer(bytes.NewReader(file))), now: time.Unix(1, 0),
		client: must(replication.NewClient(schema, replication.ClientConfig{InterpolationDelay: 2 * tick})),
	}
}

func (v *viewer) wait(d time.Duration) {
	v.now = v.now.Add(d)
	v.client.Receive(v.now, v.Player)
	for e := range v.client.Events() {
		switch e.Kind {
		case replication.EventCall:
			v.events = append(v.events, fmt.Sprintf("%s %v", e.Call, e.Args))
		case replication.EventLeave:
			v.events = append(v.events, fmt.Sprintf("%s %v", e.Replica.Class(), e.Reason))
		case replication.EventEnter:
			v.events = append(v.events, e.Replica.Class()+" enters")
		}
	}
	v.client.Send(v.now, v.Player)
}

func (v *viewer) playToEnd() *viewer {
	for !v.Ended() && v.client.Err() == nil {
		v.wait(tick)
	}
	return v
}

func (v *viewer) seek(frame uint64) *viewer {
	v.Seek(frame)
	v.wait(0)
	return v
}

// world returns all that the viewer shows.
func (v *viewer) world() string {
	all := map[replication.ID]any{0: []any{v.client.Frame(), v.client.Time().Round(time.Millisecond), v.FrameData()}}
	for r := range v.client.Replicas() {
		all[r.ID()] = []any{r.State(), v.ActorData(r.ID())}
	}
	return strings.NewReplacer("{}", "null", "[]", "null").Replace(string(must(json.Marshal(all)))) // nil and empty are one value
}

// named returns the knight with a model.
func named(knights *replication.Class[knight], client *replication.Client, model string) replication.Replica[knight] {
	for r := range knights.Replicas(client) {
		if r.Get().Model == model {
			return r
		}
	}
	return replication.Replica[knight]{}
}
