package graph_test

import (
	"math"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// These are the model's calls on connections and on the graph as a whole.

func (m *model) populate() {
	m.configure(nil, nil)
	m.must(m.g.SetNode("groups", groupNode{}))
	for _, name := range groups {
		m.must(m.g.AddGroup(name))
	}
	for i := range m.nodes {
		m.replaceNode(i)
	}
	for i := range m.classes {
		m.defineClass(i)
	}
	population := 2 + m.IntN(12)
	if m.oneIn(12) {
		population = 50 + m.IntN(100) // more than one block holds
	}
	for range population {
		m.spawn(nil, nil)
	}
	for range 1 + m.IntN(4) {
		m.connect(nil, nil)
	}
}

func (m *model) configure(*actor, *conn) {
	m.defaults = append(m.someSettings(m.IntN(2)), m.someCullDistance())
	m.config = graph.Config{
		TickRate: pick(m, []int{10, 20}), Up: spatial.Up(m.IntN(2)), Defaults: plain(m.defaults),
		Bandwidth:     pick(m, []int{graph.Unlimited, graph.Unlimited, 100_000, 400}),
		BurstFrames:   1 + m.IntN(4),
		MaxChannels:   pick(m, []int{1000, 1000, 1000, 3}),
		JoinsPerFrame: 1 + m.IntN(3),
	}
	m.must(m.g.Configure(m.config))
	m.disturbAll()
}

func (m *model) setClass(*actor, *conn) { m.defineClass(m.IntN(len(m.classes))) }

func (m *model) defineClass(i int) {
	c := class{settings: m.someSettings(m.IntN(4)), untilOwned: m.oneIn(4)}
	if m.oneIn(2) {
		c.dormancy = graph.Dormancy(m.IntN(5))
	}
	spec := graph.Class{Settings: plain(c.settings), Dormancy: c.dormancy, RouteUntilOwned: c.untilOwned}
	for range pick(m, []int{0, 1, 1, 1, 1, 2, 3}) {
		n := m.IntN(len(m.nodes))
		c.route[n], spec.Route = true, append(spec.Route, nodeNames[n])
	}
	m.tracef("class %d is %+v", i, spec)
	m.classes[i] = c
	m.must(m.g.SetClass(classNames[i], spec))
	m.disturbAll()
}

func (m *model) setNode(*actor, *conn) {
	i := m.IntN(len(m.nodes))
	if m.oneIn(4) {
		m.must(m.g.SetNode(nodeNames[i], nil))
		for c := range m.classes {
			m.classes[c].route[i] = false
		}
	}
	m.replaceNode(i)
}

func (m *model) replaceNode(i int) {
	m.nodes[i] = m.newNode()
	m.must(m.g.SetNode(nodeNames[i], m.nodes[i]))
	m.disturbAll()
}

func (m *model) setNodeFor(_ *actor, c *conn) {
	for a := range m.g.Actors() {
		if c.node != nil {
			c.node.Remove(a)
		}
	}
	c.node, c.inNode = m.newNode(), map[*actor]bool{}
	m.must(m.g.SetNodeFor(c.Conn, "own", c.node))
	m.disturbAll()
}

func (m *model) connect(*actor, *conn) {
	c := &conn{groups: map[string]bool{}, levels: map[string]bool{}, client: newClient()}
	c.ManualRelease, c.SeesAll = m.oneIn(2), m.oneIn(12)
	c.OrdersTearOffs = c.ManualRelease || c.SeesAll
	var err error
	c.Conn, err = m.g.Connect(c.ConnConfig)
	m.must(err)
	m.conns = append(m.conns, c)
	if c.SeesAll {
		c.admitted, c.bandwidth = true, graph.Unlimited
		m.disturbAll()
	}
	m.setViewers(nil, c)
}

func (m *model) disconnect(_ *actor, c *conn) {
	m.must(m.g.Disconnect(c.Conn))
	m.conns = slices.DeleteFunc(m.conns, func(o *conn) bool { return o == c })
	for _, a := range m.actors {
		if a.possessor == c {
			a.possessor = nil
		}
		if a.owner == c {
			a.owner = nil
		}
	}
	m.disturbAll()
}

func (m *model) setViewers(_ *actor, c *conn) {
	c.viewers = make([]viewer, pick(m, []int{0, 1, 1, 1, 1, 1, 2, 3}))
	for i := range c.viewers {
		c.viewers[i].offset = m.somePosition()
		if len(m.actors) > 0 && m.oneIn(3) {
			c.viewers[i] = viewer{m.anyActor(), m.someVec(-1, 1)}
		}
	}
	m.sendViewers(c)
}

func (m *model) moveViewers(_ *actor, c *conn) {
	if !c.explicit || slices.ContainsFunc(c.viewers, func(v viewer) bool { return v.target != nil && v.target.dead }) {
		return
	}
	v := &c.viewers[m.IntN(len(c.viewers))]
	v.offset = m.near(v.offset)
	m.sendViewers(c)
}

func (m *model) sendViewers(c *conn) {
	viewers := make([]graph.Viewer, len(c.viewers))
	for i, v := range c.viewers {
		viewers[i].Position = v.offset
		if v.target != nil {
			viewers[i].Target = v.target.Actor
		}
	}
	m.must(m.g.SetViewers(c.Conn, viewers...))
	if c.pawn != nil && c.explicit != (len(viewers) > 0) {
		m.disturb(c.pawn)
	}
	c.explicit = len(viewers) > 0
	if !c.explicit && c.pawn != nil && !c.pawn.dead {
		c.viewers = []viewer{{target: c.pawn}}
	}
}

func (m *model) setPawn(a *actor, c *conn) {
	m.must(m.g.SetPawn(c.Conn, a.Actor))
	if a.owningConn() != c {
		a.owner, a.ownerActor = nil, nil
	}
	if old := c.pawn; old != nil && old.possessor == c {
		old.possessor = nil
	}
	a.possessor, a.everOwned = c, true
	m.disturbAll()
	c.pawn = a
	if !c.explicit {
		c.viewers = []viewer{{target: a}}
	}
}

func (m *model) setConnScope(_ *actor, c *conn) {
	c.scope = graph.Scope(m.IntN(3))
	m.must(m.g.SetConnScope(c.Conn, c.scope))
}

func (m *model) loadLevel(_ *actor, c *conn) {
	name := pick(m, levels[1:])
	m.must(m.g.SetLevelLoaded(c.Conn, name, toggle(c.levels, name)))
}

func (m *model) setMember(_ *actor, c *conn) {
	name := pick(m, groups)
	m.must(m.g.SetMember(c.Conn, name, toggle(c.groups, name)))
}

func (m *model) renewGroup(*actor, *conn) {
	name := pick(m, groups)
	m.must(m.g.RemoveGroup(name))
	m.must(m.g.AddGroup(name))
	for _, a := range m.actors {
		a.groups[name] = false
		for _, c := range m.conns {
			if a.hiddenGroups[name] && c.groups[name] {
				a.hiddenAsFormer[name] = append(a.hiddenAsFormer[name], c)
			}
		}
	}
	for _, c := range m.conns {
		c.groups[name] = false
	}
	m.disturbAll()
}

func (m *model) setBandwidth(_ *actor, c *conn) {
	if !c.SeesAll {
		c.bandwidth = pick(m, []int{0, 100, 1000, graph.Unlimited})
		m.must(m.g.SetBandwidth(c.Conn, c.bandwidth))
	}
}

func (m *model) someVec(low, high int) spatial.Vec3 {
	coordinate := func() float64 { return float64(4*low+m.IntN(4*(high-low)+1)) / 4 }
	return spatial.Vec3{X: coordinate(), Y: coordinate(), Z: coordinate()}
}

// somePosition is often on the x axis, where distances tie with cull distances.
func (m *model) somePosition() spatial.Vec3 {
	p := m.someVec(-worldSize, worldSize)
	if m.oneIn(2) {
		return spatial.Vec3{X: math.Round(p.X)}
	}
	return spatial.Vec3{X: p.X, Y: math.Round(p.Y) / 4, Z: math.Round(p.Z) / 4}
}

// near mostly takes a step so small that still lists are not culled afresh.
func (m *model) near(p spatial.Vec3) spatial.Vec3 {
	if m.oneIn(12) {
		return m.somePosition()
	}
	p.X = min(max(p.X+pick(m, []float64{-3, -0.25, -0.25, 0, 0.25, 0.25, 3}), -worldSize), worldSize)
	return p
}

func (m *model) someCullDistance() setting {
	d := float64(4 + m.IntN(36))
	return setting{graph.CullDistance(d), func(s *graph.Settings) { s.CullDistance = d }}
}

func (m *model) someSettings(n int) (settings []setting) {
	for range n {
		period, slack, on := 1+m.IntN(longestPeriod), float64(m.IntN(24))/4, m.oneIn(2)
		closing := pick(m, []int{0, 1, 2, 3, 9, graph.NeverClose})
		settings = append(settings, pick(m, []setting{
			m.someCullDistance(),
			{graph.PeriodFrames(period), func(s *graph.Settings) { s.PeriodFrames = period }},
			{graph.Frequency(5), func(s *graph.Settings) { s.PeriodFrames = m.config.TickRate / 5 }},
			{graph.NoCull(), func(s *graph.Settings) { s.CullDistance = math.Inf(1) }},
			{graph.Hysteresis(slack), func(s *graph.Settings) { s.Hysteresis = slack }},
			{graph.Hysteresis(8), func(s *graph.Settings) { s.Hysteresis = 8 }},
			{graph.CloseFrames(closing), func(s *graph.Settings) { s.CloseFrames = closing }},
			{graph.Priority(slack), func(s *graph.Settings) { s.Priority = slack }},
			{graph.Cull2D(on), func(s *graph.Settings) { s.Cull2D = on }},
			{graph.Keep(on), func(s *graph.Settings) { s.Keep = on }},
			{graph.AutoFlush(false), func(s *graph.Settings) { s.AutoFlush = false }},
		}))
	}
	return settings
}

func plain(settings []setting) (out []graph.Setting) {
	for _, s := range settings {
		out = append(out, s.Setting)
	}
	return out
}
