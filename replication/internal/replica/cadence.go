package replica

import (
	"math"
	"slices"
)

// A cadence learns how often an actor comes while it moves.
type cadence struct {
	lastMove float64
	gaps     [5]float64 // the latest first; zero until known
	// usual is the common gap, and longest the most that is not put down to a loss or a rest. Both are in frames.
	usual, longest float64
	// spread is by how many frames an update may miss its turn, as it does under a budget.
	spread float64
}

func newCadence(frame float64) cadence { return cadence{lastMove: frame, usual: 1, longest: 1} }

// noteMove takes the frame of a record that moved the actor. A gap of over a second is a rest,
// and any one gap may be a loss or a pause, unless it is known to be the server's pace.
func (c *cadence) noteMove(frame float64, tickRate int, paced bool) {
	const irregularity = 1.5
	gap, limit := frame-c.lastMove, float64(tickRate)
	c.lastMove = frame
	if paced {
		limit *= 2
	}
	if gap <= 0 || gap > limit {
		return
	}
	if paced && gap > irregularity*c.usual {
		c.gaps = [len(c.gaps)]float64{gap}
	}
	copy(c.gaps[1:], c.gaps[:])
	c.gaps[0] = gap

	sorted := c.gaps
	slices.Sort(sorted[:])
	known := sorted[slices.IndexFunc(sorted[:], func(gap float64) bool { return gap > 0 }):]
	c.usual = known[(len(known)-1)/2]
	c.spread = 0
	for _, gap := range known {
		if gap <= irregularity*c.usual {
			c.longest, c.spread = gap, max(c.spread, 2*math.Abs(gap-c.usual))
		}
	}
}

// lag returns by how many seconds more than others the actor must be drawn in the past. That
// is the wait for its next update, and a margin for one that is lost or comes later than before.
func (c *cadence) lag(tickRate int) float64 {
	const widestMargin = 0.1
	wait := (c.longest - 1) / float64(tickRate)
	return wait + min(wait, max(widestMargin-1/float64(tickRate), 0))
}

// reach returns for how many frames the actor may be extrapolated: two of its gaps, but
// from a quarter to a half of a second.
func (c *cadence) reach(tickRate int) float64 {
	return min(max(2*c.usual, float64(tickRate)/4), float64(tickRate)/2)
}
