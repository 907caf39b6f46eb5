package sim

import (
	"fmt"
	"io"

	"github.com/repgraph/repgraph/replication"
)

// A Simulator plays runs. Any number of goroutines may use one at once.
type Simulator struct{ game *game }

// New returns a simulator.
func New() *Simulator { return &Simulator{newGame()} }

// Schema returns the schema of the simulated game.
func (s *Simulator) Schema() *replication.Schema { return s.game.schema }

// Config describes one run. The seed and the features decide all that happens.
type Config struct {
	Seed uint64
	// With and Without force features on and off. The seed picks among the rest.
	With, Without Features
	// Trace, if set, gets a line for all that the game does and its clients see.
	Trace io.Writer
	// Record, if set, is filled with all that the first client gets.
	Record *Recording
	// OnServer, if set, is given the server before its first frame, and
	// AfterFrame after each. A replay recorder would be attached here.
	OnServer, AfterFrame func(*replication.Server)
}

// A Result is how a run went.
type Result struct {
	Frames int
	// Reached counts the actions, nodes and outcomes that the run came to.
	Reached map[string]int
	// Violation is nil if every guarantee held.
	Violation *Violation
}

// Run plays one seed.
func (s *Simulator) Run(config Config) Result {
	r := newRun(s.game, config, 1)
	result := Result{Violation: r.play(), Frames: int(r.frame), Reached: r.reached}
	bare := Config{Seed: config.Seed, With: config.With, Without: config.Without}
	switch {
	case result.Violation != nil:
		// Keeping a journal is slow, so only a failure is played again for one.
		again := newRun(s.game, bare, 1)
		again.journal.keep = true
		if v := again.play(); v != nil && v.Problem == result.Violation.Problem {
			result.Violation.Account = v.Account
		}
	case r.has(Workers):
		result.Violation = compareWorkers(r, newRun(s.game, bare, 4))
	}
	return result
}

// compareWorkers plays a finished run's twin, which must send the same packets.
func compareWorkers(done, twin *run) *Violation {
	v := twin.play()
	for i := range min(len(done.digests), len(twin.digests)) {
		if done.digests[i] != twin.digests[i] {
			v = twin.violation(determinism, "its packets differ from those with 1 worker")
			v.Frame = uint64(i + 1)
			break
		}
	}
	if v != nil {
		v.Problem = fmt.Sprintf("with %d workers, %s", twin.workers, v.Problem)
	}
	done.reach("workers compared")
	return v
}
