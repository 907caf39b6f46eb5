package sim

import (
	"fmt"

	"github.com/repgraph/repgraph/internal/fastpath"
)

// An engine is how a run's server is set up. A game cannot tell one from another.
type engine struct {
	name     string
	workers  int
	disabled fastpath.Set
}

// reencoding has the fast paths that choose another order, or another frame in which to
// judge a loss. They change the packets, but not what those say.
const reencoding = fastpath.Reordering | fastpath.Resting

// unsteadying has the features under which other packets may show a client other
// things in a frame: another is lost, or waits, or meets a panic; or an actor whose
// period has changed takes its turns in other frames.
const unsteadying = linkFaults | hindrances | Budgets | SmallPackets | Stragglers | Panics | Mismatches | Builds | Farewells | Swaps | Settings

func usualEngine() engine { return engine{name: "1 worker and every fast path", workers: 1} }

// compareTwins plays a finished run again on the other engines that its features ask for.
func (r *run) compareTwins() *Violation {
	type comparison struct {
		feature Features
		engine  engine
		same    func(done, twin *run) *Violation
	}
	for _, c := range []comparison{
		{Workers, engine{name: "4 workers", workers: 4}, samePackets},
		{SimplePaths, engine{name: "only the fast paths that change packets", workers: 1, disabled: fastpath.All &^ reencoding}, samePackets},
		{SimplePaths, engine{name: "no fast path", workers: 1, disabled: fastpath.All}, sameSights},
	} {
		if !r.has(c.feature) {
			continue
		}
		twin := r.twin(c.engine)
		v := twin.play()
		if differs := c.same(r, twin); differs != nil {
			v = differs
		}
		if v != nil {
			v.Problem = fmt.Sprintf("with %s, %s", c.engine.name, v.Problem)
			return v
		}
		r.reach("compared with " + c.engine.name)
	}
	return nil
}

// twin returns a run of the same game, which traces and records nothing.
func (r *run) twin(on engine) *run {
	return newRun(r.game, Config{Seed: r.config.Seed, With: r.config.With, Without: r.config.Without}, on)
}

func samePackets(done, twin *run) *Violation {
	return twin.firstDifference(done.digests, twin.digests, "its packets differ from those with "+done.engine.name)
}

func sameSights(done, twin *run) *Violation {
	if done.has(unsteadying) {
		return nil // the twin has kept the guarantees, and no more can be said
	}
	done.reach("sights compared")
	return twin.firstDifference(done.sights, twin.sights, "its clients show other things than with "+done.engine.name)
}

// firstDifference compares two runs' hashes, frame by frame.
func (r *run) firstDifference(want, got []uint64, problem string) *Violation {
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			v := r.violation(determinism, "%s", problem)
			v.Frame = uint64(i + 1)
			return v
		}
	}
	return nil
}

// hashSights stands for the state of each replica that has entered, on every client.
func (r *run) hashSights() (all uint64) {
	for _, p := range r.players {
		var sum uint64 // so that their order does not count
		for replica := range p.entered {
			sum += mix(uint64(replica.ID()), fingerprint(stateOf(replica), 0))
		}
		all = mix(all, sum)
	}
	return all
}
