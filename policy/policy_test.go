package policy_test

import (
	"errors"
	"io/fs"
	"math"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/spatial"
)

const everySetting = `
version: 1
tick_rate: 60
up: y
connection: {bandwidth: unlimited, burst_frames: 9, max_channels: 500, joins_per_frame: 7, packet_size: 600, reliable_queue: 2MiB}
weights: {distance: 0, wait: 0.5, forced: 6, dormant: 7}
groups: [red, blue]
defaults: {cull_distance: 90, dormancy: never}
classes:
  Plain:
  Odd:
    frequency: 4
    cull_distance: none
    cull_2d: true
    hysteresis: 3
    close_frames: never
    on_leave: keep
    priority: -2
    dormancy: partial
    auto_flush: false
`

func TestEverySettingReachesTheGraph(t *testing.T) {
	p := parse(t, everySetting)
	g := must(p.Build())

	for _, c := range [][2]any{
		{g.Config(), graph.Config{
			TickRate: 60, Up: spatial.UpY, Bandwidth: graph.Unlimited, BurstFrames: 9, MaxChannels: 500, JoinsPerFrame: 7,
			Weights: &graph.Weights{Wait: 0.5, Forced: 6, Dormant: 7}, Defaults: []graph.Setting{graph.CullDistance(90)},
		}},
		{p.Connection(), policy.Connection{PacketSize: 600, ReliableQueue: 2 << 20}},
		{settingsOf(g, "Plain"), graph.Settings{PeriodFrames: 1, CullDistance: 90, CloseFrames: 4, AutoFlush: true}},
		{settingsOf(g, "Odd"), graph.Settings{
			PeriodFrames: 15, CullDistance: math.Inf(1), Hysteresis: 3, CloseFrames: graph.NeverClose, Priority: -2, Cull2D: true, Keep: true,
		}},
		{classOf(g, "Plain").Dormancy, graph.NeverDormant},
		{classOf(g, "Odd").Dormancy, graph.PartlyDormant},
	} {
		if !reflect.DeepEqual(c[0], c[1]) {
			t.Errorf("got  %+v\nwant %+v", c[0], c[1])
		}
	}
	if _, err := g.Members("blue"); err != nil {
		t.Error(err)
	}
}

