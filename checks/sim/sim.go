package sim

import (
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
	// OnServer, if set, is given each server before its first frame, and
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
	r := newRun(s.game, config, usualEngine())
	result := Result{Violation: r.play(), Frames: int(r.frame), Reached: r.reached}
	if result.Violation == nil {
		result.Violation = r.compareTwins()
		return result
	}
	// Keeping a journal is slow, so only a failure is played again for one.
	again := r.twin(usualEngine())
	again.journal.keep = true
	if v := again.play(); v != nil && v.Problem == result.Violation.Problem {
		result.Violation.Account = v.Account
	}
	return result
}
