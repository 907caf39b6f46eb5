package graph

// deliver hands the jobs' plans over, and notes what became of them. After a
// panic in send it returns early, with the jobs that are left.
func (w *worker) deliver(jobs []job, send func(*Plan)) (rest []job) {
	sending := false
	defer func() {
		if !sending {
			return
		}
		if value := recover(); value != nil {
			w.g.faults.addPanic("the function given to Step", value)
			w.sendPanic = value
			rest[0].takeBack()
			w.finish(&rest[0])
			rest = rest[1:]
		}
	}()
	for rest = jobs; len(rest) > 0; rest = rest[1:] {
		w.foreseen = rest[0].plan.Spent
		sending = true
		send(&rest[0].plan)
		sending = false
		w.finish(&rest[0])
	}
	return nil
}

func (w *worker) finish(j *job) {
	g, c := w.g, j.conn
	w.plan, j.conn = &j.plan, nil
	w.noteSent(c, j.direct)
	c.budget.spend(w.plan, j.contended)
	if c.budget.refused || c.backlog.len > 0 {
		c.budget.learn(sentShare(w.plan, w.foreseen), w.plan.Spent)
	}
	if !c.budget.complete && c.stage == admitted {
		if c.budget.startedAt == 0 {
			c.budget.startedAt = g.frame
		}
		if w.viewSent(c, c.budget.startedAt) {
			w.endFirstView(c)
		}
	}
	if c.budget.renewing && c.stage == admitted {
		w.reviewRenewal(c)
	}
	w.stats.Channels += c.open
	if g.probe != nil {
		g.callPlanned(w.plan)
	}
}

// sentShare returns the part of a plan's cost that was sent, taking its items to cost alike.
func sentShare(p *Plan, cost int) int {
	items := len(p.Enters) + len(p.Updates)
	if items == 0 {
		return 0
	}
	return int(int64(cost) * int64(items-len(p.Unsent)) / int64(items))
}

// takeBack has a plan's leaves, enters and updates planned again.
func (j *job) takeBack() {
	c, p := j.conn, &j.plan
	for _, e := range p.Enters {
		p.Unsent = append(p.Unsent, e.Channel)
	}
	for _, u := range p.Updates {
		p.Unsent = append(p.Unsent, u.Channel)
	}
	for _, call := range p.Calls {
		if call.Enters {
			c.notify(notice{noticeLostEnter, call.Actor})
		}
	}
	c.unsentLeaves, p.Leaves = p.Leaves, nil
	c.notify(notice{kind: noticeUnsentLeaves})
}

// noteSent notes what became of the plan. Its first updates, as many as
// direct, came straight from their blocks. If they were sent, their channels
// need not know.
func (w *worker) noteSent(c *conn, direct int) {
	p, frame := w.plan, w.g.frame
	for _, number := range p.Unsent {
		if int(number) < len(c.channels) {
			c.channels[number].set(unsent, true)
			c.slowDown(number) // so that the other updates' channels need not be read
		}
	}
	for _, e := range p.Enters {
		if !c.channels[e.Channel].is(unsent) {
			c.enter(e.Channel, frame)
		}
	}
	if len(p.Unsent) > 0 {
		direct = 0
	} else if direct < len(p.Updates) && !c.anySlow() {
		direct = len(p.Updates)
	}
	for _, u := range p.Updates[direct:] {
		if !c.isSlow(u.Channel) {
			continue
		}
		ch := &c.channels[u.Channel]
		if ch.is(unsent) {
			c.owe(u.Channel, frame-Frame(u.Waited), frame)
			continue
		}
		if ch.is(owed) {
			w.stats.LongestWait = max(w.stats.LongestWait, int(frame-c.frameOf(ch.due)))
		}
		ch.flags = ch.flags&^(owed|urgent) | updated
		ch.sentAt = c.stampOf(frame)
		c.reclassify(u.Channel)
	}
	for _, number := range p.Unsent {
		if int(number) < len(c.channels) {
			c.channels[number].set(unsent, false)
		}
	}
	for i := 0; i < len(p.Leaves) && !c.ManualRelease; i++ {
		c.confirmLeave(p.Leaves[i].Channel)
	}
}
