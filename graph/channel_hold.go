package graph

// hold has a watch take up the actor in one of its slots.
func (w *worker) hold(c *conn, wt *watch, slot uint8) {
	a := wt.block.actors[slot]
	actor := &w.g.actors[a.Index]
	number := c.channelFor(a, w.g.numberKindOf(actor))
	w.review(c, number)
	ch := &c.channels[number]
	if actor.is(tearingOff) {
		w.tearOffMatches = append(w.tearOffMatches, tearOffMatch{number, wt.parent})
		return
	}
	if wt.channels == nil {
		wt.channels = w.newColumn()
	}
	wt.channels[slot] = number
	wt.held |= 1 << slot
	c.addHold(number)
	if actor.is(hasDependents) {
		w.parents = append(w.parents, number)
	}
	if actor.publishedAt == w.g.frame || ch.is(owed) {
		w.offers = append(w.offers, offer{number, w.g.rateOf(c, wt, slot, &w.paces)})
	}
}

func (t *channelTable) addHold(number Channel) {
	if ch := &t.channels[number]; ch.flags&allHolds != allHolds {
		ch.flags += oneHold
		return
	}
	if t.surplusHolds == nil {
		t.surplusHolds = map[Channel]int{}
	}
	t.surplusHolds[number]++
}

func (t *channelTable) removeHold(number Channel) {
	if ch := &t.channels[number]; ch.flags&allHolds == allHolds && t.surplusHolds[number] > 0 {
		t.surplusHolds[number]--
	} else {
		ch.flags -= oneHold
	}
}

func (w *worker) review(c *conn, number Channel) {
	if ch := &c.channels[number]; !ch.is(inReview) {
		ch.set(inReview, true)
		w.toReview = append(w.toReview, number)
	}
}

// applyHolds applies the frame's releases, lets dependents follow their parents,
// and then acts on each channel whose holds have changed. Releases come after
// holds, so an actor that moves between lists never goes unheld.
func (w *worker) applyHolds(c *conn) {
	for len(w.released) > 0 || len(w.parents) > 0 {
		for _, number := range w.released {
			w.release(c, number)
		}
		w.released = w.released[:0]
		for i := 0; i < len(w.parents); i++ { //nolint:intrange // it grows on the way
			w.followParent(c, w.parents[i])
		}
		w.parents = w.parents[:0]
	}
	if len(w.tearOffMatches) > 0 {
		w.confirmTearOffs(c)
	}
	for _, number := range w.toReview {
		ch := &c.channels[number]
		ch.set(inReview, false)
		switch held := ch.isHeld(); {
		case held && !ch.is(relevant):
			w.arrive(c, number)
		case !held:
			w.depart(c, number)
		}
		c.reclassify(number)
	}
	w.toReview = w.toReview[:0]
}

func (w *worker) release(c *conn, number Channel) {
	w.review(c, number)
	c.removeHold(number)
	ch := &c.channels[number]
	if ch.isHeld() {
		return
	}
	if ch.is(followed) {
		w.parents = append(w.parents, number)
	}
	if ch.is(relevant) && w.g.actors[ch.actor.Index].is(alive) {
		w.holdByHysteresis(c, ch.actor)
	}
}

// arrive makes an actor relevant: new to the client, or back before it left.
func (w *worker) arrive(c *conn, number Channel) {
	ch, frame := &c.channels[number], w.g.frame
	w.setRelevant(c, ch, true)
	if !ch.is(entered) {
		c.await(number, frame)
		return
	}
	if ch.is(owed) || w.g.actors[ch.actor.Index].publishedAt >= c.frameOf(ch.due) {
		ch.due = farOff
		c.owe(number, c.frameOf(ch.since), frame)
	}
}

func (t *channelTable) await(number Channel, since Frame) {
	ch := &t.channels[number]
	ch.since = t.stampOf(since)
	if !ch.is(inWaiting) {
		ch.set(inWaiting, true)
		t.waiting = append(t.waiting, number)
	}
}

func (t *channelTable) enter(number Channel, frame Frame) {
	if t.isQueued(number) {
		t.unqueueEnter(number)
	}
	ch := &t.channels[number]
	ch.flags = ch.flags&^(kept|unreleased|urgent) | entered | known
	ch.sentAt = t.stampOf(frame)
	t.open++
	t.reclassify(number)
}
