package policy_test

import (
	"strings"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/spatial"
)

func answering(answer *bool) []policy.Option {
	return []policy.Option{policy.WithPredicate("sight", func(*graph.Graph, graph.Conn, graph.Actor) bool { return *answer })}
}

func TestAReloadThatWidensAClassByLeavingItOutIsRefused(t *testing.T) {
	const (
		fog          = "nodes: {fog: {type: filter, predicate: sight}}\n"
		unconfigured = "nodes: {world: grid, all: always_relevant, mine: per_connection, teams: group, few: frequency_limiter, far: tree}\n"
	)
	for _, c := range []struct{ before, after, refused string }{
		{unconfigured + "classes: {Match: {route: mine}}", unconfigured, "Match"},
		{unconfigured + "classes: {Match: {route: []}}", unconfigured + "classes: {Match: }", "Match"},
		{unconfigured + "classes: {Player: {route: teams}}", unconfigured, "Player"},
		{unconfigured + "classes: {Player: {route: world, cull_distance: 60}}", unconfigured, "Player"},
		{unconfigured + "classes: {Player: {route: world, cull_distance: 60}}", unconfigured + "classes: {Player: }", "Player"},
		{unconfigured + "classes: {Player: {cull_distance: 60}}", unconfigured, "Player"},
		{unconfigured + "classes: {Base: {abstract: true, route: mine}, Match: {extends: Base}}", unconfigured + "classes: {Match: }", "Match"},
		{fog + "classes: {Player: {route: fog}}", "version: 1", "Player"},
		{fog, "version: 1", "Player"},

		{unconfigured + "classes: {Match: {route: mine}}", unconfigured + "classes: {Match: {route: all}}", ""},
		{unconfigured + "classes: {Match: {route: few}, Player: {route: far}}", unconfigured, ""},
		{unconfigured + "classes: {Player: {route: all, cull_distance: 5}}", unconfigured, ""},
		{unconfigured + "classes: {Player: {cull_distance: 60}}", unconfigured + "classes: {Player: {cull_distance: 90}}", ""},
		{unconfigured, unconfigured + "defaults: {cull_distance: 900}", ""},
		{fog + "classes: {Player: {route: fog}}", fog, ""},
		{unconfigured, fog, ""},
	} {
		w := newArena(t)
		w.options = answering(new(true))
		before := describe(w.apply(c.before).Graph)
		switch err := w.try(c.after); {
		case c.refused == "" && err == nil:
		case c.refused == "" || err == nil || !strings.Contains(err.Error(), `class "`+c.refused) || describe(w.Graph) != before:
			t.Errorf("from\n%s\nto\n%s\ngot %v, want a refusal of %q", c.before, c.after, err, c.refused)
		}
	}
}

func TestAClassWithNoRouteNeverBypassesAFilter(t *testing.T) {
	for _, fog := range []string{
		"{type: filter, predicate: sight}",
		"{type: filter, predicate: sight, inner: tree}",
		"{type: spatial_frequency, inner: {type: filter, predicate: sight}}",
	} {
		w := newArena(t)
		w.options = answering(new(false))
		w.apply("nodes: {bare: grid, paced: spatial_frequency, fog: "+fog+"}").spawn("Player", 1)
		w.wantHeld()
	}
}

func TestAnUnroutedActorWithNoPositionIsPublicOnlyUntilItIsOwned(t *testing.T) {
	w := newArena(t).apply("version: 1")
	stranger, npc := must(w.Connect(graph.ConnConfig{})), w.spawn("Player", 999)
	public, mine, chained, theirs, npcs := w.spawn("Match", 0), w.spawn("Match", 0), w.spawn("Match", 0), w.spawn("Match", 0), w.spawn("Match", 0)
	w.wantHeld(public, mine, chained, theirs, npcs)
	check(w.SetOwner(mine, w.conn))
	check(w.SetOwnerActor(chained, mine))
	check(w.SetOwner(theirs, stranger))
	check(w.SetOwnerActor(npcs, npc))
	w.wantHeld(public, mine, chained)

	check(w.Disconnect(stranger))
	w.apply("nodes: {all: always_relevant}").wantHeld(public, mine, chained)
	w.apply("nodes: {all: always_relevant}\nclasses: {Match: {route: all}}").wantHeld(public, mine, chained, theirs, npcs)
}

func TestAFilterIsAskedAgainUnlessTheFileSaysOtherwise(t *testing.T) {
	for key, stays := range map[string]bool{"": false, ", every_frames: 0": true, ", every_frames: never": true} {
		w, visible := newArena(t), true
		w.options = answering(&visible)
		a := w.apply("nodes: {fog: {type: filter, predicate: sight"+key+"}}").spawn("Player", 1)
		w.wantHeld(a)
		visible = false
		w.run(30)
		if (w.Channel(a, w.conn) != 0) != stays {
			t.Errorf("with %q, the actor is %v", key, w.Status(a, w.conn))
		}
	}
}

