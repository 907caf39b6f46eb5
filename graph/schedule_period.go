package graph

import "cmp"

// nextFrame returns the first frame, from the one given, that leaves phase when
// divided by period.
func nextFrame(from Frame, period, phase int) Frame {
	p := Frame(period)
	return from + (Frame(phase)%p+p-from%p)%p
}

// reschedule works out when an actor's changes are published: as often as the most
// eager of its lists and connections wants them.
func (g *Graph) reschedule(index uint32) {
	actor, d := &g.actors[index], &g.details[index]
	own := actor.settings.PeriodFrames
	period, phase := 0, int(d.serial%MaxPeriod)
	differ, limited, listed := d.dormancy == PartlyDormant || actor.is(overridden), false, false
	if actor.is(overridden) {
		own = min(own, d.extras.overrides.shortestPeriod())
	}
	for p := range g.places(index) {
		config := &p.block.list.config
		listed = true
		if config.PerFrame > 0 {
			limited = true
			continue
		}
		wanted := max(own, config.Period)
		differ = differ || period != 0 && wanted != period
		offset := int(d.serial % MaxPeriod)
		if config.Period > own {
			offset = max(config.Phase, 0)
		}
		// The phase breaks a tie, since the order of places changes at any move.
		if period == 0 || wanted < period || wanted == period && offset < phase {
			period, phase = wanted, offset
		}
	}
	if !listed {
		period = own
	}
	direct := !actor.is(delayed | perConnPeriod)
	actor.set(perConnPeriod, differ || limited && period != 0)
	actor.set(delayed, period != 1 || g.awaitsFlush(index))
	if !actor.is(delayed|perConnPeriod) && d.schedule == nil {
		return
	}
	s := g.scheduleFor(index)
	if s.period != period || s.phase != phase {
		s.period, s.phase, s.due = period, phase, 0
	}
	if direct && actor.is(delayed|perConnPeriod) && actor.publishedAt == g.frame {
		// Its slots are dirty already, with a change that the schedule never saw.
		s.since, s.changedAt = cmp.Or(s.since, g.frame), g.frame
		g.publish(index, byTurn)
	}
	g.enqueue(index)
}

func (g *Graph) awaitsFlush(index uint32) bool {
	return g.actors[index].is(sleeping) && !g.actors[index].settings.AutoFlush
}

// enqueue arranges for what an actor has pending to be published. That happens
// in the step, so that lists and settings can change freely until then.
func (g *Graph) enqueue(index uint32) {
	s, a := g.details[index].schedule, g.handle(index)
	if g.awaitsFlush(index) && !s.flushed {
		return
	}
	if (s.since != 0 || s.flushed) && s.due == 0 && s.period != 0 {
		s.due = nextFrame(g.frame, s.period, s.phase)
		if s.since != 0 && !g.awaitsFlush(index) { // a new phase must not put an old change off
			s.due = min(s.due, max(g.frame, s.since+Frame(s.period)-1))
		}
		slot := &g.pending.wheel[s.due%Frame(len(g.pending.wheel))]
		if n := len(g.pending.spare); *slot == nil && n > 0 {
			*slot, g.pending.spare = g.pending.spare[n-1], g.pending.spare[:n-1]
		}
		*slot = append(*slot, a)
	}
	if s.wantsTurn || s.flushed {
		g.queueForTurn(a, s)
	}
}

// publishDue publishes the changes whose time has come.
func (g *Graph) publishDue() {
	size := Frame(len(g.pending.wheel))
	slot := &g.pending.wheel[g.frame%size]
	later := (*slot)[:0]
	for _, a := range *slot {
		if !g.Alive(a) {
			continue
		}
		switch due := g.details[a.Index].schedule.due; {
		case due == g.frame:
			g.publish(a.Index, 0)
		case due != 0 && due%size == g.frame%size:
			later = append(later, a)
		}
	}
	*slot = later
	if later != nil && len(later) == 0 {
		*slot, g.pending.spare = nil, append(g.pending.spare, later)
	}
	g.giveTurns()
}
