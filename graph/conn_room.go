package graph

import "slices"

// A connection's small arrays start out inside its record, and move to the heap only if
// they outgrow their room. In a large world nearly every read of a connection's frame
// misses the cache, and those that are close together miss as one.

// viewRoom is for the arrays that findWork reads.
type viewRoom struct {
	viewers    [1]Viewer
	viewpoints [1]Viewpoint
	keys       [28]watchKey
}

// planRoom is for those that makePlan reads.
type planRoom struct {
	marks           [8]channelMarks
	closing         [8]closingChannel
	confirmed, owed [8]Channel
}

func (c *conn) moveIntoRoom() {
	view, plan := &c.viewRoom, &c.planRoom
	c.viewers, c.viewpoints, c.keys = view.viewers[:0], view.viewpoints[:0], view.keys[:0]
	c.marks, c.closing = plan.marks[:1], plan.closing[:0]
	c.confirmed, c.owed = plan.confirmed[:0], plan.owed[:0]
	c.anchor.shell.blocks = c.shellRoom[:0]
}

// reserveWatches makes room at one go for a connection's first lists, and a few more.
func (c *conn) reserveWatches(lists int) {
	if cap(c.watches) == 0 {
		lists += lists/4 + 1
		c.watches, c.gathered = slices.Grow(c.watches, lists), slices.Grow(c.gathered, lists)
	}
}
