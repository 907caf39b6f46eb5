package viewers

import (
	"cmp"
	"slices"

	"github.com/repgraph/repgraph/graph"
)

// A Tally holds the viewers of some actors. One that nobody sees takes no room.
// The zero Tally is empty.
type Tally struct {
	entries map[graph.Actor]entry
	seen    []graph.Actor // as of Settle
	changed []graph.Actor // those that have had a first or a last viewer since Settle; some twice
}

type entry struct {
	conns []graph.Conn // by index
	place int          // in seen, counting from 1; or zero
}

func compareActors(a, b graph.Actor) int {
	return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.Generation, b.Generation))
}

func compareConns(a, b graph.Conn) int {
	return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.Generation, b.Generation))
}

// Note takes a sighting. One that is no news changes nothing, so a report can be repeated.
func (t *Tally) Note(s graph.Sighting) {
	e := t.entries[s.Actor]
	at, sees := slices.BinarySearchFunc(e.conns, s.Conn, compareConns)
	if sees == s.Seen {
		return
	}
	before := len(e.conns)
	if s.Seen {
		e.conns = slices.Insert(e.conns, at, s.Conn)
	} else {
		e.conns = slices.Delete(e.conns, at, at+1)
	}
	if before == 0 || len(e.conns) == 0 {
		t.changed = append(t.changed, s.Actor)
	}
	if t.entries == nil {
		t.entries = map[graph.Actor]entry{}
	}
	t.entries[s.Actor] = e
}

// Of returns an actor's viewers, by index. The slice lasts until the next Note.
func (t *Tally) Of(a graph.Actor) []graph.Conn { return t.entries[a].conns }

// Seen returns the actors that had a viewer when they were last settled. The slice lasts until the next Settle.
func (t *Tally) Seen() []graph.Actor { return t.seen }

// Settle calls f, in order of index, for each actor that has gained its first viewer or lost its
// last since the call before. One that has done both is left out. f may cause more sightings.
func (t *Tally) Settle(f func(a graph.Actor, seen bool)) {
	changed := t.changed
	t.changed = nil
	slices.SortFunc(changed, compareActors)
	for _, a := range changed {
		switch e := t.entries[a]; {
		case len(e.conns) == 0 && e.place == 0:
			delete(t.entries, a)
		case len(e.conns) == 0:
			t.unlist(e.place)
			delete(t.entries, a)
			f(a, false)
		case e.place == 0:
			t.seen = append(t.seen, a)
			t.entries[a] = entry{e.conns, len(t.seen)}
			f(a, true)
		}
	}
	if t.changed == nil {
		t.changed = changed[:0]
	}
}

// unlist gives a place in seen to the last actor there.
func (t *Tally) unlist(place int) {
	last := t.seen[len(t.seen)-1]
	t.seen[place-1], t.entries[last] = last, entry{t.entries[last].conns, place}
	t.seen = t.seen[:len(t.seen)-1]
}
