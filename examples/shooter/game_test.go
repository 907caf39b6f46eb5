package main

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/replication/replicationtest"
	"github.com/repgraph/repgraph/spatial"
)

type arena struct {
	*replicationtest.Harness
	t    *testing.T
	game *game
	bots map[*replication.Client]*bot
}

func newArena(t *testing.T) *arena {
	g, err := newGame()
	if err != nil {
		t.Fatal(err)
	}
	return &arena{replicationtest.New(t, g.server, g.tick), t, g, map[*replication.Client]*bot{}}
}

// join adds a player who stands still. They go to red and blue in turn.
func (a *arena) join(name string, choice weapon) *replication.Client {
	b, err := newBot(choice)
	if err != nil {
		a.t.Fatal(err)
	}
	a.bots[b.client] = b
	controls.Sample(b.client, nil)
	a.Join(b.client, nil, memory.DialConfig{Identity: name, Conditions: netcore.Conditions{Latency: time.Second / 10}})
	return b.client
}

func (a *arena) walk(client *replication.Client, x, y float64) {
	controls.Sample(client, func() control {
		return control{Move: spatial.Vec3{X: x, Y: y}.Sub(a.bots[client].me.Get().Pos).Limit(1)}
	})
	a.Run(10 * time.Second)
}

func (a *arena) shootOnce(client *replication.Client, at spatial.Vec3) {
	controls.Sample(client, func() control {
		controls.Sample(client, func() control { return control{} })
		return control{Aim: &at}
	})
}

func (a *arena) wantSeen(client *replication.Client, want ...string) map[string]soldier {
	a.t.Helper()
	seen := map[string]soldier{}
	for s := range soldiers.Replicas(client) {
		seen[s.Get().Name] = s.Get()
	}
	if got := slices.Sorted(maps.Keys(seen)); !slices.Equal(got, want) {
		a.t.Fatalf("the client sees %v, want %v", got, want)
	}
	return seen
}

func TestAnEnemyIsSentOnlyWhileATeamMateSeesIt(t *testing.T) {
	a := newArena(t)
	red, _, scout := a.join("red", rifle), a.join("blue", rifle), a.join("scout", rifle)
	a.wantSeen(red, "red", "scout")

	a.walk(scout, 0, 30)
	a.wantSeen(red, "blue", "red", "scout")

	a.walk(scout, -90, 30)
	a.wantSeen(red, "red", "scout")
}

func TestAWeaponIsForTheTeamAndAmmoForTheOwner(t *testing.T) {
	a := newArena(t)
	red, blue, mate := a.join("red", rifle), a.join("blue", pistol), a.join("mate", pistol)
	a.walk(blue, 0, 30)

	for client, want := range map[*replication.Client]soldier{red: {Weapon: rifle, Ammo: 30}, mate: {Weapon: rifle}, blue: {}} {
		seen := a.wantSeen(client, "blue", "mate", "red")["red"]
		if seen.Weapon != want.Weapon || seen.Ammo != want.Ammo {
			t.Errorf("%s sees weapon %d and ammo %d", soldiers.OwnedReplica(client).Get().Name, seen.Weapon, seen.Ammo)
		}
	}
}

func TestAShotHitsOnlyInSight(t *testing.T) {
	a := newArena(t)
	red, blue := a.join("red", rifle), a.join("blue", rifle)
	target := soldiers.OwnedReplica(blue)
	for _, y := range []float64{0, 30} {
		a.walk(red, -15, y)
		a.shootOnce(red, target.Get().Pos)
		a.Run(time.Second)
		if hit := target.Get().Health < 100; hit != (y > wallEnd) {
			t.Errorf("after a shot from y = %v, the target's health is %d", y, target.Get().Health)
		}
	}
}

func TestAShotHitsARunnerWhereItIsDrawn(t *testing.T) {
	a := newArena(t)
	red, blue := a.join("red", rifle), a.join("blue", rifle)
	a.walk(red, 10, 20)
	controls.Sample(blue, func() control { return control{Move: spatial.Vec3{Y: 1}} })
	a.Run(time.Second)
	controls.Sample(red, a.bots[red].control)
	a.Run(time.Second)
	if got := a.game.match.Get().Kills["red"]; got == 0 {
		t.Errorf("red has no kill, and %d bullets left", soldiers.PawnReplica(red).Get().Ammo)
	}
}

func TestBotsScoreOverABadNetwork(t *testing.T) {
	a := newArena(t)
	for range 4 {
		b, err := newBot(rifle)
		check(err)
		a.Join(b.client, nil, memory.DialConfig{Conditions: netcore.Conditions{Loss: 0.2, Latency: time.Second / 10}})
	}
	a.Until("both teams have scored", func() bool {
		score := a.game.match.Get().Kills
		return score["red"] > 0 && score["blue"] > 0
	})
}
