package replication_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

func TestAnActorIsHiddenAndShownDirectly(t *testing.T) {
	for name, hide := range map[string]func(replication.Actor[Chest], *replication.Conn, bool) error{
		"from a connection": func(a replication.Actor[Chest], c *replication.Conn, on bool) error { return a.SetHidden(c, on) },
		"from a group": func(a replication.Actor[Chest], _ *replication.Conn, on bool) error {
			return a.SetHiddenFromGroup("red", on)
		},
		"but for its owner": func(a replication.Actor[Chest], _ *replication.Conn, on bool) error { return a.SetOwnerOnly(on) },
		"in a level": func(a replication.Actor[Chest], _ *replication.Conn, on bool) error {
			return a.SetLevel(map[bool]string{true: "vault"}[on])
		},
		"in a scope": func(a replication.Actor[Chest], c *replication.Conn, on bool) error {
			return errors.Join(a.SetScope(1), c.SetScope(map[bool]graph.Scope{true: 2, false: 1}[on]))
		},
		"out of range": func(a replication.Actor[Chest], c *replication.Conn, on bool) error {
			return a.ConfigureFor(c, graph.CullDistance(map[bool]float64{true: 5, false: 50}[on]))
		},
	} {
		w := newWorld(t, "")
		client, chest := w.join(here), chests.Spawn(w.server, Chest{Pos: near})
		must(t, errors.Join(w.server.AddGroup("red"), client.conn.SetMember("red", true)))

		for _, hidden := range []bool{true, false} {
			must(t, hide(chest, client.conn, hidden))
			w.step(10)
			want(t, "it is hidden "+name, !client.holds(chest), hidden)
		}
	}
}

func TestADistantActorIsMadeRelevantDirectly(t *testing.T) {
	for name, bring := range map[string]func(*client, replication.Actor[Chest]) error{
		"as a dependent":       func(c *client, a replication.Actor[Chest]) error { return a.SetDependent(c.conn.Pawn(), true) },
		"by a chain of owners": func(c *client, a replication.Actor[Chest]) error { return a.SetOwnerActor(c.conn.Pawn()) },
		"by a group": func(c *client, a replication.Actor[Chest]) error {
			return errors.Join(a.SetInGroup("red", true), c.conn.SetMember("red", true))
		},
		"by its settings": func(_ *client, a replication.Actor[Chest]) error { return a.Configure(graph.NoCull()) },
		"by its extents":  func(_ *client, a replication.Actor[Chest]) error { return a.SetExtents(at(4900, 1)) },
		"to a viewer that follows it": func(c *client, a replication.Actor[Chest]) error {
			return c.conn.SetViewers(replication.Viewer{Target: a})
		},
		"to a fixed viewer": func(c *client, _ replication.Actor[Chest]) error {
			return c.conn.SetViewers(replication.Viewer{Position: faraway})
		},
	} {
		w := newWorld(t, "groups: [red]\nnodes: {world: grid, teams: group, mine: per_connection}")
		client, chest := w.join(here), chests.Spawn(w.server, Chest{Pos: faraway})
		client.conn.Possess(players.Spawn(w.server, Player{}))
		w.step(10)
		want(t, "it is relevant before", client.holds(chest), false)

		must(t, bring(client, chest))
		w.step(10)

		want(t, "it is relevant "+name, client.holds(chest), true)
	}
}

func TestASleepingActorsChangesWaitForAFlushOrAForce(t *testing.T) {
	w := newWorld(t, "defaults: {auto_flush: false}")
	sleeper, awake := w.join(here), w.join(here)
	chest := chests.Spawn(w.server, Chest{})
	must(t, errors.Join(chest.SetDormancy(graph.PartlyDormant), chest.SetAsleep(sleeper.conn, true)))
	w.settle()

	for _, send := range []func() error{chest.Flush, chest.Force} {
		chest.Edit().Gold++
		w.step(10)
		wantInSync(awake, chest)
		want(t, "the sleeper's gold", replicaOf(sleeper, chest).Get().Gold, chest.Get().Gold-1)
		must(t, send())
		w.step(2)
		wantInSync(sleeper, chest)
	}
}

