package policy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/spatial"
	"pgregory.net/rapid"

	"github.com/repgraph/repgraph/internal/property"
)

// A stage is an arena with actors all around its connection, whose predicate
// "sight" allows nothing and whose predicate "all" allows everything.
type stage struct {
	*world
	walker graph.Actor // it steps out of range, to show the hysteresis
}

func newStage(t *testing.T, text string) *stage {
	s := &stage{world: newArena(t)}
	s.options = append(answering(new(false)), policy.WithPredicate("all", func(*graph.Graph, graph.Conn, graph.Actor) bool { return true }))
	s.apply(text)
	for _, distance := range []float64{10, 30, 100, 400} {
		for _, at := range []spatial.Vec3{{X: distance}, {Y: distance}, {Z: distance}} {
			must(s.Spawn("Player", at))
		}
	}
	s.spawn("Match", 0)
	s.walker = s.spawn("Player", 1)
	check(s.AddGroup("blue"))
	check(s.SetMember(s.conn, "blue", true))
	check(s.SetInGroup(s.spawn("Player", 9000), "blue", true))
	return s
}

func (s *stage) held() (held []graph.Actor) {
	for _, x := range []float64{1, 25} {
		check(s.Move(s.walker, spatial.Vec3{X: x}))
		s.run(8)
	}
	for a := range s.Actors() {
		if s.Channel(a, s.conn) != 0 {
			held = append(held, a)
		}
	}
	return held
}

// leakOfACut reloads the start of a file, for each length, and says what one reveals.
func leakOfACut(t *testing.T, full string, lengths []int) error {
	s := newStage(t, full)
	allowed := s.held()
	for _, length := range lengths {
		cut, err := policy.Parse("p.yaml", []byte(full[:length]), s.options...)
		if err != nil || s.binding.Apply(cut) != nil {
			continue
		}
		for _, a := range s.held() {
			if !slices.Contains(allowed, a) {
				return fmt.Errorf("the actor at %v is revealed when\n%s\nis cut to\n%s", s.Position(a), full, full[:length])
			}
		}
		s = newStage(t, full)
	}
	return nil
}

func TestAFileCutAtAnyByteRevealsNothing(t *testing.T) {
	const fog = "nodes:\n  world: grid\n  fog: {type: filter, predicate: sight}\n"
	const routed = "classes:\n  Player: {route: world}\n"
	for _, full := range []string{
		"nodes:\n  world: grid\n  mine: per_connection\nclasses:\n  Match:\n    route: mine\n  Player:\n    route: world\n    cull_distance: 20\n",
		routed + "nodes:\n  world:\n    type: filter\n    predicate: sight\n",
		fog + routed + "defaults:\n  cull_distance: 20\n",
		"classes:\n  Match: {route: []}\n" + fog,
		"classes:\n  Match: {route: []}\ndefaults:\n  cull_distance: 20\n",
		fog + "classes:\n  Base: {abstract: true, route: world}\n  Player:\n    extends: Base\n    route: fog\n",
		fog + "classes:\n  Base: {abstract: true, cull_distance: 20}\n  Player:\n    route: world\n    extends: Base\n",
		fog + "classes:\n  Player: {extends: Base, route: world}\n  Base:\n    abstract: true\n    cull_distance: 20\n",
		fog + "classes:\n  Match: &open {route: world, cull_distance: none}\n  Player:\n    <<: *open\n    cull_distance: 20\n    route: fog\n",
		"defaults: {cull_distance: 20, hysteresis: 10, cull_2d: true}\nclasses:\n  Player:\n    hysteresis: 0\n    cull_2d: false\n",
		"defaults: {cull_distance: 20, cull_2d: true}\nup: y\n",
		routed + "nodes:\n  world:\n    type: filter\n    predicate: all\n    inner:\n      type: filter\n      predicate: sight\n",
		routed + "nodes:\n  world:\n    type: spatial_frequency\n    inner: per_connection\n",
		routed + "nodes:\n  world:\n    type: frequency_buckets\n    cull: true\n",
		routed + "nodes:\n  open: &open {type: filter, predicate: all}\n  world:\n    <<: *open\n    predicate: sight\n",
		routed + "nodes:\n  open: &open {type: always_relevant}\n  world:\n    <<: *open\n    type: grid\n",
		"nodes:\n  teams:\n    type: group\n    groups:\n      - red\n",
	} {
		var lengths []int
		for length := range len(full) {
			lengths = append(lengths, length)
		}
		if err := leakOfACut(t, full, lengths); err != nil {
			t.Error(err)
		}
	}
}

