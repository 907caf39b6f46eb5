package graph

import (
	"runtime"
	"slices"

	"github.com/kelindar/bitmap"

	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/spatial"
)

// A Graph holds a world's actors, connections and nodes, and plans its frames.
type Graph struct {
	config   Config
	defaults Settings
	frame    Frame   // the one being built
	perWait  float64 // the frames of waiting that a priority of 1 is worth
	busy     bool    // whether Step is planning
	nested   int     // how many steps and events are under way

	actorTable
	connTable
	nodeTable
	classes map[string]*class
	groups  map[string]*group
	// hiddenFromGroup is by name, whether or not there is such a group.
	hiddenFromGroup map[string]actorSet
	levels          levelTable

	news    news
	pending pendingChanges
	pool    workerPool
	faults  faultLog
	probing

	disabled fastpath.Set
	data     any
}

// news is what has happened since the last step.
type news struct {
	touched touchedBlocks
	escapes []Actor  // those whose moves some list has asked to hear of
	escaped []escape // scratch
	// alerted holds the actors whose fate may have changed even on connections
	// that no longer have them in range.
	alerted   bitmap.Bitmap
	alerts    []Actor
	tornOff   []Actor
	destroyed []Actor
	// openingCall says that a call to all may open channels.
	openingCall bool
}

// New returns an empty graph, which uses as many workers as there are processors.
func New(config Config) (*Graph, error) {
	g := &Graph{frame: 1, classes: map[string]*class{}, groups: map[string]*group{}, hiddenFromGroup: map[string]actorSet{}}
	g.SetWorkers(0)
	if err := g.Configure(config); err != nil {
		return nil, err
	}
	return g, nil
}

// Configure replaces the graph's [Config]. Actors that stay relevant do not blink.
func (g *Graph) Configure(config Config) error {
	if g.busy {
		return ErrBusy
	}
	config, err := config.resolve()
	if err != nil {
		return err
	}
	defaults := defaultSettings().with(config.TickRate, config.Defaults)
	changed := defaults != g.defaults || config.TickRate != g.config.TickRate || config.Up != g.config.Up
	g.config, g.defaults, g.perWait = config, defaults, 1/config.Weights.Wait
	if changed {
		for _, c := range g.classes {
			c.resolve(g)
		}
		for a := range g.Actors() {
			g.resolveSettings(a)
		}
		for _, c := range g.order {
			c.anchor.lift()
		}
	}
	return nil
}

// Config returns the graph's configuration, with its defaults filled in.
func (g *Graph) Config() Config {
	c := g.config
	c.Weights, c.Defaults = new(*c.Weights), slices.Clone(c.Defaults)
	return c
}

// Up returns the axis that is height. Unlike [Graph.Config], it copies nothing.
func (g *Graph) Up() spatial.Up { return g.config.Up }

// TickRate returns the number of frames a second.
func (g *Graph) TickRate() int { return g.config.TickRate }

// Defaults returns the settings of a class that sets none.
func (g *Graph) Defaults() Settings { return g.defaults }

// SetData attaches a value to the graph, for code that is given the graph alone,
// such as a policy's predicates. A replication server keeps itself there, so
// leave its graph's value as it is.
func (g *Graph) SetData(data any) { g.data = data }

// Data returns what [Graph.SetData] was last given, or nil.
func (g *Graph) Data() any { return g.data }

// DisableFastPaths is for repgraph's own tests. It has the graph take the simple
// path in place of each fast path in the set. Call it before adding any node.
func (g *Graph) DisableFastPaths(paths fastpath.Set) { g.disabled = paths }

// SetWorkers sets how many goroutines share the connections in a step. Less
// than 1 means one for each processor. Plans do not depend on it. Called from
// within a step or an event, it does nothing.
func (g *Graph) SetWorkers(n int) {
	if n < 1 {
		n = runtime.GOMAXPROCS(0)
	}
	if g.nested == 0 {
		g.pool.resize(g, n)
	}
}

// Workers returns how many workers there are: one more than the highest [Plan.Worker].
func (g *Graph) Workers() int { return len(g.pool.workers) }

// Frame returns the number of the frame that the next step will plan.
func (g *Graph) Frame() Frame { return g.frame }

// Step plans one frame, and calls send with the plan of each connection, even
// an empty one. With several workers, send runs for several connections at
// once. It may call the methods that only read an actor and, for the plan's own
// connection, those that only read it, [Graph.Lost] and [Graph.Release].
// Called from within a step or an event, Step does nothing.
//
// If send panics, that plan's leaves, enters and updates are planned again. The
// frame is finished, [Graph.OnFault] gets the stack, and then Step panics with
// the same value.
func (g *Graph) Step(send func(*Plan)) {
	if g.busy || g.nested > 0 {
		return
	}
	g.nested++
	g.begin(PhasePrepare)
	g.prepareNodes()
	g.reviewPawns()
	g.publishDue()
	g.admitJoins()
	g.sortConns()

	g.begin(PhaseConnections)
	g.busy = true
	if g.filters > 0 {
		g.askFilters()
	}
	sendPanic := g.pool.serve(len(g.order), send)
	g.busy = false

	g.registerKeepers()
	g.news.touched.reset()
	for _, a := range g.news.alerts {
		g.news.alerted.Remove(a.Index)
	}
	g.news.alerts = g.news.alerts[:0]
	g.frame++
	g.buryDestroyed()
	g.finishTearOffs()
	g.nested--
	g.begin(PhaseIdle)
	g.reportFaults()
	if sendPanic != nil {
		panic(sendPanic)
	}
}

// alert has every connection that has a channel for the actor, but no list that
// holds it, look again at whether that channel should stay.
func (g *Graph) alert(a Actor) {
	if g.news.alerted.Contains(a.Index) {
		return
	}
	g.news.alerted.Set(a.Index)
	g.news.alerts = append(g.news.alerts, a)
	if x := g.details[a.Index].extras; x != nil {
		for _, keeper := range x.keepers {
			if c := g.conn(keeper); c != nil {
				c.notify(notice{kind: noticeAlert, actor: a})
			}
		}
		x.keepers = x.keepers[:0] // those that still keep it register again
	}
}
