package graph

import (
	"runtime"
	"slices"

	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/internal/octree"
	"github.com/repgraph/repgraph/spatial"
)

// A Graph holds a world's actors, connections and nodes, and plans its frames.
type Graph struct {
	config    Config
	defaults  Settings
	frame     Frame   // the one being built
	waitWorth float64 // the weights of a frame's wait, summed over all frames
	busy      bool    // whether Step is planning
	spotting  bool    // whether any class has spotters
	disabled  fastpath.Set
	nested    int // how many steps and events are under way

	actorTable
	connTable
	nodeTable
	classes map[string]*class
	groups  map[string]*group
	// inGroupHooks are those of OnInGroup.
	inGroupHooks []func(group string)
	outlasting   outlastingVetoes
	levels       levelTable

	revisions  revisions
	everything everything
	carriage   carriageNews
	spots      octree.Spots // of the indexed actors

	changes frameChanges
	pending pendingChanges
	pool    workerPool
	faults  faultLog
	rests   func(Conn) bool // see LetRest
	probing
	// factsWatcher is that of WatchFacts.
	factsWatcher func(facts.Handle)
	followers    []facts.Follower
	awaited      awaitedTargets
	recheckAt    Frame // the frame in which every filter asks again about everything

	data any
}

// New returns an empty graph, which uses as many workers as there are processors.
func New(config Config) (*Graph, error) {
	g := &Graph{frame: 1, classes: map[string]*class{}, groups: map[string]*group{}}
	g.SetWorkers(0)
	if err := g.Configure(config); err != nil {
		return nil, err
	}
	return g, nil
}

// Configure replaces the graph's [Config]. Actors that stay relevant do not leave
// their clients.
func (g *Graph) Configure(config Config) error {
	if g.busy {
		return ErrBusy
	}
	config, err := config.resolve()
	if err != nil {
		return err
	}
	defaults := defaultSettings().with(config.TickRate, config.Defaults)
	turned := config.Up != g.config.Up
	g.config, g.defaults = config, defaults
	g.revise(g.sortedClasses()...)
	if turned {
		for a := range g.Actors() {
			g.reshape(a)
		}
		for _, c := range g.order {
			c.anchor.invalidate()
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

// Underlying returns g. By it, a replication server finds the graph that a driver embeds.
func (g *Graph) Underlying() *Graph { return g }

// DisableFastPaths is for repgraph's own tests. It has the graph take the simple
// path in place of each fast path in the set. Call it before the first step.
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
