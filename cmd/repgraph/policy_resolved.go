package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/spatial"
)

// A resolvedPolicy is what a graph made of a policy. Where a file may have a
// word in place of a number, such as "none", so may this.
type resolvedPolicy struct {
	TickRate   int                      `json:"tick_rate"`
	Up         string                   `json:"up"`
	Connection resolvedConnection       `json:"connection"`
	Weights    map[string]float64       `json:"weights"`
	Nodes      map[string]string        `json:"nodes"` // each one's type
	Classes    map[string]resolvedClass `json:"classes"`
}

type resolvedConnection struct {
	Bandwidth     any `json:"bandwidth"`
	BurstFrames   int `json:"burst_frames"`
	MaxChannels   any `json:"max_channels"`
	JoinsPerFrame any `json:"joins_per_frame"`
	PacketSize    int `json:"packet_size,omitempty"`
	ReliableQueue int `json:"reliable_queue,omitempty"`
}

type resolvedClass struct {
	Route        any      `json:"route"`  // as in a file: one name, or a list
	Routes       []string `json:"routes"` // always a list
	PeriodFrames int      `json:"period_frames"`
	CullDistance any      `json:"cull_distance"`
	Cull2D       bool     `json:"cull_2d"`
	Hysteresis   float64  `json:"hysteresis"`
	CloseFrames  any      `json:"close_frames"`
	OnLeave      string   `json:"on_leave"`
	Priority     float64  `json:"priority"`
	Dormancy     string   `json:"dormancy"`
	AutoFlush    bool     `json:"auto_flush"`
}

func resolvePolicy(p *policy.Policy, g *graph.Graph) (*resolvedPolicy, error) {
	config, weights := g.Config(), g.Config().Weights
	r := &resolvedPolicy{
		TickRate: config.TickRate,
		Up:       map[spatial.Up]string{spatial.UpZ: "z", spatial.UpY: "y"}[config.Up],
		Connection: resolvedConnection{
			Bandwidth:     numberOrWord(config.Bandwidth, graph.Unlimited, "unlimited"),
			BurstFrames:   config.BurstFrames,
			MaxChannels:   numberOrWord(config.MaxChannels, graph.Unlimited, "unlimited"),
			JoinsPerFrame: numberOrWord(config.JoinsPerFrame, graph.Unlimited, "unlimited"),
			PacketSize:    p.Connection().PacketSize,
			ReliableQueue: p.Connection().ReliableQueue,
		},
		Weights: map[string]float64{"distance": weights.Distance, "wait": weights.Wait, "forced": weights.Forced, "dormant": weights.Dormant},
		Nodes:   maps.Collect(p.Nodes()),
		Classes: map[string]resolvedClass{},
	}
	for name := range g.Nodes() {
		r.Nodes[name] = cmp.Or(r.Nodes[name], "grid") // made for the classes with no route
	}
	for name, class := range g.Classes() {
		settings, err := g.Defaults().With(config.TickRate, class.Settings...)
		if err != nil {
			return nil, err
		}
		r.Classes[name] = resolveClass(class, settings)
	}
	return r, nil
}

func resolveClass(class graph.Class, s graph.Settings) resolvedClass {
	c := resolvedClass{
		Routes:       append([]string{}, class.Route...),
		PeriodFrames: s.PeriodFrames,
		CullDistance: numberOrWord(s.CullDistance, math.Inf(1), "none"),
		Cull2D:       s.Cull2D,
		Hysteresis:   s.Hysteresis,
		CloseFrames:  numberOrWord(s.CloseFrames, graph.NeverClose, "never"),
		OnLeave:      "remove",
		Priority:     s.Priority,
		Dormancy:     class.Dormancy.String(),
		AutoFlush:    s.AutoFlush,
	}
	c.Route = c.Routes
	if len(c.Routes) == 1 {
		c.Route = c.Routes[0]
	}
	if s.Keep {
		c.OnLeave = "keep"
	}
	return c
}

func numberOrWord[N int | float64](n, endless N, word string) any {
	if n == endless {
		return word
	}
	return n
}

func (r *resolvedPolicy) print(w io.Writer) {
	fmt.Fprintf(w, "tick_rate %d, up %s, bandwidth %v (bytes a second)\n\n", r.TickRate, r.Up, r.Connection.Bandwidth)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "node\ttype")
	for _, name := range slices.Sorted(maps.Keys(r.Nodes)) {
		fmt.Fprintf(table, "%s\t%s\n", printable(name), r.Nodes[name])
	}
	fmt.Fprintln(table, "\nclass\troute\tperiod_frames\tcull_distance\tclose_frames\tother")
	for _, name := range slices.Sorted(maps.Keys(r.Classes)) {
		c := r.Classes[name]
		route := cmp.Or(strings.Join(c.Routes, ", "), "[]")
		fmt.Fprintf(table, "%s\t%s\t%d\t%v\t%v\t%s\n", printable(name), printable(route), c.PeriodFrames, c.CullDistance, c.CloseFrames, c.other())
	}
	table.Flush()
}

// other lists the rarer settings, where they are not the usual ones.
func (c resolvedClass) other() string {
	var parts []string
	for _, s := range []struct {
		key          string
		value, usual any
	}{
		{"cull_2d", c.Cull2D, false}, {"hysteresis", c.Hysteresis, 0.0}, {"on_leave", c.OnLeave, "remove"},
		{"priority", c.Priority, 0.0}, {"dormancy", c.Dormancy, "awake"}, {"auto_flush", c.AutoFlush, true},
	} {
		if s.value != s.usual {
			parts = append(parts, fmt.Sprint(s.key, " ", s.value))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "-")
}

// printable quotes a name that would otherwise steer the terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(name)
	}
	return name
}
