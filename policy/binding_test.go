package policy_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/spatial"
)

func newArena(t *testing.T) *world {
	return newWorld(t, policy.Class{Name: "Player", Spatial: true}, policy.Class{Name: "Match"})
}

func TestTheDefaultPolicyRoutesByPosition(t *testing.T) {
	w := newArena(t)
	check(w.binding.Apply(policy.Default()))
	near, _, mine, match := w.spawn("Player", 150), w.spawn("Player", 151), w.spawn("Player", 999), w.spawn("Match", 999)
	check(w.SetOwner(mine, w.conn))

	w.wantHeld(near, mine, match)
	w.wantRoute("Player", "world")
	w.wantRoute("Match", "everyone")
}

func TestAClassWithNoRouteGoesToTheFirstNodeThatSuitsIt(t *testing.T) {
	for text, want := range map[string][2]string{
		"version: 1": {"world", "everyone"},
		"nodes: {a: tree, b: grid, c: grid, d: always_relevant}\nclasses: {Match: {priority: 1}}": {"b", "d"},
		"nodes: {paced: spatial_frequency}":             {"paced", "everyone"},
		"nodes: {paced: spatial_frequency, bare: grid}": {"bare", "everyone"},
		"nodes: {world: tree, everyone: list}":          {"world_", "everyone_"},
	} {
		w := newArena(t).apply(text)
		w.wantRoute("Player", want[0])
		w.wantRoute("Match", want[1])
	}
}

func TestAnEmptyRouteIsNoNode(t *testing.T) {
	w := newArena(t).apply("classes: {Match: {route: []}}")
	w.spawn("Match", 0)
	w.wantHeld()
}

func TestAFileThatDoesNotSuitTheGameIsRefused(t *testing.T) {
	wantProblems(t, newArena(t).try(`nodes: {world: spatial_frequency, radar: provided}
classes:
  Playr:
  Match: {route: world}
  match:
  Player: {abstract: true}
`),
		`1:35: node "radar": the game has not provided it`,
		`3:3: class "Playr": the game has no such class; did you mean "Player"?`,
		`4:18: class "Match": it has no position, but node "world" goes by distance`,
		`5:3: class "match": line 4 is about the same class`,
		`6:22: class "Player": the game has this class; remove "abstract"`)
}

func TestNoPolicyIsAnError(t *testing.T) {
	if b := newArena(t).binding; b.Apply(nil) == nil || b.Apply(new(policy.Policy)) == nil || b.Policy() != nil {
		t.Error("a missing policy was accepted")
	}
}

func TestAReloadKeepsOnlyTheNodesThatAreTheSame(t *testing.T) {
	w := newArena(t).apply("nodes: {world: grid, mine: per_connection, old: tree}")
	world, mine, far := w.Node("world"), w.Node("mine").(*nodes.PerConnection), w.spawn("Player", 999)
	check(mine.AddFor(w.conn, far))

	w.apply("nodes: {mine: {Type: PerConnection}, world: {type: grid, cell_size: 80}}")

	w.wantHeld(far)
	if w.Node("mine") != mine || w.Node("world") == world || w.Node("old") != nil {
		t.Errorf("the nodes are\n%s", describe(w.Graph))
	}
}

func TestAReloadLeavesTheGamesNodesAlone(t *testing.T) {
	w := newArena(t)
	radar := nodes.NewAlwaysRelevant(w.Graph)
	check(w.SetNode("radar", radar))
	w.apply("nodes: {radar: provided}\nclasses: {Player: {route: radar}}")
	w.wantHeld(w.spawn("Player", 999))

	wantProblems(t, w.try("nodes: {radar: grid}"), `1:9: node "radar": the game has added a node of this name`)
	w.apply("classes: {Player: {route: []}}").wantHeld()
	if w.Node("radar") != radar {
		t.Error("the game's node is gone")
	}
}

type closeCounter struct {
	graph.Node
	closed *int
}

func (c closeCounter) Close() { *c.closed++ }

