package graph_test

import (
	"errors"
	"maps"
	"reflect"
	"runtime"
	"slices"

	"github.com/repgraph/repgraph/graph"
)

// A call does one thing to the graph and to the model, given a random actor and
// connection of which it uses what it needs.
type call func(*actor, *conn)

// someCalls picks the calls of one history. Leaving many out lets the rest meet
// each other often, and gives rhythms time to show.
func (m *model) someCalls() []call {
	calls := slices.Repeat([]call{m.move, m.move, m.change, m.moveViewers}, 1+m.IntN(6))
	share := 1 + m.IntN(5)
	for _, c := range []call{
		m.spawn, m.spawnCrowd, m.destroy, m.tearOff, m.force, m.callOn, m.lose, m.release, m.flush, m.setDormancy, m.setAsleep,
		m.set, m.setFor, m.setExtents, m.setCost, m.setDependent, m.setDependent, m.setOwner, m.setOwnerActor,
		m.setHidden, m.setHiddenFromGroup, m.setOwnerOnly, m.setScope, m.setLevel, m.setInGroup, m.block,
		m.connect, m.disconnect, m.setViewers, m.setPawn, m.setConnScope, m.loadLevel, m.setMember, m.renewGroup,
		m.setBandwidth, m.setNodeFor, m.addToOwnNode, m.addToOwnNode, m.configure, m.setClass, m.setNode,
	} {
		if m.oneIn(share) {
			calls = append(calls, c)
		}
	}
	return calls
}

func (m *model) make(do call) {
	if len(m.actors) == 0 {
		m.spawn(nil, nil)
	}
	if len(m.conns) == 0 {
		m.connect(nil, nil)
	}
	if a, c := m.anyActor(), pick(m, m.conns); !a.doomed {
		if *trace {
			m.tracef("%s %v %v", runtime.FuncForPC(reflect.ValueOf(do).Pointer()).Name(), a.Actor, c.Conn)
		}
		do(a, c)
	}
}

// anyActor leans towards a few, so that several calls meet on one in a frame.
func (m *model) anyActor() *actor {
	if m.oneIn(2) {
		return pick(m, m.actors[:min(3, len(m.actors))])
	}
	return pick(m, m.actors)
}

func (m *model) spawn(*actor, *conn) {
	i := m.IntN(len(m.classes))
	a := &actor{
		class: &m.classes[i], position: m.somePosition(), dormancy: m.classes[i].dormancy, enterCost: 32, updateCost: 8,
		settingsOn: map[*conn][]setting{}, hiddenFrom: map[*conn]bool{}, asleepOn: map[*conn]bool{},
		groups: map[string]bool{}, hiddenGroups: map[string]bool{}, hiddenAsFormer: map[string][]*conn{},
	}
	var err error
	a.Actor, err = m.g.Spawn(classNames[i], a.position)
	m.must(err)
	m.tracef("%v is of class %d", a.Actor, i)
	m.actors = append(m.actors, a)
}

// spawnCrowd now and then makes lists outgrow a block while they are watched.
func (m *model) spawnCrowd(parent *actor, _ *conn) {
	m.spawn(nil, nil)
	if len(m.actors) > 60 || !m.oneIn(20) {
		return
	}
	depend := m.oneIn(2) && !parent.tornOff
	for range 140 {
		m.spawn(nil, nil)
		if depend {
			a := m.actors[len(m.actors)-1]
			m.must(m.g.SetDependent(a.Actor, parent.Actor, true))
			a.parents = append(a.parents, parent)
		}
	}
}

func (m *model) destroy(a *actor, _ *conn) {
	if a.doomed {
		return
	}
	m.must(m.g.Destroy(a.Actor))
	a.doomed = true
	if !a.tearing {
		m.bury(a)
	}
}

func (m *model) tearOff(a *actor, _ *conn) {
	m.must(m.g.TearOff(a.Actor))
	a.tearing = !a.tornOff
}

