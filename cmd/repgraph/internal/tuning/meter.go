package tuning

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/kelindar/bitmap"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

const (
	// flickerSeconds is how soon an actor must be back for its leave to count as a flicker.
	flickerSeconds = 2
	// weighedPerFrame is about the most enters and updates that are taken apart in a frame. Past
	// that, some connections are picked at random to stand for all.
	weighedPerFrame = 20_000
	// keptChanges is how many of an actor's are remembered, at least. That bounds the age that an update can be found to have.
	keptChanges = 1024
)

// A meter is the [graph.Probe] of a server that has one worker.
type meter struct {
	server   *replication.Server
	graph    *graph.Graph
	tickRate int
	ranges   valueRanges // nil unless it weighs fields

	classes   map[string]*classMeter
	actors    []actorMeter // by index
	conns     []*connMeter // likewise
	everyConn []*connMeter

	frame    uint32 // from 1
	counting bool   // false in the warm-up
	enters   uint64 // in this frame
	items    int    // likewise, with the updates
	oneIn    int    // of the plans is weighed
	dice     rand.PCG
	unsent   bitmap.Bitmap
}

type classMeter struct {
	Class
	bits  map[string]int64 // by field
	ages  []uint64         // how many updates had each, in frames
	moved float64          // between updates, in all
}

type actorMeter struct {
	handle  graph.Actor
	class   *classMeter
	changes []uint32 // their frames
}

type connMeter struct {
	Connection
	handle   graph.Conn
	channels []channelMeter
	leftAt   map[graph.Actor]uint32

	firstFrame, lastFrame uint32
	bytes                 uint64
	second                uint32
	inSecond              int
}

// A channelMeter is what a connection was last sent of an actor.
type channelMeter struct {
	class    *classMeter // nil if the client does not have it
	frame    uint32
	position spatial.Vec3
}

func newMeter(tickRate int, weighs bool) *meter {
	m := &meter{tickRate: tickRate, classes: map[string]*classMeter{}}
	if weighs {
		m.ranges = valueRanges{}
	}
	return m
}

func (m *meter) attach(s *replication.Server) {
	m.server, m.graph = s, s.Graph()
	s.SetProbe(m)
}

// grown returns a slice that has an index.
func grown[T any](s []T, index uint32) []T {
	return append(s, make([]T, max(int(index)+1-len(s), 0))...)
}

func (m *meter) beginFrame(counting bool) {
	m.frame++
	m.counting, m.oneIn, m.items, m.enters = counting, m.items/weighedPerFrame+1, 0, 0
	if window := uint32(flickerSeconds * m.tickRate); m.frame%window == 0 {
		for _, c := range m.conns {
			if c != nil {
				maps.DeleteFunc(c.leftAt, func(_ graph.Actor, frame uint32) bool { return m.frame-frame > window })
			}
		}
	}
}

func (m *meter) actor(a graph.Actor) *actorMeter {
	m.actors = grown(m.actors, a.Index)
	known := &m.actors[a.Index]
	if known.handle != a {
		name := m.graph.Class(a)
		if m.classes[name] == nil {
			m.classes[name] = &classMeter{Class: Class{Name: name}, bits: map[string]int64{}}
		}
		*known = actorMeter{a, m.classes[name], known.changes[:0]}
	}
	return known
}

func (m *meter) noteChange(a graph.Actor, class *schema.Class, state layout.Ptr) {
	known := m.actor(a)
	if len(known.changes) == 2*keptChanges {
		known.changes = slices.Delete(known.changes, 0, keptChanges)
	}
	known.changes = append(known.changes, m.frame)
	if m.ranges != nil {
		m.ranges.note(class, state)
	}
}

