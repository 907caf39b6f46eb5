package service

import (
	"maps"
	"slices"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/graph"
)

// A connection holds one client's plan in the game's IDs. Each is filled by
// whichever worker plans it, and they are packed in order afterwards, so that
// the reply does not depend on the workers.
type connection struct {
	id     connID
	handle graph.Conn
	levels map[string]bool // those loaded, to count them

	lostLeaves map[actorID]pb.Reason

	leaves, enters, updates []actorID
	reasons                 []pb.Reason
	complete, announced     bool
}

func (c *connection) noteLevel(name string, loaded bool) {
	if c.levels == nil {
		c.levels = map[string]bool{}
	}
	c.levels[name] = true
	if !loaded {
		delete(c.levels, name)
	}
}

// oweLeave has the next plan repeat a leave. Of two for one actor, a removal
// outranks a stale copy.
func (c *connection) oweLeave(id actorID, reason pb.Reason) {
	if c.lostLeaves == nil {
		c.lostLeaves = map[actorID]pb.Reason{}
	}
	if _, owed := c.lostLeaves[id]; !owed || reason != pb.Reason_REASON_KEPT {
		c.lostLeaves[id] = reason
	}
}

// take copies a plan, given the game's IDs by actor index.
func (c *connection) take(p *graph.Plan, ids []actorID) {
	c.leaves, c.reasons, c.complete = c.leaves[:0], c.reasons[:0], p.Complete
	for _, l := range p.Leaves {
		c.leaves, c.reasons = append(c.leaves, ids[l.Actor.Index]), append(c.reasons, reasonOf(l))
	}
	if c.lostLeaves != nil {
		c.repeatLeaves()
	}
	c.enters = c.enters[:0]
	for _, e := range p.Enters {
		c.enters = append(c.enters, ids[e.Actor.Index])
	}
	updates := slices.Grow(c.updates[:0], len(p.Updates))[:len(p.Updates)]
	for i, u := range p.Updates {
		updates[i] = ids[u.Actor.Index]
	}
	c.updates = updates
}

// repeatLeaves adds the lost leaves that no new one has overtaken.
func (c *connection) repeatLeaves() {
	for _, id := range c.leaves {
		delete(c.lostLeaves, id)
	}
	for _, id := range slices.Sorted(maps.Keys(c.lostLeaves)) {
		c.leaves, c.reasons = append(c.leaves, id), append(c.reasons, c.lostLeaves[id])
	}
	c.lostLeaves = nil
}

func reasonOf(l graph.Leave) pb.Reason {
	switch {
	case l.Kept:
		return pb.Reason_REASON_KEPT
	case l.Unseen:
		return pb.Reason_REASON_TORN_OFF_UNSEEN
	}
	return pb.Reason(l.Reason) // the graph's values are part of the protocol
}

// appendTo adds the connection's row to a reply, if it has anything to hear.
func (c *connection) appendTo(p *pb.Plans) {
	if c.complete && !c.announced {
		p.Completed, c.announced = append(p.Completed, c.id), true
	}
	if len(c.leaves)+len(c.enters)+len(c.updates) == 0 {
		return
	}
	p.Connection = append(p.Connection, c.id)
	p.LeaveCount = append(p.LeaveCount, uint32(len(c.leaves)))
	p.EnterCount = append(p.EnterCount, uint32(len(c.enters)))
	p.UpdateCount = append(p.UpdateCount, uint32(len(c.updates)))
	p.Leaves, p.Reasons = append(p.Leaves, c.leaves...), append(p.Reasons, c.reasons...)
	p.Enters, p.Updates = append(p.Enters, c.enters...), append(p.Updates, c.updates...)
}
