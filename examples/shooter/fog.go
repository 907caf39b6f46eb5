package main

import (
	"math"

	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

const (
	sightRange = 50
	wallEnd    = 10 // a screen that blocks only sight stands on x = 0, from y = -wallEnd to wallEnd
)

// spotted is the policy's predicate: a client gets a soldier whom any of its team can see.
func (g *game) spotted(c *replication.Conn, target replication.Actor[soldier]) bool {
	team := soldiers.Pawn(c).Get().Team
	for mate := range soldiers.All(g.server) {
		if mate.Get().Team == team && inSight(mate.Get().Pos, target.Get().Pos) {
			return true
		}
	}
	return false
}

func inSight(from, to spatial.Vec3) bool {
	if from.Distance(to) > sightRange {
		return false
	}
	if (from.X < 0) == (to.X < 0) {
		return true
	}
	crossing := from.Y + (to.Y-from.Y)*from.X/(from.X-to.X)
	return math.Abs(crossing) > wallEnd
}
