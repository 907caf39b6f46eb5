package inspect

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/repgraph/repgraph/checks/browsertest"
	"github.com/repgraph/repgraph/internal/bus"
	"github.com/repgraph/repgraph/internal/cellmap"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/kv"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
)

// A sharedWorld has two game servers, whose cells meet where x is zero.
type sharedWorld struct {
	games   []*game
	shards  []introspect.Shard
	network *bus.Network
	store   *kv.Memory
	now     time.Time

	afterFrame func()
}

// join connects a player through a gateway.
func (w *sharedWorld) join(identity string) {
	gateway := replication.NewGateway(introspect.Key{}, feed.NewEndpoint(w.network.NewPort(), 9), replication.GatewayConfig{})
	network := memory.NewNetwork(1)
	serve := func() { must(0, gateway.Step(w.now, network)) }
	w.afterFrame = serve
	w.play(30)
	client, link := must(replication.NewClient(w.games[0].schema, replication.ClientConfig{})), must(network.Dial(memory.DialConfig{Identity: identity}))
	w.afterFrame = func() {
		serve()
		client.Receive(w.now, link)
		client.Send(w.now, link)
	}
	w.play(60)
}

func (w *sharedWorld) add(t *testing.T, g *game, name string) {
	shard := must(g.Tools(introspect.Key{}).ShareWorld(feed.NewEndpoint(w.network.NewPort(), feed.ID(len(w.games)+1)), introspect.ShardConfig{
		Store: w.store.NewClient(), Grid: cellmap.Grid{West: -200, South: -100, Side: 200, Columns: 2, Rows: 1}, Name: name, GhostRange: 100,
		Clock: func() time.Time { return w.now }, Background: func(f func()) { f() },
	}))
	t.Cleanup(shard.Stop)
	w.games, w.shards = append(w.games, g), append(w.shards, shard)
	w.play(90)
}

func (w *sharedWorld) play(frames int) {
	for range frames {
		w.now = w.now.Add(time.Second / 30)
		for i, g := range w.games {
			if must(w.shards[i].Prepare(w.now)) {
				g.Receive(w.now)
				g.tick()
				g.Send(w.now)
			}
		}
		w.afterFrame()
	}
}

func aSharedWorldShowsItsCellsGhostsAndHandovers(t *testing.T, browser *browsertest.Browser) {
	s := newSite(t, Config{Timeout: time.Minute})
	west, east := s.addGame("game"), newSite(t, Config{}).addGame("game")
	w := &sharedWorld{network: bus.NewNetwork(1), store: kv.NewMemory(1), now: time.Unix(1e9, 0), afterFrame: func() {}}
	w.add(t, west, "west")
	w.add(t, east, "<b>east")
	west.chests.Spawn(west.Server, chest{Pos: at(-50, 50)})
	ghost := east.chests.Spawn(east.Server, chest{Pos: at(50, 50)}).ID()
	west.players.Spawn(west.Server, pawn{Pos: at(-60, -50)})
	for _, g := range w.games { // each throws the nameless pawn to the other
		g.OnJoin(func(c *replication.Conn) { g.players.Pawn(c).Edit().Pos = at(-60, 0) })
		g.tick = func() {
			for p := range g.players.All(g.Server) {
				if g.Frame()%20 == 0 && p.Get().Name == "" {
					p.Edit().Pos.X *= -1
				}
			}
		}
	}
	w.join("eve")
	west.players.Pawn(west.conn("eve")).Edit().Pos.X = 60
	w.play(30)
	if len(slices.Collect(west.Graph().Conns())) != 1 {
		t.Fatal("nothing stands for the player that has moved on")
	}
	var playing sync.WaitGroup
	t.Cleanup(playing.Wait)
	playing.Go(func() {
		for t.Context().Err() == nil {
			w.play(1)
			time.Sleep(10 * time.Millisecond)
		}
	})

	p := s.open(browser, s.Link(""))
	p.WaitFor(`colorAt(-150, -20).blue > colorAt(-150, -20).red && colorAt(150, -20).red > colorAt(150, -20).blue`) // each server's tint
	p.WaitFor(`colorAt(-50, 50).alpha === 255 && colorAt(50, 50).alpha < 100 && map.picture.dots.some((dot) => dot.ghost && dot.x === 50)`)
	p.WaitFor(`colorAt(-60 + 8 * map.camera.scale, -50).green > 200 && colorAt(60 + 8 * map.camera.scale, -50).alpha > 100`) // the diamonds' corners
	p.WaitFor(`/ghosts? · [1-9]\d* arrivals? · [1-9]\d* departure/.test(document.getElementById("caption").innerText)`)
	p.click(50, 50)
	p.waitForText("actor", fmt.Sprint("Chest ", ghost))
	p.waitForText("actor", "<b>east has this actor")
	p.waitForText("connections", "There are none")
	p.Click(p.Centre("#legend summary"))
	for _, text := range []string{"1 cell; this server", "<b>east", "ghost", "departure"} {
		p.waitForText("legend", text)
	}
	p.Screenshot("shared")
	p.wantNoErrors(t)
}
