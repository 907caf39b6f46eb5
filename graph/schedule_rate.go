package graph

// A rate is how often a watch wants an actor's changes.
type rate struct {
	period  int32 // zero for whenever they are published
	limited bool  // only at a limiter's turn
}

// rateOf returns a watch's rate for the actor in one of its slots.
func (g *Graph) rateOf(c *conn, wt *watch, slot uint8, scratch *paceScratch) rate {
	period := 0
	if wt.paced {
		for _, p := range g.findPaces(c, wt, 1<<slot, scratch) {
			if p.slots != 0 {
				period = p.period
			}
		}
	}
	return g.rateAtPace(c, wt, slot, period)
}

// rateAtPace is rateOf, given the period from the watch's pacer.
func (g *Graph) rateAtPace(c *conn, wt *watch, slot uint8, period int) rate {
	index := wt.block.actors[slot].Index
	if !g.actors[index].is(perConnPeriod) && !wt.paced {
		return rate{}
	}
	config := &wt.block.list.config
	period = max(period, g.settingsOn(index, c.handle).PeriodFrames, config.Period)
	return rate{int32(period), config.PerFrame > 0}
}

// A pace is the slots of a block to which a pacer gives one period.
type pace struct {
	period int
	slots  uint64
}

type paceScratch struct {
	paces []pace
	rings []uint64
}

// findPaces sorts some of a paced watch's slots by period. A slot that is in none
// of the paces is not slowed.
func (g *Graph) findPaces(c *conn, wt *watch, slots uint64, s *paceScratch) []pace {
	s.paces = s.paces[:0]
	if len(c.viewpoints) == 0 {
		return nil
	}
	b, from := wt.block, c.gathered[wt.listIndex].wrapping()
	slots &^= g.favouredSlots(c, b)
	if from.bands != nil && b.columns != nil {
		g.measureBands(from.bands, b, slots&^b.precise, c.viewpoints, s)
		slots &= b.precise
	}
	if slots != 0 {
		g.askPacer(*from.pacer, b, slots, c.viewpoints, s)
	}
	return s.paces
}

// favouredSlots returns those of a connection's pawn and view targets.
func (g *Graph) favouredSlots(c *conn, b *block) uint64 {
	slots := g.slotIn(b, c.pawn)
	for i := range c.viewers {
		if target := c.viewers[i].Target; target != c.pawn {
			slots |= g.slotIn(b, target)
		}
	}
	return slots
}

// slotIn returns the bit of an actor's slot in a block, or zero.
func (g *Graph) slotIn(b *block, a Actor) uint64 {
	if g.Alive(a) {
		for p := range g.places(a.Index) {
			if p.block == b {
				return 1 << p.slot
			}
		}
	}
	return 0
}

// askPacer adds slots to the paces one by one. If the pacer panics, the rest are left out.
func (g *Graph) askPacer(pacer Pacer, b *block, slots uint64, viewpoints []Viewpoint, s *paceScratch) {
	defer g.faults.catch("a pacer")
	for ; slots != 0; slots &= slots - 1 {
		position, shortest := g.actors[b.actors[lowestSlot(slots)].Index].position, MaxPeriod
		for i := range viewpoints {
			shortest = min(shortest, pacer(viewpoints[i], position))
		}
		s.add(max(shortest, 1), slots&-slots)
	}
}

func (s *paceScratch) add(period int, slots uint64) {
	for i := range s.paces {
		if s.paces[i].period == period {
			s.paces[i].slots |= slots
			return
		}
	}
	s.paces = append(s.paces, pace{period, slots})
}