func TestAFailedReloadChangesNothing(t *testing.T) {
	w, closed := newArena(t).apply("nodes: {world: grid}"), 0
	w.options = []policy.Option{policy.WithNodeType("fussy", func(g *graph.Graph, c struct{ Fail bool }) (graph.Node, error) {
		if c.Fail {
			return nil, errors.New("the map is not loaded")
		}
		return closeCounter{nodes.NewAlwaysRelevant(g), &closed}, nil
	})}
	player := must(w.Spawn("Player", spatial.Vec3{Y: 100}))
	w.wantHeld(player)
	before, inForce := describe(w.Graph), w.binding.Policy()

	err := w.try(`up: y
defaults: {cull_distance: 1}
nodes: {teams: {type: group, groups: red}, world: fussy, bad: {type: fussy, fail: true}}`)

	wantProblems(t, err, `3:58: node "bad": the map is not loaded`)
	if after := describe(w.Graph); after != before || w.binding.Policy() != inForce {
		t.Errorf("the graph went from\n%sto\n%s", before, after)
	}
	if _, err := w.Members("red"); err == nil || closed != 1 {
		t.Errorf("the group gave %v, and %d nodes were closed; want no group, and 1", err, closed)
	}
	if told := w.run(10); told != (tally{}) {
		t.Errorf("the connection was told %+v", told)
	}
}

func TestAReloadDuringAFrameIsRefused(t *testing.T) {
	w := newArena(t).apply("version: 1")
	var err error
	w.Step(func(*graph.Plan) { err = w.binding.Apply(policy.Default()) })
	if !errors.Is(err, graph.ErrBusy) {
		t.Errorf("got %v", err)
	}
}

func TestActorsDoNotPassThroughAReplacedNode(t *testing.T) {
	w := newWorld(t).apply("nodes: {a: grid, b: tear_off}\nclasses: {A: {route: a}}")
	actor := w.spawn("A", 10)
	w.wantHeld(actor)
	w.apply("nodes: {a: tear_off, b: grid}\nclasses: {A: {route: b}}").wantHeld(actor)
}

func TestAClassThatAFileDropsReturnsToTheDefaults(t *testing.T) {
	w := newWorld(t).apply("nodes: {all: always_relevant}\nclasses: {A: {route: all}}")
	near, far := w.spawn("A", 10), w.spawn("A", 999)
	w.wantHeld(near, far)
	w.apply("version: 1").wantHeld(near)
}

func TestDefaultBandsFollowAReloadedCullDistance(t *testing.T) {
	w := newWorld(t).apply(routedTo("spatial_frequency"))
	actor := w.spawn("A", 140)
	w.apply("defaults: {cull_distance: 900}\n"+routedTo("spatial_frequency")).run(8, actor)
	if told := w.run(8, actor); told.updates != 8 {
		t.Errorf("%d updates in 8 frames in the nearest band", told.updates)
	}
}

func TestRandomReloadsTellOnlyOfWhatChanged(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	node := func() string {
		return pick("grid", "{type: grid, cell_size: 30}", "{type: grid, mode: static}", "tree", "list", "dormancy",
			"spatial_frequency", "{type: dormancy, inner: grid}", "{type: frequency_buckets, cull: true}", "{type: filter, predicate: left}")
	}
	w := newWorld(t).apply("classes: {A: }")
	w.options = []policy.Option{leftOf(1e6)}
	for i := range 300 {
		must(w.Spawn("A", spatial.Vec3{Y: float64(i + 1)}))
	}
	held := 0
	for range 150 {
		reach := 1 + rng.IntN(300)
		text := fmt.Sprintf("up: %s\nnodes: {a: %s, b: %s}\nclasses: {A: {route: %s, cull_distance: %d, close_frames: 0}}",
			pick("z", "z", "y"), node(), node(), pick("a", "b", "[a, b]"), reach)

		told := w.apply("connection: {bandwidth: unlimited}\n" + text).run(3)

		if told.enters != max(0, reach-held) || told.leaves != max(0, held-reach) {
			t.Fatalf("from a reach of %d, told %+v under\n%s", held, told, text)
		}
		held = reach
	}
}
