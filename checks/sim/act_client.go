package sim

func clientActions() []action {
	return []action{
		{"join", Churn, 1, (*run).join},
		{"quit", Churn | Farewells, 1, rarely(withPlayer((*player).quit))},
		{"kick", Churn | Farewells, 1, rarely(withSession((*run).kick))},
		{"reconnect", Churn | Farewells, 1, (*run).reconnect},
		{"drop a link", Drops, 6, withPlayer((*player).dropLink)},
		{"pause", Pauses, 1, withPlayer((*player).pause)},
		{"hang", Pauses, 1, rarely(rarely(withPlayer((*player).hang)))},
		{"change a link", linkFaults, 1, withPlayer((*player).changeLink)},
		{"load or unload a level", Levels, 3, withPlayer((*player).toggleLevel)},
		{"take a level back", Refusals, 1, withSession((*run).refuseLevel)},
		{"step the server's clock", ClockSteps, 1, (*run).stepServerClock},
		{"step a client's clock", ClockSteps, 1, withPlayer((*player).stepOwnClock)},
		{"give tasks", Panics, 1, (*run).giveTasks},
	}
}

func withPlayer(do func(*player) bool) func(*run, *actor, *session) bool {
	return func(r *run, _ *actor, _ *session) bool {
		p := pickIf(r.dice, r.players, (*player).active)
		return p != nil && do(p)
	}
}

func rarely(do func(*run, *actor, *session) bool) func(*run, *actor, *session) bool {
	return func(r *run, a *actor, s *session) bool { return r.chance(0.2) && do(r, a, s) }
}

func (r *run) join(*actor, *session) bool {
	const mostPlayers = 5
	if len(r.players) >= mostPlayers || !r.mayDial() {
		return false
	}
	r.addPlayer()
	return true
}

func (r *run) reconnect(*actor, *session) bool {
	p := pickIf(r.dice, r.players, func(p *player) bool {
		return p.running() && !p.redialled && p.heir == nil && (p.session.doomed || r.chance(0.2))
	})
	if p == nil || !r.mayDial() {
		return false
	}
	if r.has(Drops|Gateways) && p.client.Connected() { // it would resume
		return !p.session.doomed && p.quit()
	}
	p.dial()
	return true
}

func (p *player) pause() bool {
	if p.now.Sub(p.pausedUntil) < timeout/8 {
		return false
	}
	length := p.milliseconds(1500)
	p.pausedUntil = p.now.Add(length)
	return p.didFor(p.session, nil, "it pauses for %v", length)
}

func (p *player) hang() bool {
	p.hung, p.session.doomed = true, true
	return p.didFor(p.session, nil, "it stops for good")
}

func (p *player) changeLink() bool {
	conditions := p.newConditions()
	return p.didFor(p.session, p.link.SetConditions(conditions), "its link is %+v", conditions)
}
