package graph

// A dependentKey names the watch on one block of a parent's dependents.
type dependentKey struct {
	parent Channel
	block  int32 // its place in their list
}

func (wt *watch) dependentKey() dependentKey { return dependentKey{wt.parent, wt.listIndex} }

func (c *conn) addDependents(wt watch) {
	if c.dependentAt == nil {
		c.dependentAt = map[dependentKey]int32{}
	}
	c.dependentAt[wt.dependentKey()] = int32(len(c.dependents))
	c.dependents = append(c.dependents, wt)
}

// dropDependents ends the watches on a parent's dependents.
func (w *worker) dropDependents(c *conn, parent Channel) {
	for key := (dependentKey{parent: parent}); ; key.block++ {
		i, watched := c.dependentAt[key]
		if !watched {
			return
		}
		w.drop(c, &c.dependents[i])
		last := len(c.dependents) - 1
		c.dependentAt[c.dependents[last].dependentKey()] = i
		delete(c.dependentAt, key)
		c.dependents[i] = c.dependents[last]
		c.dependents[last] = watch{}
		c.dependents = c.dependents[:last]
	}
}

// followParent starts or stops watching an actor's dependents, to match whether
// the connection holds it.
func (w *worker) followParent(c *conn, number Channel) {
	ch := &c.channels[number]
	carrier := ch.actor // a visit may move the channel
	switch wanted := ch.isHeld(); {
	case wanted == ch.is(followed):
		return
	case wanted:
		ch.set(followed, true)
		var place int32
		for b := w.g.details[ch.actor.Index].extras.dependents.first; b != nil; b = b.next {
			wt := watch{block: b, parent: number, listIndex: place, tail: b.next == nil}
			w.g.cull(c, &wt)
			w.visit(c, &wt)
			c.addDependents(wt)
			place++
		}
	default:
		ch.set(followed, false)
		w.dropDependents(c, number)
	}
	if !c.SeesAll {
		w.rejudgeRiders(c, carrier)
	}
}

// visitDependents looks at the watched lists of dependents that have changed.
func (w *worker) visitDependents(c *conn) {
	for i, known := 0, len(c.dependents); i < len(c.dependents); i++ {
		wt := &c.dependents[i]
		wt.due = 0
		if i < known && !wt.block.touched && !c.recheck {
			continue
		}
		w.g.cull(c, wt)
		w.visit(c, wt)
		if next := wt.block.next; wt.tail && next != nil {
			wt.tail = false
			c.addDependents(watch{block: next, parent: wt.parent, listIndex: wt.listIndex + 1, tail: true})
		}
	}
}

// parentFor returns a channel that must enter before the dependent may: one
// that has entered or is planned to if there is any, and zero if no parent is
// relevant.
func (g *Graph) parentFor(c *conn, index uint32) (parent Channel, ready bool) {
	if !g.actors[index].is(hasParents | riding) {
		return 0, true
	}
	x := g.details[index].extras
	parents := x.parents
	if g.actors[index].is(riding) {
		parents = []Actor{x.carrier}
	}
	for _, p := range parents {
		if number := c.channelOf(p); number != 0 && c.channels[number].is(relevant) {
			if c.channels[number].is(entered | planned) {
				return number, true
			}
			parent = number
		}
	}
	return parent, parent == 0
}

// orderEnters puts each dependent after its parent. Those that came before theirs go last.
func (w *worker) orderEnters(c *conn, enters []Enter) {
	ordered, early := enters[:0], w.deferred[:0]
	for _, e := range enters {
		if after, ready := w.g.parentFor(c, e.Actor.Index); ready {
			ordered = append(ordered, c.placeEnter(e.Channel, after))
		} else {
			early = append(early, e)
		}
	}
	for _, e := range early {
		ordered = w.appendWithParents(ordered, c, e.Channel)
	}
	for _, e := range ordered {
		c.channels[e.Channel].set(planned, false)
	}
	w.deferred = early
}

// appendWithParents adds a channel's enter, unless that is planned already, after those that it waits for.
func (w *worker) appendWithParents(enters []Enter, c *conn, number Channel) []Enter {
	if c.channels[number].is(planned) {
		return enters
	}
	after, ready := w.g.parentFor(c, c.channels[number].actor.Index)
	if !ready {
		enters = w.appendWithParents(enters, c, after)
	}
	return append(enters, c.placeEnter(number, after))
}

func (t *channelTable) placeEnter(number, after Channel) Enter {
	t.channels[number].set(planned, true)
	return Enter{Actor: t.channels[number].actor, Channel: number, After: after}
}
