package graph

// An override is what one connection changes of an actor's settings.
type override struct {
	settings []Setting
	resolved Settings
}

// overrides are an actor's, with what the graph needs to know of them as a whole.
type overrides struct {
	byConn map[Conn]*override
	// eagerness is the negative of a period.
	eagerness, reach greatest
}

func (s *overrides) shortestPeriod() int { return int(-s.eagerness.value) }

func (s *overrides) add(on Conn, o *override) {
	s.byConn[on] = o
	s.count(o)
}

func (s *overrides) count(o *override) {
	s.eagerness.add(-float64(o.resolved.PeriodFrames))
	s.reach.add(o.resolved.reach())
}

// remove returns the settings that a connection had.
func (s *overrides) remove(on Conn) []Setting {
	o := s.byConn[on]
	if o == nil {
		return nil
	}
	delete(s.byConn, on)
	s.eagerness.remove(-float64(o.resolved.PeriodFrames))
	s.reach.remove(o.resolved.reach())
	if s.eagerness.times == 0 || s.reach.times == 0 {
		s.recount()
	}
	return o.settings
}

// resolve follows a change in the settings that they override.
func (s *overrides) resolve(base *Settings, tickRate int) {
	for _, o := range s.byConn {
		o.resolved = base.with(tickRate, o.settings)
	}
	s.recount()
}

func (s *overrides) recount() {
	s.eagerness, s.reach = greatest{}, greatest{}
	for _, o := range s.byConn {
		s.count(o)
	}
}

// greatest is that of some values, and how many times it occurs. When that falls to
// zero, they must all be added again.
type greatest struct {
	value float64
	times int
}

func (g *greatest) add(value float64) {
	if g.times == 0 || value > g.value {
		*g = greatest{value: value}
	}
	if value == g.value {
		g.times++
	}
}

func (g *greatest) remove(value float64) {
	if value == g.value {
		g.times--
	}
}
