package sim

// After a mass teleport, sessions wait for their turns. The oracle takes the graph's word
// for which do. It allows them nothing new meanwhile, and checks that they miss nothing
// that cannot wait.

func (r *run) teleportPawns(*actor, *session) (done bool) {
	for _, s := range r.joined {
		if s.pawn != nil && s.pawn.usable() {
			done = r.teleport(s.pawn, nil) || done
		}
	}
	return done
}

// judgeSuspended is judge for a session that waits.
func (r *run) judgeSuspended(s *session) {
	r.log("%v is suspended", s)
	r.reach("session suspended")
	r.swappedAt = max(r.swappedAt, r.frame+1) // no change is late or early until it resumes
	s.framesSuspended++
	if s.framesSuspended > len(r.sessions) {
		r.fail(bounds, "%v has been suspended for %d frames", s, s.framesSuspended)
	}
	for _, a := range r.actors {
		st := s.stay(a)
		isThere := s.seat == nil || st.relevant // or its gateway may not have it yet
		for _, c := range a.calls {
			if st.reached && c.isFor(s) && (isThere || c.isAddressed()) {
				r.fail(calls, "%v is suspended, and misses %v", st, c)
			}
		}
		if a.tearing && st.reached && isThere || (a.tearing || a.dead) && (st.open || st.kept) {
			r.fail(lifecycle, "%v is suspended, and misses the actor's end", st)
		}
		if a.tearing || a.dead {
			st.relevant = false
		}
		r.checkStatus(st)
	}
}
