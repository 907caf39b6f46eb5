package graph_test

import (
	"cmp"
	"slices"

	"github.com/repgraph/repgraph/graph"
)

// A client is what a connection has been told.
type client struct {
	stays     map[graph.Actor]*stay
	numbers   map[graph.Channel]*stay // in use, or not yet released
	credit    float64
	started   bool
	completed bool
}

// A stay is one actor on one client.
type stay struct {
	actor   *actor
	channel graph.Channel
	sources []source

	relevant, entered, known, kept bool
	goneSince                      graph.Frame
	firstView                      bool // it has waited since the connection's first frame
	listed, updated                bool // in this frame's plan
	calls
	timing
}

func newClient() client {
	return client{stays: map[graph.Actor]*stay{}, numbers: map[graph.Channel]*stay{}}
}

func (c *client) stay(a *actor) *stay {
	if c.stays[a.Actor] == nil {
		c.stays[a.Actor] = &stay{actor: a}
	}
	return c.stays[a.Actor]
}

func (c *client) free(s *stay) {
	delete(c.numbers, s.channel)
	s.channel = 0
}

func (c *client) count(counts func(*stay) bool) (n int) {
	for _, s := range c.stays {
		if counts(s) {
			n++
		}
	}
	return n
}

func isEntered(s *stay) bool { return s.entered }
func isWaiting(s *stay) bool { return s.relevant && !s.entered }

func (m *model) checkPlan(c *conn, p *graph.Plan) {
	if p.Frame != m.frame || p.Complete != c.completed {
		m.failf("%v: the plan is for frame %d, and complete: %v", c.Conn, p.Frame, p.Complete)
	}
	m.judgeRelevancy(c)
	m.checkLeaves(c, p)
	m.checkCalls(c, p)
	for _, l := range p.Leaves {
		if l.Reason == graph.TornOff && c.OrdersTearOffs {
			m.checkParent(c, c.stays[l.Actor], l.After)
		}
	}
	roomy := m.checkBudget(c, p)
	m.checkEnters(c, p, roomy)
	m.checkUpdates(c, p, roomy)
	m.checkExplanations(c)

	c.started = c.admitted
	c.completed = c.completed || c.admitted && (c.count(func(s *stay) bool { return s.firstView }) == 0 ||
		!c.SeesAll && c.count(isEntered) >= m.config.MaxChannels)
	for handle, s := range c.stays {
		s.calls, s.listed, s.updated = calls{}, false, false
		if !s.known && !c.ManualRelease {
			c.free(s)
		}
		if s.actor.dead {
			delete(c.stays, handle)
		}
	}
}

func (m *model) judgeRelevancy(c *conn) {
	for _, a := range m.actors {
		c.stay(a).add(a.calls)
	}
	for _, s := range c.stays {
		s.sources = m.sources(s.actor, c)
	}
	for _, s := range c.stays {
		relevant := len(s.sources) > 0 && !s.actor.tearing
		if relevant != s.relevant {
			s.goneSince = m.frame
			s.disturb(m.frame)
		}
		s.relevant, s.firstView = relevant, relevant && !s.entered && (s.firstView || !c.started)
	}
}

// dueLeave returns the leave that a stay must get in this frame, without its
// actor and channel, or the zero Leave.
func (m *model) dueLeave(s *stay, c *conn) graph.Leave {
	a, settings := s.actor, m.settings(s.actor, c)
	switch {
	case !s.known && a.tearing && len(s.sources) > 0:
		return graph.Leave{Reason: graph.TornOff, Unseen: true}
	case !s.known || s.relevant:
	case a.dead:
		return graph.Leave{Reason: graph.Destroyed}
	case veto(a, c) != 0 || a.tearing:
		return graph.Leave{Reason: cmp.Or(veto(a, c), graph.TornOff)}
	case !s.kept && (!s.entered || int(m.frame-s.goneSince)+1 >= settings.CloseFrames):
		return graph.Leave{Reason: graph.Relevancy, Kept: settings.Keep}
	}
	return graph.Leave{}
}

