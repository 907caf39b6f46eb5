package sim

func placedActions() []action {
	return []action{
		{"place again", Placed, 3, (*run).placeAgain},
		{"destroy a placed actor", Placed, 1, (*run).destroyPlaced},
		{"place a copy again", Placed, 1, withPlayer((*player).placeAgain)},
		{"forget a level", Levels, 1, rarely(withPlayer((*player).forgetLevel))},
		{"forget a level's destructions", Placed, 1, rarely((*run).forgetDestructions)},
	}
}

func (r *run) placeAgain(*actor, *session) bool {
	sp := pickIf(r.dice, r.spots, func(sp *spot) bool { return !sp.last().usable() })
	if sp == nil {
		return false
	}
	sp.levelData = r.levelDataFor(sp)
	r.focus = r.spawn(sp.class, sp)
	return true
}

func (r *run) destroyPlaced(*actor, *session) bool {
	sp := pickIf(r.dice, r.spots, func(sp *spot) bool { return !sp.last().doomed })
	return sp != nil && r.destroy(sp.last(), nil)
}

// levelDataFor returns what the server last placed at a spot or, as from another
// version of the map, something else.
func (r *run) levelDataFor(sp *spot) levelData {
	if !r.has(Mismatches) || r.flip() {
		return sp.levelData
	}
	data := r.newLevelData(pick(r.dice, r.doors, r.doors, r.crates))
	if data.class == sp.class {
		r.reach("another state placed")
	} else {
		r.reach("another class placed")
	}
	return data
}

func (p *player) placeAll() {
	for _, sp := range p.spots {
		if p.has(Mismatches) && p.chance(0.25) {
			p.reach("copy left out")
		} else {
			p.place(sp, p.levelDataFor(sp))
		}
	}
}

func (p *player) placeAgain() bool {
	sp := pick(p.dice, p.spots...)
	data := p.levelDataFor(sp)
	p.place(sp, data)
	p.copies[sp].late = true
	return p.didFor(p.session, nil, "it places a %s as %+v", data.class.name, sp.Placement)
}

func (p *player) forgetLevel() bool {
	level := pick(p.dice, levelNames()...)
	p.client.ForgetLevel(level)
	for _, sp := range p.spots {
		if sp.Level == level {
			delete(p.copies, sp)
		}
	}
	p.unloaded(level)
	return p.didFor(p.session, nil, "it forgets %q", level)
}

func (r *run) forgetDestructions(*actor, *session) bool {
	level := pick(r.dice, r.spots...).Level
	r.log("the server forgets %q", level)
	r.server.ForgetLevel(level)
	for _, sp := range r.spots {
		if a := sp.last(); sp.Level == level {
			a.forgottenAt, sp.forgotten = r.frame, sp.forgotten || !a.usable()
		}
	}
	return true
}