func TestARandomFileCutAtAnyLineRevealsNothing(t *testing.T) {
	property.Check(t, func(rt *rapid.T) {
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(rt, "choice") }
		section := func(head string, parts ...string) string {
			body := strings.Join(rapid.Permutation(parts).Draw(rt, "order"), "")
			return head + "\n" + strings.TrimRight("  "+strings.ReplaceAll(body, "\n", "\n  "), " ")
		}
		ranges := func(more ...string) []string {
			return append(more, pick("", "cull_distance: 20\n", "cull_distance: 50\n", "cull_distance: none\n"),
				pick("", "hysteresis: 0\n", "hysteresis: 10\n"), pick("", "cull_2d: true\n", "cull_2d: false\n"))
		}
		node := func(name string) string {
			return section(name+":", pick("type: grid\n", "type: always_relevant\n", "type: per_connection\n", "type: group\ngroups: [red]\n",
				"type: frequency_buckets\ncull: true\n", "type: list\ncull: false\n", "type: filter\npredicate: sight\n",
				"type: filter\npredicate: all\ninner: group\n", "type: dormancy\ninner: {type: filter, predicate: sight}\n"))
		}
		route := func() string { return pick("", "route: a\n", "route: b\n", "route: []\n", "route:\n- a\n- b\n") }
		full := strings.Join(rapid.Permutation([]string{
			pick("", "up: y\n"),
			section("defaults:", ranges()...),
			section("nodes:", node("a"), node("b")),
			section("classes:",
				section("Base:", ranges("abstract: true\n", route())...),
				section("Player:", ranges(pick("", "extends: Base\n"), route())...),
				section("Match:", pick("", "route: []\n"))),
		}).Draw(rt, "sections"), "")

		lengths := []int{0}
		for line := range strings.Lines(full) {
			lengths = append(lengths, lengths[len(lengths)-1]+len(line))
		}
		if err := leakOfACut(t, full, lengths); err != nil {
			rt.Fatal(err)
		}
	})
}

func TestARefusedWideningSaysWhatToWriteAndThatIsAccepted(t *testing.T) {
	const classes = "nodes: {world: grid, fog: {type: filter, predicate: sight}}\nclasses: {Base: {abstract: true, route: world}, "
	for _, c := range []struct{ file, before, written string }{
		{classes + "Player: {extends: Base, %s}}", "route: fog", "route: world"},
		{classes + "Player: {extends: Base, %s}}", "cull_distance: 20", "cull_distance: 150"},
		{"defaults: {%s}", "cull_distance: 20", "cull_distance: 150"},
		{"defaults: {cull_distance: none}\nclasses: {Player: {%s}}", "cull_distance: 20", "cull_distance: none"},
		{"defaults: {hysteresis: 9, cull_2d: true}\nclasses: {Player: {%s}}", "hysteresis: 0, cull_2d: no", "hysteresis: 9, cull_2d: true"},
		{"{defaults: {cull_2d: true}, %s}", "up: y", "up: z"},
		{"nodes: {n: {type: frequency_limiter, %s}}", "cull: true", "cull: false"},
		{"nodes: {n: {type: group, %s}}", "groups: [red]", "groups: []"},
		{"nodes: {n: {type: spatial_frequency, %s}}", "inner: group", "inner: grid"},
	} {
		s := newStage(t, fmt.Sprintf(c.file, c.before))
		if err := s.try(fmt.Sprintf(c.file, "")); err == nil || !strings.Contains(err.Error(), `"`+c.written+`"`) {
			t.Errorf("without %q, got %v; want it to suggest %q", c.before, err, c.written)
		}
		s.apply(fmt.Sprintf(c.file, c.written))
		s.apply(fmt.Sprintf(c.file, "")) // it widens nothing any more
	}
}

func TestAWideningThatAClassInheritsIsAcceptedIfItIsWritten(t *testing.T) {
	const file = "nodes: {world: grid, mine: per_connection}\ndefaults: {cull_distance: %d}\nclasses: {%s, Player: {extends: %s}}"
	w := newArena(t).apply(fmt.Sprintf(file, 20, "A: {abstract: true, route: mine}", "A"))
	near, middle, far := w.spawn("Player", 10), w.spawn("Player", 40), w.spawn("Player", 80)
	w.apply(fmt.Sprintf(file, 20, "A: {abstract: true, route: world}", "A")).wantHeld(near)
	w.apply(fmt.Sprintf(file, 50, "A: {abstract: true, route: world}", "A")).wantHeld(near, middle)
	w.apply(fmt.Sprintf(file, 50, "B: {abstract: true, route: world, cull_distance: 90}", "B")).wantHeld(near, middle, far)
}