func (m *model) move(a *actor, _ *conn) {
	a.position = m.near(a.position)
	m.must(m.g.Move(a.Actor, a.position))
	m.changed(a)
}

func (m *model) change(a *actor, _ *conn) {
	m.must(m.g.Changed(a.Actor))
	m.changed(a)
}

func (m *model) force(a *actor, _ *conn) {
	m.must(m.g.Force(a.Actor))
	m.disturb(a)
	a.forced = true
}

func (m *model) callOn(a *actor, c *conn) {
	to, on, open := c.Conn, &c.stay(a).calls, m.oneIn(2)
	if m.oneIn(2) {
		to, on = graph.Conn{}, &a.calls
	}
	m.must(m.g.Call(a.Actor, to, open))
	m.disturb(a)
	on.add(calls{forced: true, called: true, opens: open})
	if open && to == c.Conn {
		c.attentive = true
	} else if open {
		m.openedForAll = true
	}
}

func (m *model) lose(a *actor, c *conn) {
	s := c.stay(a)
	if !s.entered {
		return
	}
	m.disturb(a)
	if m.oneIn(2) {
		m.g.Lost(c.Conn, s.channel, graph.UpdatePart)
		s.lost = true
	} else {
		m.g.Lost(c.Conn, s.channel, graph.EnterPart)
		s.entered, s.firstView = false, false
	}
}

func (m *model) release(_ *actor, c *conn) {
	for _, number := range slices.Sorted(maps.Keys(c.numbers)) {
		if s := c.numbers[number]; !s.known {
			m.g.Release(c.Conn, number)
			c.free(s)
		}
	}
}

func (m *model) flush(a *actor, _ *conn) {
	if !a.doomed {
		m.must(m.g.Flush(a.Actor))
		a.flushedAt = m.frame
		m.disturb(a)
	}
}

func (m *model) setDormancy(a *actor, _ *conn) {
	mode := graph.Dormancy(m.IntN(5))
	err := m.g.SetDormancy(a.Actor, mode)
	if mode == a.dormancy || m.refused(err, graph.ErrInvalid, a.dormancy == graph.NeverDormant && mode != graph.Awake) {
		return
	}
	slept := a.sleeping()
	a.dormancy = mode
	if a.sleeping() != slept && !m.settings(a, nil).AutoFlush {
		a.flushedAt = m.frame
	}
	clear(a.asleepOn)
	m.disturb(a)
}

func (m *model) setAsleep(a *actor, c *conn) {
	if !m.refused(m.g.SetAsleep(a.Actor, c.Conn, !a.asleepOn[c]), graph.ErrInvalid, a.dormancy != graph.PartlyDormant) {
		a.asleepOn[c] = !a.asleepOn[c]
		m.disturb(a)
	}
}

// refused checks that a call failed if, and only if, it should have.
func (m *model) refused(err, want error, should bool) bool {
	if !should {
		m.must(err)
	} else if !errors.Is(err, want) {
		m.failf("got error %v, want %v", err, want)
	}
	return should
}

func (m *model) set(a *actor, _ *conn) {
	more := m.someSettings(m.IntN(3))
	m.must(m.g.Set(a.Actor, plain(more)...))
	a.settings = append(a.settings, more...)
	if len(more) == 0 {
		a.settings = nil
	}
	m.disturb(a)
}

func (m *model) setFor(a *actor, c *conn) {
	more := m.someSettings(m.IntN(3))
	m.must(m.g.SetFor(a.Actor, c.Conn, plain(more)...))
	a.settingsOn[c] = append(a.settingsOn[c], more...)
	if len(more) == 0 {
		delete(a.settingsOn, c)
	}
	m.disturb(a)
}

func (m *model) setExtents(a *actor, _ *conn) {
	a.extents = m.someVec(0, 2*m.IntN(4))
	m.must(m.g.SetExtents(a.Actor, a.extents))
}

