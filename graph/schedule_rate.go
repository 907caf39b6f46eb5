package graph

import "github.com/repgraph/repgraph/internal/cull"

// A rate is how often a watch wants an actor's changes.
type rate struct {
	period  int32 // zero for whenever they are published
	limited bool  // only at a limiter's turn
}

// rateOf returns a watch's rate for an actor, given the period from its pacer.
func (g *Graph) rateOf(c *conn, wt *watch, index uint32, pace int32) rate {
	if !g.actors[index].is(perConnPeriod) && !wt.paced {
		return rate{}
	}
	config := &wt.block.list.config
	period := max(g.settingsOn(index, c.handle).PeriodFrames, config.Period)
	return rate{max(int32(period), pace), config.PerFrame > 0}
}

// rateOfSlot is rateOf for one slot, whose pacer has yet to be asked.
func (g *Graph) rateOfSlot(c *conn, wt *watch, slot uint8, scratch *paces) rate {
	var pace int32
	if wt.paced {
		g.paceSlots(c, wt, 1<<slot, scratch)
		pace = scratch[slot]
	}
	return g.rateOf(c, wt, wt.block.actors[slot].Index, pace)
}

// paces are a pacer's periods for a block's slots.
type paces [cull.Lanes]int32

// paceSlots asks a watch's pacer about some slots. If it panics, those that are
// left are not slowed.
func (g *Graph) paceSlots(c *conn, wt *watch, slots uint64, periods *paces) {
	defer g.faults.catch("a pacer")
	*periods = paces{}
	for ; slots != 0 && len(c.viewpoints) > 0; slots &= slots - 1 {
		slot := lowestSlot(slots)
		a := wt.block.actors[slot]
		if c.isPawnOrTarget(a) {
			continue
		}
		pacer, shortest := *c.gathered[wt.listIndex].pacer, MaxPeriod
		for i := range c.viewpoints {
			shortest = min(shortest, pacer(c.viewpoints[i], g.actors[a.Index].position))
		}
		periods[slot] = int32(max(shortest, 0))
	}
}
