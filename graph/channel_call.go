package graph

// Call says that a call is being made on an actor. The next step lists it in
// [Plan.Calls] for one connection or, with the zero Conn, for all, where it is
// relevant; and its update is forced there. A connection where it still waits
// to enter is left out unless open is set or its enter was only lost; then it
// enters past every limit, even that on joins. An actor that is destroyed or torn off before the
// step is in no Calls: its [Leave] says who had it.
func (g *Graph) Call(a Actor, to Conn, open bool) error {
	if err := g.writable(a); err != nil {
		return err
	}
	g.catchUpForCall(a)
	kind, why := noticeCall, byCall
	if open {
		kind, why = noticeOpeningCall, byOpeningCall
	}
	if to == (Conn{}) {
		g.publish(a.Index, why|byForce)
		g.changes.openingCall = g.changes.openingCall || open
		return nil
	}
	c := g.conn(to)
	if c == nil {
		return errorAbout(to, ErrStale)
	}
	if c.Reserved {
		return nil
	}
	if open {
		c.startTracking()
	}
	c.notify(notice{kind: kind, actor: a})
	return nil
}

func (w *worker) noteCall(c *conn, number Channel, open bool) {
	ch := &c.channels[number]
	// The loss of an enter must not cost the client the calls that follow it.
	open = open || ch.flags&(known|kept) == known
	if ch.is(called) || !ch.is(entered) && !open {
		return
	}
	call := Call{Actor: ch.actor, Channel: number, Enters: !ch.is(entered)}
	if call.Enters {
		var ready bool
		call.After, ready = w.g.parentFor(c, ch.actor.Index)
		if !ready {
			w.noteCall(c, call.After, true)
		}
		c.enter(number, w.g.frame)
		c.slowDown(number) // or its block would give it an update as well
	}
	ch.set(called, true)
	w.plan.Calls = append(w.plan.Calls, call)
}