func (m *meter) conn(handle graph.Conn) *connMeter {
	m.conns = grown(m.conns, handle.Index)
	c := m.conns[handle.Index]
	if c != nil && c.handle == handle {
		return c
	}
	if c != nil {
		c.channels, c.leftAt = nil, nil
	}
	c = &connMeter{handle: handle, leftAt: map[graph.Actor]uint32{}}
	if conn := m.server.ConnOf(handle); conn != nil {
		c.Identity = conn.Peer().Identity
		c.Number, _ = strconv.Atoi(conn.Peer().Address) // a rerun gives it the player's number
	}
	m.conns[handle.Index], m.everyConn = c, append(m.everyConn, c)
	return c
}

// Begin implements [graph.Probe].
func (*meter) Begin(graph.Phase) {}

// Planned implements [graph.Probe].
func (m *meter) Planned(p *graph.Plan) {
	c := m.conn(p.Conn)
	m.items += len(p.Enters) + len(p.Updates)
	m.unsent.Clear()
	for _, number := range p.Unsent {
		m.unsent.Set(uint32(number))
	}
	weighs := m.counting && m.ranges != nil && m.dice.Uint64()%uint64(m.oneIn) == 0
	send := func(a graph.Actor, number graph.Channel, note func(*connMeter, graph.Actor, graph.Channel)) {
		if m.unsent.Contains(uint32(number)) {
			return
		}
		if note(c, a, number); weighs {
			bits := m.actor(a).class.bits
			m.server.Tools(introspect.Key{}).Weigh(p, a, number, func(field string, n int) { bits[field] += int64(n * m.oneIn) })
		}
	}
	for _, l := range p.Leaves {
		m.leave(c, l)
	}
	for _, call := range p.Calls {
		if call.Enters {
			m.enter(c, call.Actor, call.Channel)
		}
	}
	for _, e := range p.Enters {
		send(e.Actor, e.Channel, m.enter)
	}
	for _, u := range p.Updates {
		send(u.Actor, u.Channel, m.update)
	}
	if m.counting {
		c.spend(p.Spent, m.frame, m.tickRate)
	}
}

func (c *connMeter) spend(bytes int, frame uint32, tickRate int) {
	if c.firstFrame == 0 {
		c.firstFrame = frame
	}
	if second := frame / uint32(tickRate); second != c.second {
		c.second, c.inSecond = second, 0
	}
	c.lastFrame, c.bytes, c.inSecond = frame, c.bytes+uint64(bytes), c.inSecond+bytes
	c.PeakSecond = max(c.PeakSecond, c.inSecond)
}

func (c *connMeter) channel(number graph.Channel) *channelMeter {
	c.channels = grown(c.channels, uint32(number))
	return &c.channels[number]
}

func (m *meter) enter(c *connMeter, a graph.Actor, number graph.Channel) {
	class := m.actor(a).class
	*c.channel(number) = channelMeter{class, m.frame, m.graph.Position(a)}
	leftAt, hasLeft := c.leftAt[a]
	delete(c.leftAt, a)
	if !m.counting {
		return
	}
	m.enters++
	class.Enters++
	if hasLeft && int(m.frame-leftAt) <= flickerSeconds*m.tickRate {
		class.Flickers++
	}
}

func (m *meter) leave(c *connMeter, l graph.Leave) {
	ch := c.channel(l.Channel)
	if ch.class == nil {
		return
	}
	if m.counting {
		ch.class.Leaves++
	}
	if ch.class = nil; l.Reason == graph.Relevancy {
		c.leftAt[l.Actor] = m.frame
	}
}

func (m *meter) update(c *connMeter, a graph.Actor, number graph.Channel) {
	ch, actor := c.channel(number), m.actor(a)
	last, class := *ch, actor.class
	*ch = channelMeter{class, m.frame, m.graph.Position(a)}
	if !m.counting {
		return
	}
	class.Updates++
	class.moved += ch.position.Distance(last.position)
	// One that only repeats what was lost has no change that is new to the connection.
	if oldest, _ := slices.BinarySearch(actor.changes, last.frame+1); oldest < len(actor.changes) {
		age := m.frame - actor.changes[oldest]
		class.ages = grown(class.ages, age)
		class.ages[age]++
	}
}
