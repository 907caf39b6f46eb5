package sim

import (
	"maps"
	"slices"
)

// A moment is the oracle's record of the game as one frame was sent. A gateway may play that frame
// much later, and its clients are then judged by the moment, and not by what the game has done since.
type moment struct {
	frame uint64 // as the server numbers it
	fog   uint64
	// reloads says that the game server still has actors that wait for a new policy.
	reloads bool
	values  []interface{ swap() }
}

// A keptValue is what a variable had, or while its moment is visited what that has now.
type keptValue[T any] struct {
	at    *T
	value T
}

func (k *keptValue[T]) swap() { *k.at, k.value = k.value, *k.at }

func keep[T any](m *moment, at *T, value T) { m.values = append(m.values, &keptValue[T]{at, value}) }

// remember keeps all that relevancy and views are worked out from.
func (r *run) remember() *moment {
	m := &moment{frame: r.server.Frame() - 1, fog: r.fog, reloads: r.swappedAt >= r.frame}
	keep(m, &r.frame, r.frame)
	keep(m, &r.rules, r.rules)
	keep(m, &r.fog, r.fog)
	keep(m, &r.actors, slices.Clone(r.actors))
	for _, a := range r.actors {
		keep(m, a, a.clone())
		for _, part := range slices.Concat(a.parts, a.lasting) {
			keep(m, part, part.clone())
		}
	}
	for _, s := range r.sessions {
		if !s.joined() && s.kickedAt != r.frame {
			continue
		}
		keep(m, &s.sessionFacts, s.clone())
		keep(m, &s.farewell, s.farewell)
		keep(m, &s.levels.loaded, slices.Clone(s.levels.loaded))
		for _, a := range r.actors {
			st := s.stay(a)
			keep(m, &st.stayFacts, st.stayFacts)
		}
	}
	return m
}

// visit runs a function with the oracle's record as it was.
func (m *moment) visit(f func()) {
	m.swap()
	defer m.swap()
	f()
}

func (m *moment) swap() {
	for _, v := range m.values {
		v.swap()
	}
}

func (o *object) clone() object {
	c := *o
	c.conditions, c.chosen = slices.Clone(o.conditions), maps.Clone(o.chosen)
	return c
}

func (a *actor) clone() actor {
	c := *a
	c.object, c.parts, c.lasting, c.parents = a.object.clone(), slices.Clone(a.parts), slices.Clone(a.lasting), slices.Clone(a.parents)
	return c
}

func (f sessionFacts) clone() sessionFacts {
	f.viewers = slices.Clone(f.viewers)
	return f
}
