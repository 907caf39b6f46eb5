package sim

import (
	"fmt"
	"strings"
)

// The guarantees.
const (
	convergence = "convergence"
	noTornState = "no torn state"
	secrecy     = "secrecy"
	lifecycle   = "lifecycle"
	calls       = "calls"
	inputs      = "inputs"
	references  = "references"
	bounds      = "bounds"
	determinism = "determinism"
	scheduling  = "relevancy and periods"
	soundness   = "no errors" // the engine reports the game's deliberate mistakes, and nothing else
)

// A Violation is the first broken guarantee of a run.
type Violation struct {
	Seed      uint64 `json:"seed"`
	Frame     uint64 `json:"frame"`
	Guarantee string `json:"guarantee"`
	Problem   string `json:"problem"`
	Features  string `json:"features"`
	// Account is what last happened to the client and the actor concerned.
	Account []string `json:"account"`
	// Repeat is the command that plays the run again.
	Repeat string `json:"repeat"`
}

func (v *Violation) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Seed %d breaks %q in frame %d: %s\n  Features: %s\n", v.Seed, v.Guarantee, v.Frame, v.Problem, v.Features)
	for _, line := range v.Account {
		fmt.Fprintf(&b, "  %s\n", line)
	}
	fmt.Fprintf(&b, "  Repeat it, and add --trace for more: %s\n", v.Repeat)
	return b.String()
}

func (r *run) violation(guarantee, format string, args ...any) *Violation {
	v := &Violation{
		Seed: r.config.Seed, Frame: r.frame, Guarantee: guarantee, Problem: fmt.Sprintf(format, args...),
		Features: r.features.String(), Account: r.journal.about(args),
		Repeat: fmt.Sprintf("repgraph sim --seed %d --runs 1", r.config.Seed),
	}
	if r.config.With != 0 {
		v.Repeat += " --with " + r.config.With.String()
	}
	if r.config.Without != 0 {
		v.Repeat += " --without " + r.config.Without.String()
	}
	return v
}

// fail ends the run. The actors and sessions among args are whom the account is about.
func (r *run) fail(guarantee, format string, args ...any) {
	r.note(guarantee, format, args...)
	panic(r.failure)
}

// note keeps the run's first violation, since the engine recovers from a panic
// in a callback.
func (r *run) note(guarantee, format string, args ...any) {
	if r.failure == nil {
		r.failure = r.violation(guarantee, format, args...)
	}
}

func (r *run) stopIfFailed() {
	if r.failure != nil {
		panic(r.failure)
	}
}

func (r *run) must(err error) {
	if err != nil {
		r.fail(soundness, "%v", err)
	}
}