func TestTheShortestFileLeavesTheGraphsOwnDefaults(t *testing.T) {
	if got, want := describe(must(parse(t, "version: 1").Build())), describe(must(graph.New(graph.Config{}))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestATenthOfAHertzAtThirtyIsThreeHundredFrames(t *testing.T) {
	w := newWorld(t).apply("classes: {Chest: {frequency: 0.1}}")
	chest := w.spawn("Chest", 1)
	w.run(1)
	if told := w.run(900, chest); told.updates != 3 {
		t.Errorf("%d updates in 900 frames, want 3", told.updates)
	}
}

func TestAClassInheritsWhatItDoesNotSet(t *testing.T) {
	w := newWorld(t).apply(`
defaults: {period_frames: 7, close_frames: 9}
nodes: {world: grid, far: tree}
classes:
  Boss: {extends: Creature, period_frames: 2}
  Creature: {extends: Thing, frequency: 10}
  Thing: {abstract: true, route: far, cull_distance: 40}
`)
	for class, period := range map[string]int{"Boss": 2, "Creature": 3} {
		if got, want := settingsOf(w.Graph, class), (graph.Settings{PeriodFrames: period, CullDistance: 40, CloseFrames: 9, AutoFlush: true}); got != want {
			t.Errorf("%s has %+v, want %+v", class, got, want)
		}
		w.wantRoute(class, "far")
	}
	if _, err := w.Spawn("Thing", spatial.Vec3{}); !errors.Is(err, graph.ErrUnknown) {
		t.Errorf("spawning an abstract class gave %v", err)
	}
}

func TestAMissingFileIsNamed(t *testing.T) {
	if _, err := policy.Load(filepath.Join(t.TempDir(), "gone.yaml")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestAllErrorsAreGivenAtOnceInOrder(t *testing.T) {
	_, err := policy.Parse("p.yaml", []byte(`classes:
  Chest:
    cull_distanse: 60
    route: [world, wrold]
nodes:
  world: {type: gird}
tick_rate: fast
`))
	wantProblems(t, err,
		`3:5: class "Chest": unknown key "cull_distanse"; did you mean "cull_distance"?`,
		`4:20: class "Chest": there is no node "wrold"…did you mean "world"?`,
		`6:17: node "world": unknown type "gird"; did you mean "grid"?`,
		`7:12: tick_rate is "fast"; use a whole number of Hz from 1 up to 1000`)
}

func TestEachMistakeNamesItsPlaceAndItsFix(t *testing.T) {
	for text, want := range map[string]string{
		"":                                       `1:1: the file is empty`,
		"# only a comment\n":                     `1:1: the file is empty`,
		"- a":                                    `1:1: found a list; use a mapping`,
		"version: 2\nnovelty: 1":                 `1:10: version is 2, but…only version 1`,
		"up: z\nup: y":                           `2:1: duplicate key "up", first given on line 1`,
		"tick_rate: 1\nTickRate: 2":              `2:1: duplicate key "TickRate", first given on line 1`,
		"classes:\n A:\n A:":                     `3:2: duplicate key "A"`,
		"up: z\n---\nup: y":                      `3:1: a second document`,
		"up: x":                                  `1:5: up is "x"; use z or y`,
		"tick_rate: 29.5":                        `1:12: …use a whole number`,
		"tick_rate:":                             `1:11: tick_rate is empty`,
		"tick_rate: 30ms":                        `1:12: …of Hz`,
		"defaults:\n\tpriority: 1":               `2:1: …indent with spaces`,
		"defaults: {priority: 1\nup: z":          `2:…check the commas, quotes and brackets from line 1`,
		"defaults: {priority:1}":                 `1:12: …space after the colon`,
		"defaults: *base":                        `1:11: …define an anchor`,
		"defaults: {frequency: 2,5}":             `1:25: …decimal point`,
		"defaults:\n cull_distance: 1,500":       `2:17: …decimal point`,
		"defaults: {cull_distance: 0}":           `1:27: defaults: cull_distance is "0"; …above 0…or none`,
		"defaults: {cull_distance: .inf}":        `1:27: …or none`,
		"defaults: {priority: NaN}":              `1:22: …use a number`,
		"defaults: {close_frames: -1}":           `1:26: …or never`,
		"defaults: {frequency: 1e-9}":            `1:23: …a period of over 16777216 frames`,
		"defaults: {period_frames: 99999999}":    `1:27: …up to 16777216`,
		"defaults: {auto_flush: maybe}":          `1:24: …use true or false`,
		"connection: {bandwidth: 100kb/s}":       `1:25: …bits or bytes, so write kB/s or kbit/s`,
		"connection: {packet_size: 1500}":        `1:27: connection.packet_size…from 256 up to 1200`,
		"connection: {bandwdth: 1}":              `1:14: unknown key "bandwdth" in connection; did you mean "bandwidth"?`,
		"weights: {wait: 0}":                     `1:17: …above 0`,
		"groups: ['']":                           `1:10: groups[0] is ""; use a name`,
		"classes: [A]":                           `1:10: classes is a list`,
		"classes: {A: {route: }}":                `1:…route is empty; …[] for none`,
		"classes: {A: {extends: A}}":             `1:24: …leads back to this class`,
		"classes: {Aa: {extends: Ab}}":           `1:25: …no class "Ab" to extend`,
		"nodes: {a: {cell_size: 5}}":             `1:12: node "a": it has no type`,
		"nodes: {a: {type: tree, inner: grid}}":  `1:25: node "a": unknown key "inner"`,
		"nodes: {a: {type: filter}}":             `1:12: node "a": predicate is missing`,
		"nodes: {a: {type: dormancy, inner: x}}": `1:36: node "a": inner: unknown type "x"`,
		"up: z\n# caf\xe9":                       `2:6: byte 0xe9 is not UTF-8`,
		"// tuned\n{\n \"up\": \"z\"}":           `3:6: …start a comment with "#"`,
		"up: z\x00\x00":                          `1:6: control character`,
		"```yaml\nup: z\n```":                    "1:1: …remove the lines of ```",
		"{\n// tuned\n\"up\": \"z\"}":            `2:1: …start a comment with "#"`,

		"classes: {A: {frequency: 1, period_frames: 2}}":                             `1:26: class "A": both frequency and period_frames`,
		"classes: {A: {extends: B}, B: {extends: C}, C: {extends: A}}":               `1:58: class "C": …leads back`,
		"nodes: {a: {type: filter, predicate: sight}}":                               `1:38: …no predicate "sight"`,
		"nodes: {a: {type: dormancy, inner: provided}}":                              `1:36: …cannot be wrapped`,
		"nodes: {a: {type: dormancy, inner: dormancy}}":                              `1:36: …keep one`,
		"nodes: {a: {type: volume, volumes: {v: {min: [1, 1, 1], max: [0, 2, 2]}}}}": `1:37: …min above its max`,
		"nodes: {a: {type: volume, volumes: {v: {min: [1, 1], max: [2, 2, 2]}}}}":    `1:46: …a list of exactly 3`,
		"nodes: {a: {type: spatial_frequency, bands: [distance: 9, distance: 5]}}":   `1:69: …from near to far`,

		"nodes: {a: {type: spatial_frequency, bands: {distance: 9, period_frames: 3, out_of_view_frames: 2}}}": `1:97: …use 3 or more`,
	} {
		t.Run(text, func(t *testing.T) {
			_, err := policy.Parse("p.yaml", []byte(text))
			wantProblems(t, err, want)
		})
	}
}

func TestLikelyMistakesAreWarnedOf(t *testing.T) {
	p := parse(t, `nodes:
  world: {type: grid, cell_size: 1}
  spare: {type: tree}
  everyone: always_relevant
  mine: per_connection
classes:
  Player: {frequency: 60, hysteresis: 160}
  Match: {route: everyone, cull_distance: 5}
`)
	wantProblems(t, policy.Problems(p.Warnings()),
		`2:34: node "world": cell_size is 1, far smaller than the cull distance of 150`,
		`3:3: node "spare": nothing routes to it`,
		`7:23: class "Player": frequency is 60, above the tick rate of 30`,
		`7:39: class "Player": hysteresis is 160, more than`,
		`8:43: class "Match": node "everyone" sends it to everyone`)

	if warnings := policy.Default().Warnings(); len(warnings) > 0 {
		t.Errorf("the default policy has warnings: %v", warnings)
	}
}
