package sim

import (
	"maps"
	"slices"

	"github.com/repgraph/repgraph/replication"
)

// checkQueries compares the server's answers about the frame that it has just sent with the
// oracle's. The first question changes what the server keeps, so only one run in three asks,
// and from some frame on. It has dice of its own, and so does not change the game.
func (r *run) checkQueries() {
	if r.config.Seed%3 != 0 || len(r.actors) == 0 {
		return
	}
	d := newDice(mix(r.config.Seed, r.frame))
	if r.toldSeen == nil {
		if d.chance(0.9) {
			return
		}
		r.toldSeen = map[*actor]bool{}
		for _, c := range r.classes {
			if c != r.gears {
				c.watchSight(r)
			}
		}
	}
	if !r.has(Gateways) { // their word comes later, and is checked once healed
		r.checkSeen()
	}
	r.checkNear(r.whereIs(pick(d, r.actors...)).plus(d.point(2)), pick(d, 0, 3, 10, 30, 200.0))
}

func (r *run) onSight(h replication.AnyActor, seen bool) {
	a := r.objects[h.ID()].actor
	if r.toldSeen[a] == seen {
		r.note(lifecycle, "the game is told twice that seen is %v of %v", seen, a)
	}
	if !seen {
		r.reach("last viewer lost")
	}
	r.toldSeen[a] = seen
}

func (r *run) checkSeen() {
	var want, got []replication.ID
	for _, a := range r.actors {
		if a.doomed {
			continue
		}
		r.checkViewers(a)
		if r.toldSeen[a] {
			want = append(want, a.id)
		}
	}
	for _, c := range r.classes {
		if c != r.gears {
			got = append(got, c.seen(r.server)...)
		}
	}
	slices.Sort(want)
	slices.Sort(got)
	if !slices.Equal(got, want) {
		r.fail(scheduling, "the actors %v are seen, and Seen gives %v", want, got)
	}
}

func (r *run) checkViewers(a *actor) {
	var want, got []int
	for _, s := range r.joined {
		if s.stay(a).relevant {
			want = append(want, s.index)
		}
	}
	for conn := range a.handle.SeenBy() {
		got = append(got, conn.Data.(*session).index)
	}
	slices.Sort(want)
	slices.Sort(got)
	if seen := want != nil; !slices.Equal(got, want) || a.handle.IsSeen() != seen || r.toldSeen[a] != seen {
		r.fail(scheduling, "%v is relevant to clients %v. SeenBy gives %v, IsSeen %v, and the last hook %v", a, want, got, a.handle.IsSeen(), r.toldSeen[a])
	}
}

func (r *run) checkNear(centre point, radius float64) {
	want := map[*actor]bool{}
	for _, a := range r.actors {
		if !a.doomed && a.class.position >= 0 && within(r.whereIs(a), point{}, centre, -1, radius) {
			want[a] = true
		}
	}
	var last float64
	for h := range r.server.Near(centre.vec(), radius) {
		a := r.objects[h.ID()].actor
		distance := r.whereIs(a).vec().Distance(centre.vec())
		if !want[a] || distance < last {
			r.fail(soundness, "a search within %v of %v finds %v, which is %v away, after one %v away", radius, centre, a, distance, last)
		}
		delete(want, a)
		last = distance
		r.reach("neighbour found")
	}
	if len(want) > 0 {
		missed := slices.MinFunc(slices.Collect(maps.Keys(want)), func(a, b *actor) int { return a.index - b.index })
		r.fail(soundness, "a search within %v of %v misses %v, at %v", radius, centre, missed, r.whereIs(missed))
	}
}
