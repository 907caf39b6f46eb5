package arena

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/policies"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// playAndStop has three bots play over a bad link, and gives them time to catch up.
func playAndStop(rules string) (*Game, []*Bot) {
	game := must(NewGame(must(policy.Parse("test.yaml", []byte(rules))), 1, zerolog.Nop()))
	network := memory.NewNetwork(1)
	var bots []*Bot
	for i := range 3 {
		name := fmt.Sprint("bot-", i)
		link := must(network.Dial(memory.DialConfig{Identity: name, Conditions: netcore.Conditions{Loss: 0.2, Latency: 50 * time.Millisecond}}))
		bots = append(bots, must(newBot(game.schema, name, link, uint64(i), replication.ClientConfig{})))
	}
	const playFrames = 20
	now := time.Unix(1, 0)
	for frame := range playFrames + 60 + game.NewCheck().LongestWait {
		if now = now.Add(time.Second / 30); frame == playFrames {
			game.Stop()
		}
		game.server.Receive(now, network)
		game.Tick()
		game.server.Send(now, network)
		for _, b := range bots {
			b.Step(now)
		}
	}
	return game, bots
}

func TestBotsConvergeWhateverThePolicy(t *testing.T) {
	for name, rules := range map[string]string{
		"default":      DefaultPolicy,
		"starter":      string(must(policies.Text("starter"))),
		"empty":        "version: 1",
		"kept":         "defaults: {on_leave: keep, cull_distance: 80}",
		"never closed": "defaults: {close_frames: never}",
		"no flush":     "classes: {Creature: {dormancy: dormant, auto_flush: false}}",
		"flat":         "{up: y, defaults: {cull_2d: true, cull_distance: 30}}",
		"few channels": "connection: {max_channels: 20}",
		"other nodes":  "{nodes: {far: spatial_frequency, big: tree}, classes: {Creature: {route: far}, Chest: {route: big}}}",
	} {
		t.Run(name, func(t *testing.T) {
			game, bots := playAndStop(rules)
			for _, b := range bots {
				if err := game.NewCheck().Compare(b); err != nil {
					t.Errorf("%s: %v", b.name, err)
				}
			}
		})
	}
}

func TestTheCheckFindsEachKindOfDifference(t *testing.T) {
	nearby := func(g *Game, b *Bot) replication.Actor[creature] {
		for r := range g.schema.creatures.Replicas(b.client) {
			actor, _ := r.Ref().Actor(g.server)
			return actor
		}
		panic("the bot holds no creature")
	}
	for want, spoil := range map[string]func(*Game, *Bot){
		"lacks Chest":    func(g *Game, b *Bot) { g.schema.chests.Spawn(g.server, chest{Pos: b.pawn.Get().Pos}) },
		"was destroyed":  func(g *Game, b *Bot) { nearby(g, b).Destroy() },
		"not relevant":   func(g *Game, b *Bot) { nearby(g, b).Edit().Pos.X += 500 },
		"has Creature":   func(g *Game, b *Bot) { nearby(g, b).Edit().Yaw += 0.05 },
		"has Player":     func(_ *Game, b *Bot) { b.pawn.Edit().Pos.X += positionStep },
		"has Match":      func(g *Game, _ *Bot) { slices.Collect(g.schema.matches.All(g.server))[0].Edit().Seconds++ },
		"has Inventory":  func(g *Game, b *Bot) { purse, _ := g.schema.inventories.Find(g.server, b.name); purse.Edit().Gold++ },
		"was disconnect": func(_ *Game, b *Bot) { b.client.Close() },
	} {
		game, bots := playAndStop(DefaultPolicy)
		spoil(game, bots[0])
		if err := game.NewCheck().Compare(bots[0]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
