package inspect

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/repgraph/repgraph/checks/browsertest"
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bus"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

// behindGateway has a game served by a gateway, which a site shows. It returns what plays some frames of both.
func (g *game) behindGateway(s site) (play func(frames int)) {
	network := bus.NewNetwork(1)
	check(s.t, g.Tools(introspect.Key{}).ServeGateways(feed.NewEndpoint(network.NewPort(), 1)))
	gateway := replication.NewGateway(introspect.Key{}, feed.NewEndpoint(network.NewPort(), 9), replication.GatewayConfig{
		OnServer: func(mirror *replication.Server) { check(s.t, s.AddServer("mirror", mirror)) },
	})
	return func(frames int) {
		for range frames {
			g.now = g.now.Add(time.Second / 30)
			g.Receive(g.now)
			g.Send(g.now)
			must(0, gateway.Step(g.now, g.network))
			for client, link := range g.clients {
				client.Receive(g.now, link)
				client.Send(g.now, link)
			}
		}
	}
}

func aGameServerAndItsGatewayEachSayWhyAnActorIsMissing(t *testing.T, browser *browsertest.Browser) {
	s := newSite(t, Config{Timeout: time.Minute})
	g := s.addGame("game")
	check(t, g.SetPolicy(must(policy.Parse("rules", []byte("classes: {Chest: {cull_distance: 60}, Satchel: {route: []}}")))))
	play := g.behindGateway(s)
	near, far := g.chests.Spawn(g.Server, chest{Pos: at(30, 0)}), g.chests.Spawn(g.Server, chest{Pos: at(9000, 0)})
	kept := g.chests.Spawn(g.Server, chest{Pos: at(0, 30)})
	check(t, g.Graph().Set(kept.InGraph(), graph.Keep(true)))
	play(30)
	g.dial(memory.DialConfig{Identity: "eve"})
	play(30)
	contents := satchel{Best: far.Ref(), Since: time.Unix(0, 0).UTC()}
	contents.Coins.Set("gold", 3)
	bag := g.satchels.Spawn(g.Server, contents)
	check(t, bag.SetOwner(g.conn("eve")))
	kept.Edit().Pos = at(0, 9000)
	play(150)
	var playing sync.WaitGroup
	t.Cleanup(playing.Wait)
	playing.Go(func() {
		for t.Context().Err() == nil {
			play(1)
			time.Sleep(10 * time.Millisecond)
		}
	})

	p := s.open(browser, s.Link(""))
	ask := func(id replication.ID, texts ...string) {
		browsertest.Eval[bool](p.Tab, fmt.Sprintf(`import("./web/main.js").then(({session}) => (session.pickActor("%d"), true))`, id))
		for _, text := range texts {
			p.waitForText("actor", text)
		}
	}
	p.Click(p.Centre("#connections button"))
	p.waitForText("connection", "whose inspector shows what it holds")
	ask(near.ID(), "Relevant to eve", "30 away, within its cull distance of 60", "Only the gateways know")
	ask(far.ID(), "Not relevant to eve", "9000 away, beyond its cull distance of 60")
	p.wantNoErrors(t)

	p.Focus("#worlds")
	p.Type("m")
	p.WaitFor(`location.hash.includes("world=mirror") && location.hash.includes("run=")`)
	ask(near.ID(), "Relevant to eve")
	ask(bag.ID(), `(1) ["gold": 3]`, "encoded as 01", fmt.Sprint(far.ID(), " (not on this gateway)"))
	ask(kept.ID(), "This gateway no longer mirrors it", "The client keeps a stale copy")
	ask(far.ID(), "is not on this gateway", "The game server's inspector")
	p.Focus("#search")
	p.Type(fmt.Sprint(far.ID()))
	p.waitForText("found", "The game server's inspector")
}
