package graph

import (
	"cmp"
	"math"
	"slices"
)

// An Explanation says why an actor is or is not relevant to a connection. It
// describes the last step, so ask for it before changing the world again.
type Explanation struct {
	_ struct{}

	Actor    Actor
	Conn     Conn
	Class    string
	Route    []string // its class's, unless having an owner has taken it off that
	Settings Settings // on this connection
	Dormancy Dormancy
	Carrier  Actor // what it rides on, without which it is not relevant
	Owner    Conn

	// Remote says that a gateway plans the connection. The game server has then asked the nodes and
	// filters afresh. It knows nothing of what the client has, so hysteresis holds nothing.
	Remote   bool
	Relevant bool
	// Cause is the one thing that decides that. Also has whatever would still keep
	// the actor away once that was put right.
	Cause Cause
	Also  []Cause

	Status  Status
	Channel Channel // zero unless the client has the actor
	Veto    Veto
	// Distance is to the nearest viewer; it is infinite if there is none.
	Distance float64
	// Sources are the ways in which the actor was gathered for the connection.
	Sources []Source

	// Changed says that there are changes the connection has not been sent.
	Changed bool
	// NextDue is the first frame in which those changes, or one made now, can be
	// sent. It is zero if that waits for a turn, a flush or the actor's return.
	NextDue Frame
	// ClosesAt is the frame in which a [StatusClosing] actor leaves, or zero for never.
	ClosesAt Frame
	// Overdue is for how many frames its enter or update has been due and has not fitted.
	Overdue int

	lacksChannel bool         // it waits, and the connection has all that it may
	ofCarrier    *Explanation // if its carrier is a cause
}

// A Source is one list, given to a connection, that has an actor in it.
type Source struct {
	_ struct{}

	Node        string // the node that named the list; or
	Parent      Actor  // the actor whose dependents and riders it holds; or
	Own         bool   // it is the connection's pawn or property; or
	CarriesPawn bool   // the connection's pawn rides on it; or none, if the connection sees all
	// Holds says that this source makes the actor relevant. If not, it is out of
	// range, filtered out or vetoed.
	Holds, OutOfRange, FilteredOut bool
}

// Explain says why an actor is or is not relevant to a connection.
func (g *Graph) Explain(a Actor, on Conn) (Explanation, error) {
	c := g.conn(on)
	switch {
	case !g.Alive(a):
		return Explanation{}, errorAbout(a, ErrStale)
	case c == nil:
		return Explanation{}, errorAbout(on, ErrStale)
	case c.remote:
		return *g.newForecast(c).explain(a), nil
	}
	return g.explain(a, c), nil
}

// newExplanation returns one that has yet to be given its sources and causes.
func (g *Graph) newExplanation(a Actor, c *conn) Explanation {
	on, d, ch := c.handle, &g.details[a.Index], &c.channels[c.channelOf(a)]
	e := Explanation{
		Actor: a, Conn: on, Class: d.class.name,
		Settings: *g.settingsOn(a.Index, on), Dormancy: d.dormancy, Carrier: g.Carrier(a), Owner: g.Owner(a),
		Remote: c.remote, Relevant: ch.is(relevant), Status: ch.status(), Channel: g.Channel(a, on),
		Distance: math.Inf(1), Overdue: c.overdue(c.channelOf(a), g.frame),
	}
	if len(g.routeOf(a)) > 0 {
		e.Route = slices.Clone(d.class.Route)
	}
	if !c.SeesAll {
		e.Veto = g.veto(a.Index, c)
	}
	if len(c.viewpoints) > 0 {
		e.Distance = math.Sqrt(g.distanceSq(a.Index, e.Settings.Cull2D, c.viewpoints))
	}
	return e
}

func (g *Graph) explain(a Actor, c *conn) Explanation {
	e, d, ch := g.newExplanation(a, c), &g.details[a.Index], &c.channels[c.channelOf(a)]
	if !e.Relevant && e.Carrier != (Actor{}) && !c.channels[c.channelOf(e.Carrier)].is(relevant) {
		e.ofCarrier = new(g.explain(e.Carrier, c))
	}
	ways, period, pendingTurn := g.explainSources(&e, c)
	g.findCauses(&e, c, ways)
	switch e.Status {
	case StatusOpen:
		e.Changed = ch.is(owed) || c.isQueued(e.Channel) || d.schedule != nil && d.schedule.since != 0 && d.schedule.changedAt > c.frameOf(ch.sentAt)
		e.NextDue = g.nextDue(c, ch, period)
		if pendingTurn != never {
			e.Changed, e.NextDue = true, min(cmp.Or(e.NextDue, never), pendingTurn)
		}
	case StatusWaiting:
		e.Changed, e.NextDue, e.lacksChannel = true, g.frame, g.isFull(c)
	case StatusClosing:
		if e.Settings.CloseFrames != NeverClose {
			e.ClosesAt = c.frameOf(ch.due) + Frame(e.Settings.CloseFrames) - 1
		}
	}
	return e
}

// explainSources returns what each source goes by; the shortest period of those that hold the
// actor, or zero if they all wait for turns; and the first turn of a change that waits in one.
func (g *Graph) explainSources(e *Explanation, c *conn) (ways []Cause, period int, pendingTurn Frame) {
	pendingTurn = never
	for p := range g.places(e.Actor.Index) {
		for _, watches := range [][]watch{c.watches, c.dependents} {
			for i := range watches {
				wt := &watches[i]
				if wt.block != p.block {
					continue
				}
				s := Source{Holds: wt.held>>p.slot&1 != 0}
				s.OutOfRange = !s.Holds && wt.inner>>p.slot&1 == 0
				s.FilteredOut = wt.filtered && (wt.asked&^wt.allowed)>>p.slot&1 != 0
				var node *entry
				if wt.parent != 0 {
					s.Parent = c.channels[wt.parent].actor
				} else if node = c.gathered[wt.listIndex].node; node != nil {
					s.Node = node.name
				} else {
					s.Own, s.CarriesPawn = p.block.list == c.own, p.block.list == c.underfoot
				}
				e.Sources, ways = append(e.Sources, s), append(ways, e.causeOf(s, node, p.block.list))
				pendingTurn = min(pendingTurn, wt.pendingTurn(p.slot, g.frame))
				if r := g.rateOf(c, wt, p.slot, new(paceScratch)); s.Holds && !r.limited && (period == 0 || int(r.period) < period) {
					period = max(int(r.period), 1)
				}
			}
		}
	}
	return ways, period, pendingTurn
}

func (g *Graph) nextDue(c *conn, ch *channel, period int) Frame {
	index := ch.actor.Index
	due, s := g.frame, g.details[index].schedule
	switch {
	case c.isQueued(c.channelOf(ch.actor)):
		return due
	case ch.is(owed) && ch.due != farOff:
		return max(c.frameOf(ch.due), due)
	case period == 0, s != nil && s.period == 0:
		return 0
	case (g.awaitsFlush(index) || g.asleepOn(index, c.handle)) && !s.flushed:
		return 0
	case s != nil && s.due != 0:
		due = s.due
	case s != nil:
		due = nextFrame(due, s.period, s.phase)
	}
	if period > 1 {
		due = max(due, g.nextTurn(c, ch, g.frame, period))
	}
	return due
}
