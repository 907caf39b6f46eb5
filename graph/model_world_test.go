package graph_test

import (
	"math"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// Positions lie on a lattice of 0.25 within worldSize of the origin, so float32
// is exact and an actor right at its cull distance must count as inside it.
const (
	worldSize     = 32
	longestPeriod = 6
)

var (
	classNames = []string{"a", "b", "c"}
	nodeNames  = []string{"x", "y", "z"}
	groups     = []string{"red", "blue"}
	levels     = []string{"", "cave", "tower"}
)

type pair struct {
	actor graph.Actor
	conn  graph.Conn
}

// A setting is a graph.Setting and what the model takes it to mean.
type setting struct {
	graph.Setting
	apply func(*graph.Settings)
}

type class struct {
	route      [3]bool
	settings   []setting
	dormancy   graph.Dormancy
	untilOwned bool
}

type actor struct {
	graph.Actor
	class                  *class
	position, extents      spatial.Vec3
	settings               []setting
	settingsOn             map[*conn][]setting
	enterCost, updateCost  int
	dead, tearing, tornOff bool
	doomed                 bool

	parents    []*actor
	owner      *conn
	ownerActor *actor
	possessor  *conn // it overrides those two
	everOwned  bool
	groups     map[string]bool

	level          string
	scope          graph.Scope
	ownerOnly      bool
	hiddenFrom     map[*conn]bool
	hiddenGroups   map[string]bool
	hiddenAsFormer map[string][]*conn // the members that those groups had when removed

	dormancy  graph.Dormancy
	asleepOn  map[*conn]bool
	flushedAt graph.Frame

	calls
}

// calls are what has been asked of an actor in this frame.
type calls struct{ forced, called, opens bool }

func (c *calls) add(more calls) {
	*c = calls{c.forced || more.forced, c.called || more.called, c.opens || more.opens}
}

type viewer struct {
	target *actor
	offset spatial.Vec3
}

type conn struct {
	graph.Conn
	graph.ConnConfig
	admitted  bool
	attentive bool // it is admitted, or a call or a tear-off could have concerned it
	viewers   []viewer
	explicit  bool
	pawn      *actor
	scope     graph.Scope
	groups    map[string]bool
	levels    map[string]bool
	node      *node
	inNode    map[*actor]bool
	bandwidth int

	client
}

func (m *model) settings(a *actor, on *conn) graph.Settings {
	s := graph.Settings{PeriodFrames: 1, CullDistance: 150, CloseFrames: 4, AutoFlush: true}
	for _, layer := range [][]setting{m.defaults, a.class.settings, a.settings, a.settingsOn[on]} {
		for _, o := range layer {
			o.apply(&s)
		}
	}
	return s
}

func (a *actor) owningConn() *conn {
	if a.possessor != nil {
		return a.possessor
	}
	if a.ownerActor != nil {
		return a.ownerActor.owningConn()
	}
	return a.owner
}

func (a *actor) route() (nodes [3]bool) {
	if a.class.untilOwned && a.everOwned {
		return nodes
	}
	return a.class.route
}

func (a *actor) isHiddenFromGroupOf(c *conn) bool {
	return c.inAnyOf(a.hiddenGroups) || slices.ContainsFunc(groups, func(name string) bool { return slices.Contains(a.hiddenAsFormer[name], c) })
}

func (a *actor) dependsOn(other *actor) bool {
	return a == other || slices.ContainsFunc(a.parents, func(p *actor) bool { return p.dependsOn(other) })
}

func (a *actor) sleeping() bool {
	return a.dormancy == graph.Dormant || a.dormancy == graph.InitiallyDormant
}

func (c *conn) favours(a *actor) bool {
	return c.pawn == a || slices.ContainsFunc(c.viewers, func(v viewer) bool { return v.target == a })
}

func (c *conn) inAnyOf(set map[string]bool) bool {
	return slices.ContainsFunc(groups, func(name string) bool { return set[name] && c.groups[name] })
}

// veto returns the reason with which a vetoed actor leaves, or zero.
func veto(a *actor, c *conn) graph.Reason {
	switch {
	case c.SeesAll:
	case a.level != "" && !c.levels[a.level]:
		return graph.LevelUnloaded
	case a.scope != 0 && a.scope != c.scope, a.hiddenFrom[c], a.isHiddenFromGroupOf(c), a.ownerOnly && a.owningConn() != c:
		return graph.Relevancy
	}
	return 0
}

func (m *model) within(a *actor, c *conn, flat bool, radius float64) bool {
	return slices.ContainsFunc(c.viewers, func(v viewer) bool {
		d := a.position.Sub(v.offset)
		if v.target != nil {
			d = d.Sub(v.target.position)
		}
		x, y, z := max(math.Abs(d.X)-a.extents.X, 0), max(math.Abs(d.Y)-a.extents.Y, 0), max(math.Abs(d.Z)-a.extents.Z, 0)
		if flat && m.config.Up == spatial.UpY {
			y = 0
		} else if flat {
			z = 0
		}
		return x*x+y*y+z*z <= radius*radius
	})
}

// A source is one reason for which an actor is relevant.
type source struct {
	node     *node // nil for a group, a parent or seeing all
	marginal bool  // it holds the actor only by hysteresis, or as a pawn, and so need not set the pace
}

// sources returns every reason for which an actor is relevant in this frame.
// It reads whether the actor was relevant in the last one.
func (m *model) sources(a *actor, c *conn) (all []source) {
	if a.dead || a.tornOff || !c.attentive || veto(a, c) != 0 {
		return nil
	}
	if c.SeesAll || c.inAnyOf(a.groups) ||
		slices.ContainsFunc(a.parents, func(p *actor) bool { return (!p.tearing || a.tearing) && len(m.sources(p, c)) > 0 }) {
		all = append(all, source{})
	}
	if unrouted := a.route() == [3]bool{}; a.owningConn() == c && (unrouted || c.pawn == a) {
		all = append(all, source{marginal: !unrouted})
	}
	s := m.settings(a, c)
	try := func(n *node, holds bool) {
		switch {
		case !holds || c.SeesAll || !n.gathersFor(c.Conn, m.frame):
		case n.filter != nil && m.blocked[pair{a.Actor, c.Conn}]:
		case !n.config.Cull || m.within(a, c, s.Cull2D, s.CullDistance):
			all = append(all, source{node: n})
		case c.stay(a).relevant && m.within(a, c, s.Cull2D, s.CullDistance+s.Hysteresis):
			all = append(all, source{node: n, marginal: true})
		}
	}
	for i, n := range m.nodes {
		try(n, a.route()[i])
	}
	try(c.node, c.inNode[a])
	return all
}

func (m *model) admit() {
	room := m.config.JoinsPerFrame
	for _, c := range m.conns {
		if !c.admitted && room > 0 {
			c.admitted = true
			room--
		}
		c.attentive = c.attentive || c.admitted || m.openedForAll || slices.ContainsFunc(m.actors, func(a *actor) bool { return a.tearing })
	}
	m.openedForAll = false
}

func (m *model) endFrame(a *actor) {
	a.calls = (calls{})
	if !a.tearing {
		return
	}
	a.tearing, a.tornOff = false, true
	m.cutDependencies(a)
	if a.doomed {
		m.bury(a)
	}
}

func (m *model) cutDependencies(a *actor) {
	a.parents = nil
	for _, o := range m.actors {
		if i := slices.Index(o.parents, a); i >= 0 {
			o.parents = slices.Delete(o.parents, i, i+1)
			m.disturb(o)
		}
	}
}

func (m *model) bury(a *actor) {
	a.dead = true
	m.cutDependencies(a)
	m.actors = slices.DeleteFunc(m.actors, func(o *actor) bool { return o == a })
	for _, o := range m.actors {
		if o.ownerActor == a {
			o.ownerActor, o.owner = nil, nil
			m.disturbAll()
		}
	}
}