func TestAReloadGivesAKeptFilterItsNewPredicate(t *testing.T) {
	const text = "nodes: {fog: {type: filter, predicate: sight}}"
	w := newArena(t)
	w.options = answering(new(true))
	w.wantHeld(w.apply(text).spawn("Player", 1))
	w.options = answering(new(false))
	w.apply(text).wantHeld()
}

func TestARebuiltPerConnectionNodeKeepsWhatWasAdded(t *testing.T) {
	w := newArena(t).apply("nodes: {mine: per_connection}")
	mine, far, further := w.Node("mine").(*nodes.PerConnection), w.spawn("Player", 998), w.spawn("Player", 999)
	check(mine.AddFor(w.conn, far))
	w.wantHeld(far)
	for _, node := range []string{"{type: spatial_frequency, inner: per_connection}", "per_connection"} {
		if told := w.apply("nodes: {mine: " + node + "}").run(10); told != (tally{}) {
			t.Errorf("the connection was told %+v", told)
		}
	}
	check(mine.RemoveFor(w.conn, far))
	check(mine.AddFor(w.conn, further))
	w.wantHeld(further)
}

func TestARebuiltVolumeNodeKeepsTheGamesVolumesAndAssignments(t *testing.T) {
	rooms := func(more string) string {
		return "nodes: {rooms: {type: volume, volumes: {razed: {min: [-9, -9, -9], max: [9, 9, 9]}, " + more + "}}}\nclasses: {Player: {route: rooms}}"
	}
	w := newArena(t).apply(rooms("hall: {min: [50, 0, 0], max: [60, 1, 1]}"))
	old := w.Node("rooms").(*nodes.Volume)
	inTent, assigned, inRazed, inHall := w.spawn("Player", 1), w.spawn("Player", 999), w.spawn("Player", 8), w.spawn("Player", -30)
	check(old.SetVolume("tent", spatial.Around(spatial.Vec3{}, spatial.Vec3{X: 2})))
	check(old.SetVolume("hall", spatial.Box{Min: spatial.Vec3{X: -40}}))
	check(old.Assign(assigned, "tent"))
	check(old.RemoveVolume("razed"))
	w.wantHeld(inTent, assigned, inHall)

	if told := w.apply(rooms("hall: {min: [50, 0, 0], max: [60, 1, 1]}, shed: {min: [70, 0, 0], max: [80, 1, 1]}")).run(10); told != (tally{}) {
		t.Errorf("the connection was told %+v", told)
	}
	w.apply(rooms("hall: {min: [50, 0, 0], max: [61, 1, 1]}")).wantHeld(inTent, assigned)
	check(old.Assign(inRazed, "tent"))
	w.wantHeld(inTent, assigned, inRazed)
}

func TestARebuiltNodeKeepsTheActorsThatTheGameAddedAndNoOthers(t *testing.T) {
	const classes = "}\nclasses: {Player: {route: []}, Match: {route: []}}"
	w := newArena(t).apply("nodes: {extra: list}\nclasses: {Player: {route: extra}, Match: {route: []}}")
	added := w.spawn("Match", 1)
	w.spawn("Player", 1)
	w.Node("extra").Add(added)
	for _, node := range []string{"grid", "tree", "frequency_buckets", "dormancy", "spatial_frequency", "always_relevant"} {
		w.apply("nodes: {extra: " + node + classes).wantHeld(added)
	}
}

func TestARecheckOfARebuiltFilterReachesItsSuccessor(t *testing.T) {
	w, visible := newArena(t), true
	w.options = answering(&visible)
	old := w.apply("nodes: {fog: {type: filter, predicate: sight, every_frames: 0}}").Node("fog").(*nodes.Filter)
	w.apply("nodes: {fog: {type: filter, predicate: sight, every_frames: 0, inner: tree}}").wantHeld(w.spawn("Player", 1))
	visible = false
	old.Recheck()
	w.wantHeld()
}

type fussyConfig struct{ Invalid bool }

func (c fussyConfig) Validate() error {
	if c.Invalid {
		panic("a bug in Validate")
	}
	return nil
}

func TestAPanicInTheGamesNodeTypeIsAnErrorThatChangesNothing(t *testing.T) {
	w := newArena(t).apply("version: 1")
	w.options = []policy.Option{policy.WithNodeType("fussy", func(*graph.Graph, fussyConfig) (graph.Node, error) { panic("a bug in build") })}
	before := describe(w.Graph)
	wantProblems(t, w.try("tick_rate: 60\nnodes: {n: fussy}"), `2:9: node "n": panic in its build function: a bug in build`)
	if after := describe(w.Graph); after != before {
		t.Errorf("the graph went from\n%sto\n%s", before, after)
	}
	_, err := policy.Parse("p.yaml", []byte("nodes: {n: {type: fussy, invalid: true}}"), w.options...)
	wantProblems(t, err, `1:12: node "n": panic in its Validate method: a bug in Validate`)
}
