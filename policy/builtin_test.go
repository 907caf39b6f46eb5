package policy_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/spatial"
)

func routedTo(node string) string { return "nodes: {n: " + node + "}\nclasses: {A: {route: n}}" }

func leftOf(x float64) policy.Option {
	return policy.WithPredicate("left", func(g *graph.Graph, _ graph.Conn, a graph.Actor) bool { return g.Position(a).X < x })
}

func TestEachNodeTypeIsBuiltAsWritten(t *testing.T) {
	// Actors lie at 10, 100 and 1000, and change in each of 12 frames.
	for node, want := range map[string]struct {
		goType        string
		held, updates int
	}{
		"{type: grid, mode: static, cell_size: 50}": {"Grid", 2, 24},
		"tree":                                  {"Tree", 2, 24},
		"list":                                  {"List", 2, 24},
		"{type: list, cull: false, still: yes}": {"List", 3, 36},
		"always_relevant":                       {"AlwaysRelevant", 3, 36},
		"per_connection":                        {"PerConnection", 0, 0},
		"{type: group, groups: red}":            {"Group", 0, 0},
		"frequency_buckets":                     {"FrequencyBuckets", 3, 12},
		"frequency_limiter":                     {"FrequencyLimiter", 3, 24},
		"dormancy":                              {"Dormancy", 2, 24},
		"spatial_frequency":                     {"SpatialFrequency", 2, 12 + 6},

		"{type: frequency_buckets, buckets: 6, cull: true}":                      {"FrequencyBuckets", 2, 4},
		"{type: frequency_limiter, per_frame: 1, cull: true}":                    {"FrequencyLimiter", 2, 8},
		"{type: dormancy, inner: always_relevant}":                               {"Dormancy", 3, 36},
		"{type: filter, predicate: left, every_frames: 2, inner: list}":          {"Filter", 1, 12},
		"{type: volume, volumes: {hall: {min: [-1, -1, -1], max: [20, 1, 1]}}}":  {"Volume", 1, 12},
		"{type: spatial_frequency, bands: [{distance: 5000, period_frames: 4}]}": {"SpatialFrequency", 2, 6},
		"{type: spatial_frequency, inner: {type: filter, predicate: left}}":      {"SpatialFrequency", 1, 12},
	} {
		t.Run(node, func(t *testing.T) {
			w := newWorld(t)
			w.options = []policy.Option{leftOf(50)}
			w.apply(routedTo(node))
			actors := []graph.Actor{w.spawn("A", 10), w.spawn("A", 100), w.spawn("A", 1000)}

			w.wantHeld(actors[:want.held]...)
			w.run(12, actors...)
			if told := w.run(12, actors...); told.updates != want.updates {
				t.Errorf("%d updates, want %d", told.updates, want.updates)
			}
			if got := fmt.Sprintf("%T", w.Node("n")); got != "*nodes."+want.goType {
				t.Errorf("the node is a %s", got)
			}
		})
	}
}

func TestATearOffNodeSendsAnActorOnce(t *testing.T) {
	w := newWorld(t).apply(routedTo("tear_off"))
	w.spawn("A", 10)
	if told := w.run(5); told != (tally{leaves: 1}) {
		t.Errorf("got %+v", told)
	}
}

func TestAFifthNestedFilterIsAnError(t *testing.T) {
	text := routedTo(strings.Repeat("{type: filter, predicate: left, inner: ", 5) + "grid" + strings.Repeat("}", 5))
	_, err := policy.Parse("p.yaml", []byte(text), leftOf(0))
	wantProblems(t, err, "1:…over 4 filters")
}

type lanesConfig struct {
	LaneWidth float32 `policy:",required,above=0,unit=m"`
	Count     uint8   `policy:"lanes"`
	Origin    spatial.Vec3
	Names     []string
	Tolls     map[string]int
}

func (c lanesConfig) Validate() error {
	if len(c.Names) > int(c.Count) {
		return errors.New("there are more names than lanes")
	}
	return nil
}

func lanes(built func(lanesConfig)) policy.Option {
	return policy.WithNodeType("lanes", func(g *graph.Graph, c lanesConfig) (graph.Node, error) {
		built(c)
		return nodes.NewAlwaysRelevant(g), nil
	})
}

func TestACustomNodeGetsItsOwnCopyOfItsConfiguration(t *testing.T) {
	want, builds := lanesConfig{3.5, 2, spatial.Vec3{X: 1, Y: 2, Z: 3}, []string{"up", "down"}, map[string]int{"Bus": 4}}, 0
	p := parse(t, routedTo("{type: lanes, lane_width: 3.5m, lanes: 2, origin: [1, 2, 3], names: [up, down], tolls: {Bus: 4}}"),
		lanes(func(got lanesConfig) {
			builds++
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v", got)
			}
			got.Names[0] = "scribbled"
		}))
	must(p.Build())
	must(p.Build())
	if builds != 2 {
		t.Errorf("%d builds for two graphs", builds)
	}
}

func TestACustomNodeIsCheckedStrictly(t *testing.T) {
	_, err := policy.Parse("p.yaml", []byte(`nodes:
  a:
    type: lanes
    lane_widht: 3
    lanes: 256
  b: {type: lanes, lane_width: 3, names: [up]}
`), lanes(nil))
	wantProblems(t, err,
		`3:5: node "a": lane_width is missing`,
		`4:5: node "a": unknown key "lane_widht"; did you mean "lane_width"?`,
		`5:12: node "a": lanes is "256"; use a whole number from 0 up to 255`,
		`6:6: node "b": there are more names than lanes`)
}

func typeOf[C any](name string) policy.Option {
	return policy.WithNodeType(name, func(*graph.Graph, C) (graph.Node, error) { return nil, nil })
}

func TestABadOptionIsAnError(t *testing.T) {
	type loop struct{ Next *loop }
	type mistagged struct {
		N int `policy:",mni=1"`
	}
	for want, option := range map[string]policy.Option{
		"empty or taken":        typeOf[struct{}]("Grid"),
		"use a struct":          typeOf[int]("x"),
		"cannot hold a func()":  typeOf[struct{ F func() }]("x"),
		`"type" is reserved`:    typeOf[struct{ Type string }]("x"),
		"contains itself":       typeOf[loop]("x"),
		"unknown tag option":    typeOf[mistagged]("x"),
		"no build function":     policy.WithNodeType[struct{}]("x", nil),
		"once, with a function": policy.WithPredicate("x", nil),
	} {
		if _, err := policy.Parse("p.yaml", []byte("version: 1"), option); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