func (m *model) setCost(a *actor, _ *conn) {
	a.enterCost, a.updateCost = m.IntN(80), m.IntN(30)
	m.must(m.g.SetCost(a.Actor, a.enterCost, a.updateCost))
}

func (m *model) setDependent(a *actor, _ *conn) {
	parent := m.anyActor()
	if parent.doomed && !slices.Contains(a.parents, parent) {
		return
	}
	m.tracef("on %v", parent.Actor)
	m.disturb(a)
	if i := slices.Index(a.parents, parent); i >= 0 {
		m.must(m.g.SetDependent(a.Actor, parent.Actor, false))
		a.parents = slices.Delete(a.parents, i, i+1)
	} else if !m.refused(m.g.SetDependent(a.Actor, parent.Actor, true), graph.ErrCycle, parent.dependsOn(a)) && !a.tornOff && !parent.tornOff {
		a.parents = append(a.parents, parent)
	}
}

func (m *model) setOwner(a *actor, c *conn) {
	m.must(m.g.SetOwner(a.Actor, c.Conn))
	a.owner, a.ownerActor, a.possessor, a.everOwned = c, nil, nil, true
	m.disturbAll()
}

func (m *model) setOwnerActor(a *actor, _ *conn) {
	owner, cycle := m.anyActor(), false
	for link := owner; link != nil; link = link.ownerActor {
		cycle = cycle || link == a
	}
	if !owner.doomed && !m.refused(m.g.SetOwnerActor(a.Actor, owner.Actor), graph.ErrCycle, cycle) {
		a.owner, a.ownerActor, a.possessor, a.everOwned = nil, owner, nil, true
		m.disturbAll()
	}
}

func toggle[K comparable](set map[K]bool, key K) bool {
	set[key] = !set[key]
	return set[key]
}

func (m *model) setHidden(a *actor, c *conn) {
	m.must(m.g.SetHidden(a.Actor, c.Conn, toggle(a.hiddenFrom, c)))
}

func (m *model) setHiddenFromGroup(a *actor, _ *conn) {
	name := pick(m, groups)
	m.must(m.g.SetHiddenFromGroup(a.Actor, name, toggle(a.hiddenGroups, name)))
	delete(a.hiddenAsFormer, name)
}

func (m *model) setOwnerOnly(a *actor, _ *conn) {
	a.ownerOnly = m.oneIn(3)
	m.must(m.g.SetOwnerOnly(a.Actor, a.ownerOnly))
}

func (m *model) setScope(a *actor, _ *conn) {
	a.scope = graph.Scope(m.IntN(3))
	m.must(m.g.SetScope(a.Actor, a.scope))
}

func (m *model) setLevel(a *actor, _ *conn) {
	a.level = pick(m, levels)
	m.must(m.g.SetLevel(a.Actor, a.level))
}

func (m *model) setInGroup(a *actor, _ *conn) {
	name := pick(m, groups)
	m.must(m.g.SetInGroup(a.Actor, name, toggle(a.groups, name)))
	m.disturb(a)
}

// block changes the filters' answer for one pair, and says so in one of three ways.
func (m *model) block(a *actor, c *conn) {
	toggle(m.blocked, pair{a.Actor, c.Conn})
	for _, n := range append(m.nodes[:], c.node) {
		switch {
		case n == nil || n.filter == nil:
		case m.oneIn(3):
			n.filter.Recheck()
		case m.oneIn(2):
			m.must(n.filter.RecheckActor(a.Actor))
		default:
			m.must(n.filter.RecheckConn(c.Conn))
		}
	}
}

func (m *model) addToOwnNode(a *actor, c *conn) {
	if c.node == nil {
		m.setNodeFor(a, c)
	}
	m.disturb(a)
	if toggle(c.inNode, a) {
		c.node.Add(a.Actor)
	} else {
		c.node.Remove(a.Actor)
	}
}
