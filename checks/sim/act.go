package sim

import "slices"

// An action is something that the game can do. It is given a living actor and, if
// there is one, a joined session to do it to, and reports whether it could.
type action struct {
	name   string
	needs  Features // any of them, or with zero none
	weight int
	do     func(*run, *actor, *session) bool
}

func allActions() []action {
	return slices.Concat(stateActions(), placedActions(), graphActions(), audienceActions(), callActions(), requestActions(), clientActions(),
		saveActions(), gatewayActions(), failoverActions())
}

// newRepertoire returns the actions of the run's features, each as many times as
// the seed favours it.
func (r *run) newRepertoire() (repertoire []action) {
	for _, a := range allActions() {
		if a.needs == 0 || r.has(a.needs) {
			repertoire = append(repertoire, slices.Repeat([]action{a}, a.weight*pick(r.dice, 1, 1, 2, 5))...)
		}
	}
	return repertoire
}

// act is the game's part of a frame.
func (r *run) act(repertoire []action, n int) {
	for _, a := range r.actors {
		if a.usable() && a.velocity != (point{}) {
			r.drift(a)
		}
	}
	for range n {
		// Bugs hide where much happens to one actor in a short time.
		if r.focus == nil || !r.focus.usable() || r.chance(0.4) {
			r.focus = pickIf(r.dice, r.actors, (*actor).usable)
		}
		s := pickIf(r.dice, r.joined, (*session).usable)
		if r.focus == nil {
			r.spawn(r.anyClass(), nil)
		} else if next := pick(r.dice, repertoire...); next.do(r, r.focus, s) {
			r.reach(next.name)
		}
	}
}

// did notes that the game did something to an actor, which may hasten its update.
func (r *run) did(a *actor, err error, format string, args ...any) bool {
	r.log("%v: "+format, append([]any{a}, args...)...)
	r.must(err)
	a.disturbedAt = r.frame
	return true
}

// didFor is did for a session.
func (r *run) didFor(s *session, err error, format string, args ...any) bool {
	r.log("%v: "+format, append([]any{s}, args...)...)
	r.must(err)
	r.disturbedAt = r.frame
	return true
}
