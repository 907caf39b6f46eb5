package graph

import "slices"

// A channel is one actor on one connection. It counts the watches that hold the
// actor, so crossing a cell or lying in two nodes is invisible to the client.
type channel struct {
	actor Actor
	// since is the first frame whose changes it may lack, if it is owed or not
	// relevant; and when it began to wait, if it has yet to enter.
	since Frame
	// due is when what is owed may be sent; or, while it is not relevant, the
	// first frame in which it was not.
	due    Frame
	sentAt Frame // no later than its last enter or update
	holds  int32
	flags  channelFlags
}

type channelFlags uint32

const (
	relevant   channelFlags = 1 << iota // as of the last settling
	entered                             // the client has it, or is being told
	known                               // the client may have a copy, so it needs a leave
	kept                                // the client keeps a stale copy
	unreleased                          // its last leave has not been confirmed
	owed                                // it has changes to be sent
	urgent                              // what is owed was forced
	updated                             // sentAt is an update's, not its enter's
	followed                            // its actor's dependents are watched
	parked                              // it is registered among its actor's keepers
	glimpsed                            // its actor is relevant in the frame it is torn off

	// These say that it is in a list, of the connection or the worker.
	inOwed
	inWaiting
	unsettled
	called
	planned
	unsent
)

func (ch *channel) is(anyOf channelFlags) bool { return ch.flags&anyOf != 0 }

func (ch *channel) set(f channelFlags, on bool) {
	if ch.flags &^= f; on {
		ch.flags |= f
	}
}

type channelTable struct {
	// slow has a bit for each channel that cannot simply be given every change
	// as it comes. The others are updated without being read at all.
	slow      []uint64
	owed      []Channel
	waiting   []Channel // relevant, but yet to enter
	lingering []lingerer
	channels  []channel
	index     channelIndex
	numbers   slots
	open      int // how many have entered
}

// A lingerer is a channel that is counting its close frames.
type lingerer struct {
	closeAt Frame
	channel Channel
	actor   uint32
}

func (t *channelTable) channelOf(a Actor) Channel {
	if number := t.index.get(a.Index); number != 0 && t.channels[number].actor == a {
		return number
	}
	return 0
}

func (t *channelTable) newChannel(a Actor) Channel {
	number := Channel(t.numbers.take() + 1)
	if int(number) == len(t.channels) {
		t.channels = append(t.channels, channel{})
		if int(number/64) == len(t.slow) {
			t.slow = append(t.slow, 0)
		}
	}
	// A reused number may still be listed; those lists skip what no longer applies.
	t.channels[number] = channel{actor: a, flags: t.channels[number].flags & (inOwed | inWaiting)}
	t.index.put(a.Index, number)
	return number
}

// freeIfUnused gives up a channel's number if nothing refers to it.
func (t *channelTable) freeIfUnused(number Channel) {
	ch := &t.channels[number]
	if ch.holds == 0 && !ch.is(relevant|known|unreleased|unsettled) && ch.actor != (Actor{}) {
		t.index.remove(ch.actor.Index, number)
		ch.actor = Actor{}
		t.numbers.give(uint32(number - 1))
	}
}

func (t *channelTable) isSlow(number Channel) bool { return t.slow[number/64]>>(number%64)&1 != 0 }

func (t *channelTable) reclassify(number Channel) {
	ch := &t.channels[number]
	setBit(&t.slow[number/64], uint8(number%64), ch.holds != 1 || ch.flags&(relevant|entered|owed) != relevant|entered)
}

// hold has a watch take up the actor in one of its slots.
func (w *worker) hold(c *conn, wt *watch, slot uint8) {
	a := wt.block.actors[slot]
	actor := &w.g.actors[a.Index]
	number := c.channelOf(a)
	if number == 0 {
		number = c.newChannel(a)
	}
	w.unsettle(c, number)
	ch := &c.channels[number]
	if actor.is(tearing) {
		ch.set(glimpsed, true)
		return
	}
	if wt.channels == nil {
		wt.channels = w.newColumn()
	}
	wt.channels[slot] = number
	wt.held |= 1 << slot
	ch.holds++
	if actor.is(hasDependents) {
		w.parents = append(w.parents, number)
	}
	if actor.publishedAt == w.g.frame || ch.is(owed) {
		w.offers = append(w.offers, offer{number, w.g.rateOf(c, wt, a.Index)})
	}
}

func (w *worker) unsettle(c *conn, number Channel) {
	if ch := &c.channels[number]; !ch.is(unsettled) {
		ch.set(unsettled, true)
		w.unsettled = append(w.unsettled, number)
	}
}

// settle applies the frame's releases, lets dependents follow their parents,
// and then acts on each channel whose holds have changed. Releases come after
// holds, so an actor that moves between lists never goes unheld.
func (w *worker) settle(c *conn) {
	for len(w.released) > 0 || len(w.parents) > 0 {
		for _, number := range w.released {
			w.release(c, number)
		}
		w.released = w.released[:0]
		for i := 0; i < len(w.parents); i++ {
			w.followParent(c, w.parents[i])
		}
		w.parents = w.parents[:0]
	}
	for _, number := range w.unsettled {
		ch := &c.channels[number]
		ch.set(unsettled, false)
		switch held := ch.holds > 0; {
		case held && !ch.is(relevant):
			w.arrive(c, number)
		case !held:
			w.depart(c, number)
		}
		c.reclassify(number)
	}
	w.unsettled = w.unsettled[:0]
}

