package inspect

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/repgraph/repgraph/graph"
)

// An overview is all that the page shows of a world as a whole.
type overview struct {
	IsServer    bool   `json:"isServer"`
	IsMirror    bool   `json:"isMirror"` // it is a gateway's
	HasGraph    bool   `json:"hasGraph"`
	Frames      uint64 `json:"frames"`
	TickRate    int    `json:"tickRate"`
	Actors      int    `json:"actors"`
	Connections int    `json:"connections"`
	Channels    int    `json:"channels"`
	Waiting     int    `json:"waiting"`
	Starved     int    `json:"starved"` // connections on which something waits
	PacketsSent uint64 `json:"packetsSent"`
	PacketsLost uint64 `json:"packetsLost"`

	Classes []classView  `json:"classes"`
	Nodes   []nodeView   `json:"nodes"`
	Fields  []fieldBytes `json:"fields"`

	// These have a number for each recent frame, oldest first.
	Phases []phaseView `json:"phases"`
	Bytes  []int64     `json:"bytes"`
}

type classView struct {
	Name  string   `json:"name"`
	Count int      `json:"count"`
	Route []string `json:"route"`
	// CullDistance is nil if there is none.
	CullDistance *float64 `json:"cullDistance"`
	Period       int      `json:"period"`
	// Culled says that its route is one on which the cull distance may count.
	Culled     bool `json:"culled"`
	Positioned bool `json:"positioned"`
}

type phaseView struct {
	Name   graph.Phase `json:"name"`
	Micros []int64     `json:"micros"`
}

func overviewOf(ctx context.Context, w *world, _ *query) (any, error) {
	var (
		o overview
		t totals
	)
	err := w.visit(ctx, func() {
		// These are taken together, since the page divides the others by frames.
		t, o.Fields = w.recorder.totals(), w.recorder.traffic.byField()
		o.IsMirror = w.isMirror()
		if w.graph != nil {
			o.Classes, o.Nodes, o.Starved = w.classes(), nodesOf(w.graph), w.countStarved()
		}
	})
	if err != nil {
		return nil, err
	}
	o.IsServer, o.HasGraph, o.Frames, o.TickRate = w.server != nil, w.graph != nil, t.frames, t.tickRate
	o.Actors, o.Connections, o.Channels, o.Waiting = t.graph.Actors, t.connections(), t.graph.Channels, t.graph.Waiting
	o.PacketsSent, o.PacketsLost = t.server.PacketsSent, t.server.PacketsLost
	for _, phase := range w.recorder.phases {
		o.Phases = append(o.Phases, phaseView{Name: phase})
	}
	for _, frame := range w.recorder.recent() {
		for i := range o.Phases {
			o.Phases[i].Micros = append(o.Phases[i].Micros, int64(frame.phases[i]/time.Microsecond))
		}
		o.Bytes = append(o.Bytes, int64(frame.bytes))
	}
	return o, nil
}

func (w *world) classes() (classes []classView) {
	g := w.graph
	for name, class := range g.Classes() {
		settings, _ := g.Defaults().With(g.TickRate(), class.Settings...) // the graph has checked them
		culled := slices.ContainsFunc(class.Route, func(node string) bool { return mayCull(g.Node(node)) })
		classes = append(classes, classView{
			name, g.Count(name), class.Route, finite(settings.CullDistance), settings.PeriodFrames, culled, w.directory.hasPosition(name),
		})
	}
	return classes
}

// finite makes infinity, which JSON lacks, into null.
func finite(x float64) *float64 {
	if math.IsInf(x, 0) {
		return nil
	}
	return &x
}