func (m *model) checkLeaves(c *conn, p *graph.Plan) {
	due := c.count(func(s *stay) bool { return m.dueLeave(s, c) != graph.Leave{} })
	for _, l := range p.Leaves {
		s := m.list(c, l.Actor, l.Channel)
		want := m.dueLeave(s, c)
		want.Actor, want.Channel, want.After = l.Actor, l.Channel, l.After
		if l != want {
			m.failf("%v: got leave %+v, want %+v", c.Conn, l, want)
		}
		s.entered, s.known, s.kept = false, l.Kept, l.Kept
		m.claim(c, s, l.Channel)
	}
	if len(p.Leaves) != due {
		m.failf("%v: got leaves %+v, want %d", c.Conn, p.Leaves, due)
	}
}

// list checks that an actor is in a plan once, under a number that is its own.
func (m *model) list(c *conn, a graph.Actor, number graph.Channel) *stay {
	s := m.stayOn(c, a, number)
	if s.listed {
		m.failf("%v: %v is in the plan twice", c.Conn, a)
	}
	s.listed = true
	return s
}

func (m *model) stayOn(c *conn, a graph.Actor, number graph.Channel) *stay {
	s := c.stays[a]
	if s == nil || number == 0 || cmp.Or(s.channel, number) != number || cmp.Or(c.numbers[number], s) != s {
		m.failf("%v: %v may not have channel %d", c.Conn, a, number)
	}
	return s
}

func (m *model) claim(c *conn, s *stay, number graph.Channel) {
	m.stayOn(c, s.actor.Actor, number)
	s.channel, c.numbers[number] = number, s
}

func (m *model) enter(c *conn, s *stay, number graph.Channel) {
	m.claim(c, s, number)
	s.entered, s.known, s.kept, s.firstView, s.forced = true, true, false, false, false
	s.oldest, s.lost = 0, false
	s.disturb(m.frame)
}

func (m *model) checkCalls(c *conn, p *graph.Plan) {
	reaches := func(s *stay) bool { return s.called && s.relevant && (s.opens || s.known && !s.kept) }
	for i, call := range p.Calls {
		s := m.stayOn(c, call.Actor, call.Channel)
		isAwaited := slices.ContainsFunc(p.Calls[i:], func(o graph.Call) bool { return o.After == call.Channel }) ||
			slices.ContainsFunc(p.Leaves, func(l graph.Leave) bool { return l.After == call.Channel })
		opensForDependent := s.relevant && call.Enters && isAwaited
		if !reaches(s) && !opensForDependent || call.Enters == s.entered {
			m.failf("%v: unexpected call %+v", c.Conn, call)
		}
		s.called = false
		if call.Enters {
			m.checkParent(c, m.list(c, call.Actor, call.Channel), call.After)
			m.enter(c, s, call.Channel)
		}
	}
	if n := c.count(reaches); n > 0 {
		m.failf("%v: %d calls are missing from %+v", c.Conn, n, p.Calls)
	}
}

// checkParent checks that a dependent enters after a relevant parent, if it has one.
func (m *model) checkParent(c *conn, s *stay, after graph.Channel) {
	hasParent, follows := false, false
	for _, a := range s.actor.parents {
		if parent := c.stay(a); parent.relevant {
			hasParent = true
			follows = follows || parent.entered && parent.channel == after || !parent.entered && parent.listed
		}
	}
	if hasParent != follows || hasParent != (after != 0) {
		m.failf("%v: %v enters after channel %d, which is no parent's that has entered", c.Conn, s.actor.Actor, after)
	}
}

func (m *model) checkEnters(c *conn, p *graph.Plan, roomy bool) {
	due := c.count(isWaiting)
	if !c.admitted {
		due = 0
	}
	if !c.SeesAll {
		due = min(due, max(m.config.MaxChannels-c.count(isEntered), 0))
	}
	if len(p.Enters) > due || roomy && len(p.Enters) < due {
		m.failf("%v: got enters %+v, want %d", c.Conn, p.Enters, due)
	}
	ordinary := 0
	for _, e := range p.Enters {
		s := m.list(c, e.Actor, e.Channel)
		if !isWaiting(s) {
			m.failf("%v: unexpected enter %+v", c.Conn, e)
		}
		m.checkParent(c, s, e.After)
		if !slices.Contains(p.Unsent, e.Channel) {
			m.enter(c, s, e.Channel)
		}
		if !c.favours(s.actor) {
			ordinary++
		}
	}
	for _, s := range c.stays {
		if ordinary > 0 && isWaiting(s) && !s.listed && c.favours(s.actor) && len(s.actor.parents) == 0 {
			m.failf("%v: others enter while its own %v waits", c.Conn, s.actor.Actor)
		}
	}
}

