package policy_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/spatial"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func parse(t *testing.T, text string, options ...policy.Option) *policy.Policy {
	t.Helper()
	p, err := policy.Parse("p.yaml", []byte(text), options...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// wantProblems checks that there is one problem for each of want, in order,
// which starts with "p.yaml:" and that text, where "…" stands for anything.
func wantProblems(t *testing.T, err error, want ...string) {
	t.Helper()
	got, ok := errors.AsType[policy.Problems](err)
	if !ok || len(got) != len(want) {
		t.Fatalf("got:\n%v\nwant %d problems: %q", err, len(want), want)
	}
	for i, problem := range got {
		rest := problem.String()
		for j, part := range strings.Split("p.yaml:"+want[i], "…") {
			before, after, found := strings.Cut(rest, part)
			rest = after
			if !found || j == 0 && before != "" {
				t.Errorf("got  %v\nwant p.yaml:%s", problem, want[i])
				break
			}
		}
	}
}

func settingsOf(g *graph.Graph, class string) graph.Settings {
	return must(g.Defaults().With(g.Config().TickRate, classOf(g, class).Settings...))
}

func classOf(g *graph.Graph, name string) graph.Class {
	for n, c := range g.Classes() {
		if n == name {
			return c
		}
	}
	panic("no class " + name)
}

// describe prints all that a policy has set in a graph.
func describe(g *graph.Graph) string {
	var s strings.Builder
	config := g.Config()
	weights := *config.Weights
	config.Weights = nil
	fmt.Fprintf(&s, "%+v %+v\n", config, weights)
	for name, n := range g.Nodes() {
		fmt.Fprintf(&s, "%s %T\n", name, n)
	}
	for name, c := range g.Classes() {
		fmt.Fprintf(&s, "%s %v %v %+v\n", name, c.Route, c.Dormancy, settingsOf(g, name))
	}
	return s.String()
}

// A world is a bound graph with one connection, which looks from the origin.
type world struct {
	*graph.Graph
	t       *testing.T
	binding *policy.Binding
	conn    graph.Conn
	options []policy.Option
}

func newWorld(t *testing.T, classes ...policy.Class) *world {
	g := must(graph.New(graph.Config{}))
	w := &world{Graph: g, t: t, binding: policy.Bind(g, classes...), conn: must(g.Connect(graph.ConnConfig{}))}
	check(g.SetViewers(w.conn, graph.Viewer{}))
	return w
}

func (w *world) try(text string) error {
	w.t.Helper()
	return w.binding.Apply(parse(w.t, text, w.options...))
}

func (w *world) apply(text string) *world {
	w.t.Helper()
	if err := w.try(text); err != nil {
		w.t.Fatal(err)
	}
	return w
}

func (w *world) spawn(class string, x float64) graph.Actor {
	return must(w.Spawn(class, spatial.Vec3{X: x}))
}

// A tally counts what the connection was told.
type tally struct{ enters, updates, leaves int }

// run steps the world, changing these actors in every frame.
func (w *world) run(frames int, changing ...graph.Actor) (told tally) {
	var mu sync.Mutex // plans come from several workers
	for range frames {
		for _, a := range changing {
			check(w.Changed(a))
		}
		w.Step(func(p *graph.Plan) {
			mu.Lock()
			defer mu.Unlock()
			told = tally{told.enters + len(p.Enters), told.updates + len(p.Updates), told.leaves + len(p.Leaves)}
		})
	}
	return told
}

// wantHeld lets the world settle, and checks what the connection then holds.
func (w *world) wantHeld(want ...graph.Actor) {
	w.t.Helper()
	w.run(30)
	var got []graph.Actor
	for a := range w.Actors() {
		if w.Channel(a, w.conn) != 0 {
			got = append(got, a)
		}
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("the connection holds %v, want %v", got, want)
	}
}

func (w *world) wantRoute(class string, want ...string) {
	w.t.Helper()
	if got := classOf(w.Graph, class).Route; !slices.Equal(got, want) {
		w.t.Errorf("%s is routed to %q, want %q", class, got, want)
	}
}
