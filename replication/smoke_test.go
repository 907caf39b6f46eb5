package replication_test

import (
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

func TestWalkersConvergeOverALossyLink(t *testing.T) {
	type Walker struct {
		Pos  spatial.Vec3 `rep:"position,step=0.25"`
		Ammo uint8        `rep:"to=owner"`
		Mesh string       `rep:"name"`
	}
	schema := replication.NewSchema("walk")
	walkers := replication.NewClass[Walker](schema, "Walker")
	server, err := replication.NewServer(schema, replication.ServerConfig{})
	if err != nil {
		t.Fatal(err)
	}
	server.OnFault(func(err error) { t.Error(err) })
	server.OnJoin(func(c *replication.Conn) { c.Possess(walkers.Spawn(server, Walker{Ammo: 9})) })
	for i := range 500 {
		walkers.Spawn(server, Walker{Pos: spatial.Vec3{Y: float64(i)}, Ammo: 3, Mesh: "crate"})
	}
	network := memory.NewNetwork(1)
	link, _ := network.Dial(memory.DialConfig{Conditions: netcore.Conditions{Loss: 0.2, Reordering: 0.1, Latency: 50 * time.Millisecond}})
	client, _ := replication.NewClient(schema, replication.ClientConfig{})
	now := time.Unix(1, 0)
	for frame := range 400 {
		now = now.Add(time.Second / 30)
		server.Receive(now, network)
		for w := range walkers.All(server) {
			if frame < 200 && w.Owner() == nil {
				w.Edit().Pos.Y -= 0.5
			}
		}
		server.Send(now, network)
		client.Receive(now, link)
		client.Send(now, link)
	}
	if !client.Complete() || client.Stats().Malformed > 0 {
		t.Fatalf("complete: %v, error: %v, stats: %+v", client.Complete(), client.Err(), client.Stats())
	}
	for w := range walkers.All(server) {
		want := w.Get()
		if w.Owner() == nil {
			want.Ammo = 0
		}
		if r, held := w.Ref().Replica(client); held != (want.Pos.Length() <= 150) || held && r.Get() != want {
			t.Errorf("held: %v, got %+v, want %+v", held, r.Get(), want)
		}
	}
}
