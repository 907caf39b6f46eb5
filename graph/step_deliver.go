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
	w.record(c, j.fresh)
	c.budget.spend(w.plan, j.contended)
	if !c.budget.complete && c.stage == admitted {
		if c.budget.startedAt == 0 {
			c.budget.startedAt = g.frame
		}
		c.budget.complete = w.firstViewSent(c)
	}
	w.stats.Channels += c.open
	if g.probe != nil {
		g.callPlanned(w.plan)
	}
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