func TestADirectCallRefusesWhatIsStaleOrAnotherServers(t *testing.T) {
	w, other := newWorld(t, ""), newWorld(t, "")
	client, stranger := w.join(here), other.join(here)
	chest, gone, foreign := chests.Spawn(w.server, Chest{}), chests.Spawn(w.server, Chest{}), chests.Spawn(other.server, Chest{})
	gone.Destroy()

	want(t, "it is ErrStale", errors.Is(gone.Flush(), replication.ErrStale), true)
	want(t, "it is ErrStale", errors.Is(chest.SetDependent(gone, true), replication.ErrStale), true)
	wantError(t, lamps.Attach(chest, Lamp{}).SetHidden(client.conn, true), "subobject")
	wantError(t, chest.SetHidden(stranger.conn, true), "another server")
	wantError(t, chest.SetHidden(nil, true), "nil")
	wantError(t, client.conn.SetViewers(replication.Viewer{Target: foreign}), "another server")
	want(t, "it is unsupported", errors.Is(chests.Spawn(newBroadcastWorld(t).server, Chest{}).Flush(), errors.ErrUnsupported), true)
}

func TestJoiningATeamIsOneCallThatFollowsThePawn(t *testing.T) {
	w := newWorld(t, "groups: [red, blue]\nnodes: {teams: group}\nclasses: {Badge: {route: []}}")
	player, mate, enemy := w.join(here), w.join(here), w.join(here)
	must(t, errors.Join(player.conn.JoinTeam("red"), mate.conn.JoinTeam("red"), enemy.conn.JoinTeam("blue")))
	first, second := badges.Spawn(w.server, badgeOf(1)), badges.Spawn(w.server, badgeOf(1))
	wantSeenBy := func(pawn replication.Actor[Badge], seers ...*client) {
		t.Helper()
		w.step(10)
		for _, c := range []*client{mate, enemy} {
			r, held := pawn.Ref().Replica(c.Client)
			want(t, c.name+" holds it", held, slices.Contains(seers, c))
			want(t, c.name+" reads its to=group field", r.Get().Group == 1, held)
		}
	}

	player.conn.Possess(first)
	wantSeenBy(first, mate)
	player.conn.Possess(second)
	wantSeenBy(second, mate)
	wantSeenBy(first)
	wantError(t, player.conn.JoinTeam("green"), "green")
	wantSeenBy(second, mate)
	must(t, player.conn.JoinTeam("blue"))
	wantSeenBy(second, enemy)
	want(t, "it is still red", w.graph().IsMember(player.conn.InGraph(), "red"), false)

	must(t, errors.Join(w.server.RemoveGroup("blue"), w.server.AddGroup("blue"), enemy.conn.JoinTeam("blue")))
	player.conn.Possess(first)
	wantSeenBy(first)
	want(t, "its team", player.conn.Team(), "")
}

const onlyChestsInFog = "{Chest: {route: fog}, Player: {route: world}, Pet: {route: world}, Door: {route: world}}"

func newFogWorld(t *testing.T, classes string, predicate policy.Option) *world {
	rules, err := policy.Parse("test.yaml", []byte("nodes: {world: grid, fog: {type: filter, predicate: sight}}\nclasses: "+classes), predicate)
	must(t, err)
	return newWorldWith(t, game, replication.ServerConfig{Policy: rules})
}

func TestATypedPredicateReadsTheConnectionAndTheActorEvenInItsLastFrame(t *testing.T) {
	w := newFogWorld(t, onlyChestsInFog, chests.Predicate("sight", func(c *replication.Conn, chest replication.Actor[Chest]) bool {
		return chest.Get().Label == c.Peer().Identity
	}))
	chosen, other := w.join(here), w.join(here)

	chest := chests.Spawn(w.server, Chest{Label: chosen.name})
	must(t, rings.ToAll(chest, Note{}))
	chest.Destroy()
	w.settle()

	chosen.wantEvents("enter Chest", "call Ring", "leave Chest: destroyed")
	other.wantEvents()
}

func TestATypedPredicateHidesAndReportsAnotherClass(t *testing.T) {
	w := newFogWorld(t, onlyChestsInFog, chests.Predicate("sight", func(*replication.Conn, replication.Actor[Chest]) bool { return true }))
	client := w.join(here)

	must(t, w.graph().SetClass("Door", graph.Class{Route: []string{"fog"}}))
	doors.Spawn(w.server, Door{})
	w.step(1)

	_ = w.wantFault(`"sight" is for class "Chest"`, `"Door"`)
	client.wantEvents()
}
