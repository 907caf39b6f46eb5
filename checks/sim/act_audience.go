package sim

func audienceActions() []action {
	return []action{
		{"possess", Owners, 2, withSession(func(r *run, a *actor, s *session) bool { return a.class != r.scores && r.possess(s, a) })},
		{"set an owner", Owners, 4, (*run).setOwner},
		{"chain owners", Owners, 3, (*run).setOwnerActor},
		{"set autonomous", Owners, 1, (*run).setAutonomous},
		{"set a member", Groups | Vetoes | Calls | Disbanding, 3, withSession((*run).setMember)},
		{"share with a group", Groups | Disbanding, 3, (*run).share},
		{"remove a group and make it again", Disbanding, 2, (*run).disband},
		{"set a condition", Conditions, 4, (*run).setCondition},
		{"set a subobject's condition", Conditions, 3, (*run).setPartCondition},
		{"show to chosen clients", Conditions, 5, (*run).showToChosen},
		{"switch a field", Conditions, 3, (*run).switchField},
	}
}

func (r *run) possess(s *session, a *actor) bool {
	s.conn.Possess(a.handle)
	for _, previous := range r.known() {
		if previous != s && previous.pawn == a {
			r.setPawn(previous, nil)
		}
	}
	if a.owningSession() != s {
		a.owner, a.ownerActor = nil, nil
	}
	r.setPawn(s, a)
	a.possessor = s
	return r.didFor(s, nil, "it possesses %v", a)
}

func (r *run) setOwner(a *actor, s *session) bool {
	r.disturbedAt = r.frame
	a.owner, a.ownerActor, a.possessor = nil, nil, nil
	if s == nil || r.chance(0.25) {
		return r.did(a, a.handle.SetOwner(nil), "nobody owns it")
	}
	a.owner = s
	return r.did(a, a.handle.SetOwner(s.conn), "%v owns it", s)
}

func (r *run) setOwnerActor(a *actor, _ *session) bool {
	next := pickIf(r.dice, r.actors, func(o *actor) bool { return o.usable() && !o.isOwnedBy(a) && o.owningSession() != nil })
	if next == nil {
		return false
	}
	a.owner, a.ownerActor, a.possessor, r.disturbedAt = nil, next, nil, r.frame
	return r.did(a, r.graph.SetOwnerActor(a.inGraph, next.inGraph), "%v owns it", next)
}

func (r *run) setAutonomous(a *actor, _ *session) bool {
	a.autonomous = !a.autonomous
	return r.did(a, a.handle.SetAutonomous(a.autonomous), "autonomous is %v", a.autonomous)
}

func (r *run) setMember(_ *actor, s *session) bool {
	return r.setMemberOf(r.anyGroup(), s, r.chance(0.6))
}

func (r *run) setMemberOf(group groupSet, s *session, member bool) bool {
	s.groups.set(group, member)
	return r.didFor(s, r.graph.SetMember(s.conn.InGraph(), group.String(), member), "member of %v is %v", group, member)
}

func (r *run) share(a *actor, _ *session) bool {
	if p := pickIf(r.dice, r.actors, func(a *actor) bool { return a.class == r.pawns && a.usable() }); p != nil && r.flip() {
		a = p // it has fields for a group
	}
	a.sharedWith = pick(r.dice, 0, r.anyGroup(), r.anyGroup())
	return r.did(a, a.handle.ShareWith(a.sharedWith.String()), "shared with %q", a.sharedWith)
}

// disband ends all that a group had, but for its vetoes. A session may join the
// new group of that name at once.
func (r *run) disband(_ *actor, joiner *session) bool {
	group := r.anyGroup()
	for _, a := range r.actors {
		for _, s := range r.known() {
			s.stay(a).hiddenAsMemberOf |= a.hiddenFrom & s.groups & group
		}
		a.groups.set(group, false)
		a.sharedWith.set(group, false)
	}
	for _, s := range r.sessions {
		s.groups.set(group, false)
	}
	r.log("%v is removed and made again", group)
	r.disturbedAt = r.frame
	r.must(r.graph.RemoveGroup(group.String()))
	r.must(r.graph.AddGroup(group.String()))
	if joiner != nil && r.flip() {
		r.setMemberOf(group, joiner, true)
	}
	return true
}

func (r *run) anyCondition() string {
	return pick(r.dice, "", "", "once", "to=owner", "skip=owner", "to=simulated", "to=autonomous", "to=initial|owner", "to=replay",
		"skip=replay", "to=replay|owner", "to=group", "to=never", "once,to=owner|group", "skip=group")
}

func (r *run) setCondition(a *actor, _ *session) bool {
	o, text := r.anyObjectOf(a), r.anyCondition()
	i := r.IntN(len(o.conditions))
	o.conditions[i] = parseCondition(text)
	delete(o.chosen, i)
	a.version++
	name := o.class.fields[i].name
	return r.did(a, o.handle.SetCondition(name, text), "the condition of %s in %v is %q", name, o, text)
}

func (r *run) setPartCondition(a *actor, _ *session) bool {
	o, text := pick(r.dice, a.parts...), r.anyCondition()
	if o == nil {
		return false
	}
	o.condition = parseCondition(text)
	delete(o.chosen, wholePart)
	a.version++
	return r.did(a, o.handle.SetCondition("", text), "the condition of %v is %q", o, text)
}

func (r *run) switchField(a *actor, _ *session) bool {
	o := r.anyObjectOf(a)
	i := r.IntN(len(o.conditions))
	o.off ^= 1 << i
	a.version++
	name, on := o.class.fields[i].name, o.off>>i&1 == 0
	return r.did(a, o.handle.SetReplicated(name, on), "%s in %v is on: %v", name, o, on)
}
