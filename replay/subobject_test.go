package replay_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/replay"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

func TestAReplayHasTheCallsOnTheSubobjectsThatItShows(t *testing.T) {
	g := newGame()
	clangs := replication.NewActorCall[shout](g.shields, "Clang", replication.Reliable)
	g.server = must(replication.NewServer(g.schema, replication.ServerConfig{}))
	recorder, red := g.record(replay.Config{}), g.knights.Spawn(g.server, knight{})
	g.step(2)

	shown, hidden := g.shields.Attach(red, shield{}), g.shields.Attach(red, shield{})
	check(t, errors.Join(hidden.SetCondition("", "to=owner"), clangs.ToAll(hidden, shout{Text: "hidden"}), clangs.ToAll(shown, shout{Text: "shown"})))
	shown.Destroy()
	g.step(2)
	check(t, recorder.Close())

	v := watch(g.schema, g.file.Bytes()).playToEnd()
	want(t, strings.Join(v.events, ", "), "Knight enters, Shield enters, Clang &{shown false}, Shield destroyed")
}

func TestAKillCamHasACallOnASubobjectThatTheKillerHasOnlyJustSeen(t *testing.T) {
	g := newGame()
	clangs := replication.NewActorCall[shout](g.shields, "Clang", replication.Reliable)
	g.server = must(replication.NewServer(g.schema, replication.ServerConfig{}))
	killer, victim := g.duel()
	guard := g.shields.Attach(g.knights.Spawn(g.server, knight{Pos: spatial.Vec3{X: 200}}), shield{})
	inner := g.shields.Attach(guard, shield{})
	g.step(5)
	killer.knight.Edit().Pos.X = 60
	check(t, clangs.ToAll(inner, shout{Text: "clang"}))
	g.step(2)

	v := watch(g.schema, must(must(killer.buffer.ClipFor(victim.buffer)).Bytes())).playToEnd()
	want(t, v.events[len(v.events)-1], "Clang &{clang false}")
}