// checkBudget keeps a bucket of its own, so that no window of frames can exceed
// its share by more than a burst and an overrun. It reports whether the budget
// is so large that all must fit.
func (m *model) checkBudget(c *conn, p *graph.Plan) (roomy bool) {
	rate := cmp.Or(c.bandwidth, m.config.Bandwidth)
	if (rate == graph.Unlimited) != (p.Budget == graph.Unlimited) {
		m.failf("%v: a budget of %d at a bandwidth of %d", c.Conn, p.Budget, rate)
	}
	if rate == graph.Unlimited {
		c.credit = 0
		return true
	}
	perFrame := float64(rate) / float64(m.config.TickRate)
	c.credit = min(c.credit+perFrame, perFrame*float64(m.config.BurstFrames))
	if p.Budget != int(max(c.credit, 0)) {
		m.failf("%v: a budget of %d with a credit of %g", c.Conn, p.Budget, c.credit)
	}
	enters, updates := 0, 0
	for _, e := range p.Enters {
		if enters >= p.Budget || len(p.Updates) > 0 && enters >= (p.Budget+1)/2 {
			m.failf("%v: enters go on after %d bytes of %d", c.Conn, enters, p.Budget)
		}
		enters += c.stays[e.Actor].actor.enterCost
	}
	for _, u := range p.Updates {
		if min(enters, p.Budget/2)+updates > p.Budget {
			m.failf("%v: updates go on after %d and %d bytes of %d", c.Conn, enters, updates, p.Budget)
		}
		updates += c.stays[u.Actor].actor.updateCost
	}
	if p.Spent < enters+updates || p.SpentOnEnters != enters {
		m.failf("%v: %d and %d bytes are counted as %d, %d on enters", c.Conn, enters, updates, p.Spent, p.SpentOnEnters)
	}
	c.credit -= float64(p.Spent)
	return p.Budget > 200*len(m.actors)+4*len(p.Leaves)+1000
}

func (m *model) checkExplanations(c *conn) {
	if len(m.actors) == 0 {
		return
	}
	s := c.stay(pick(m, m.actors))
	if s.actor.tearing {
		return
	}
	e, err := m.g.Explain(s.actor.Actor, c.Conn)
	m.must(err)
	holds := slices.ContainsFunc(e.Sources, func(s graph.Source) bool { return s.Holds })
	parentTorn := slices.ContainsFunc(m.actors, func(a *actor) bool { return a.tearing })
	if e.Relevant != s.relevant || holds != s.relevant && !parentTorn || e.Status != s.status() ||
		e.Settings != m.settings(s.actor, c) || e.Status == graph.StatusOpen && s.oldest != 0 && !e.Changed {
		m.failf("%+v does not explain %+v", []any{e.Status, e.Changed, e}, *s)
	}
	inRange := e.Distance <= e.Settings.CullDistance
	switch kind := e.Cause.Kind; {
	case kind == graph.CauseVeto && e.Cause.Veto != e.Veto,
		kind == graph.CauseDistance && !e.Relevant && inRange,
		kind == graph.CauseOwner && e.Relevant != (e.Owner == c.Conn),
		kind == graph.CauseNotYet && e.Relevant && holds,
		e.Veto != graph.NoVeto && !slices.Contains([]graph.CauseKind{graph.CauseVeto, graph.CauseCarrier, graph.CauseTornOff}, kind):
		m.failf("%v is not the cause: %v", kind, e)
	}
}

func (s *stay) status() graph.Status {
	switch {
	case s.relevant && s.entered:
		return graph.StatusOpen
	case s.relevant:
		return graph.StatusWaiting
	case s.entered:
		return graph.StatusClosing
	case s.kept:
		return graph.StatusKept
	}
	return graph.StatusAbsent
}