func (w *worker) release(c *conn, number Channel) {
	w.unsettle(c, number)
	ch := &c.channels[number]
	if ch.holds--; ch.holds > 0 {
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
	ch.set(relevant, true)
	if !ch.is(entered) {
		c.await(number, frame)
		return
	}
	if ch.is(owed) || w.g.actors[ch.actor.Index].publishedAt >= ch.due {
		ch.due = never
		c.owe(number, ch.since, frame)
	}
}

func (t *channelTable) await(number Channel, since Frame) {
	ch := &t.channels[number]
	if ch.since = since; !ch.is(inWaiting) {
		ch.set(inWaiting, true)
		t.waiting = append(t.waiting, number)
	}
}

// depart decides what becomes of a channel that nothing holds: one that has
// just been let go, or one whose actor may have met its fate since.
func (w *worker) depart(c *conn, number Channel) {
	g, ch := w.g, &c.channels[number]
	index := ch.actor.Index
	if ch.is(relevant) {
		ch.set(relevant, false)
		if since := g.unheardSince(index); !ch.is(owed) || since < ch.since {
			ch.since = since
		}
		ch.due = g.frame
	}
	if reason := g.fate(c, ch); reason != 0 {
		w.leave(c, number, reason)
		return
	}
	switch closeFrames := g.settingsOn(index, c.handle).CloseFrames; {
	case !ch.is(known):
		c.freeIfUnused(number)
	case ch.is(kept) || ch.is(entered) && closeFrames == NeverClose:
		w.park(c, number)
	case !ch.is(entered) || ch.due+Frame(closeFrames) <= g.frame+1:
		w.expire(c, number)
	default:
		c.lingering = append(c.lingering, lingerer{ch.due + Frame(closeFrames) - 1, number, index})
	}
}

// fate returns the reason for which a channel must close at once, or zero.
func (g *Graph) fate(c *conn, ch *channel) Reason {
	actor := &g.actors[ch.actor.Index]
	if actor.generation != ch.actor.Generation || !actor.is(alive) {
		return Destroyed
	}
	if !c.SeesAll {
		switch g.veto(ch.actor.Index, c) {
		case NoVeto:
		case VetoLevel:
			return LevelUnloaded
		default:
			return Relevancy
		}
	}
	if actor.is(tearing) {
		return TornOff
	}
	return 0
}

// closeLingering has channels settled again when their close frames run out or
// their actors are alerted. That is harmless to one that has returned since.
func (w *worker) closeLingering(c *conn) {
	g, rest := w.g, c.lingering[:0]
	for _, l := range c.lingering {
		if l.closeAt <= g.frame || len(g.news.alerts) > 0 && g.news.alerted.Contains(l.actor) {
			w.unsettle(c, l.channel)
		} else {
			rest = append(rest, l)
		}
	}
	c.lingering = rest
}

// expire closes a channel whose actor has been irrelevant for long enough.
func (w *worker) expire(c *conn, number Channel) {
	ch := &c.channels[number]
	if !w.g.settingsOn(ch.actor.Index, c.handle).Keep {
		w.leave(c, number, Relevancy)
		return
	}
	w.plan.Leaves = append(w.plan.Leaves, Leave{Actor: ch.actor, Channel: number, Reason: Relevancy, Kept: true})
	c.exit(ch)
	ch.set(kept, true)
	w.park(c, number)
}

func (w *worker) leave(c *conn, number Channel, reason Reason) {
	ch := &c.channels[number]
	if ch.is(known) || reason == TornOff && ch.is(glimpsed) {
		w.plan.Leaves = append(w.plan.Leaves, Leave{Actor: ch.actor, Channel: number, Reason: reason, Unseen: !ch.is(known)})
		ch.set(unreleased, true) // at least until this plan is sent
	}
	c.exit(ch)
	ch.set(known|kept|glimpsed|parked, false)
	c.freeIfUnused(number)
}

func (t *channelTable) exit(ch *channel) {
	if ch.is(entered) {
		t.open--
	}
	ch.set(entered|owed|urgent|updated, false)
}

// A keeping is a connection's wish to hear when an actor is alerted.
type keeping struct {
	actor Actor
	conn  Conn
}

// park leaves a channel to wait, at no cost, for its actor's return or fate.
func (w *worker) park(c *conn, number Channel) {
	if ch := &c.channels[number]; !ch.is(parked) {
		ch.set(parked, true)
		w.keepings = append(w.keepings, keeping{ch.actor, c.handle})
	}
}

func (g *Graph) registerKeepers() {
	for _, w := range g.crew.workers {
		for _, k := range w.keepings {
			x := g.extrasFor(k.actor.Index)
			x.keepers = slices.DeleteFunc(x.keepers, func(on Conn) bool { return on.Index == k.conn.Index })
			x.keepers = append(x.keepers, k.conn)
		}
		w.keepings = w.keepings[:0]
	}
}
