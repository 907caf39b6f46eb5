//go:build cluster

package main

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/spatial"
)

func TestAHeroFellsTheTrollOverTheBorderAndThenLootsBothSides(t *testing.T) {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	games := newGames()
	addresses, wait := serve(ctx, games)
	b, err := newBot()
	check(err)
	link, err := udp.Dial(ctx, addresses[0], udp.DialConfig{Token: "archer"})
	check(err)

	hasWon := func() bool {
		return slices.ContainsFunc(b.story, func(s string) bool { return strings.Contains(s, "troll fall") })
	}
	bruises, loot := 0, 0
	check(b.client.Run(ctx, func() {
		bruises, loot = heroes.OwnedReplica(b.client).Get().Bruises, gold(b.client)
		switch {
		case loot == 40:
			stop()
		case hasWon():
			b.tick()
		default:
			check(walks.Send(b.client, walk{Goal: spatial.Vec3{X: 45}}))
		}
	}, link))
	wait()
	if loot != 40 || bruises == 0 || games[0].blowsAcross == 0 || games[1].blowsAcross == 0 {
		t.Errorf("it has %d gold and %d bruises, after %d and %d blows over the border: %q", loot, bruises, games[0].blowsAcross, games[1].blowsAcross, b.story)
	}
}
