package tuning

import (
	"fmt"
	"strings"

	"github.com/repgraph/repgraph/internal/replayfile"
)

// caveats returns what a capture cannot answer under any policy.
func (m *match) caveats() []string {
	all := []string{}
	add := func(format string, args ...any) { all = append(all, fmt.Sprintf(format, args...)) }
	if m.file.Cut {
		add("The recording was cut short, so this is the match up to frame %d.", m.file.Last.Frame)
	}
	if m.Clustered {
		add("Gateways served the players, so the capture has no traffic of its own to check the figures against.")
	}
	if m.unplayable {
		add("The match's own policy needs the game's code, so the figures could not be checked against the live match.")
	}
	if len(m.Nodes) > 0 {
		add("The game had added nodes of its own, %q. What only those gathered is missing from the figures.", m.Nodes)
	}
	if fields := deltaFields(m.file.Schema); len(fields) > 0 {
		add("Only the game's code can make the deltas of %s, so each change there is counted as a whole value.", strings.Join(fields, ", "))
	}
	return all
}

func deltaFields(s *replayfile.Schema) (names []string) {
	for _, class := range s.Classes {
		for _, f := range class.Fields {
			if f.Update == "deltas" {
				names = append(names, printable(class.Name+"."+f.Name))
			}
		}
	}
	return names
}

// caveats returns what the capture could not answer in a run.
func (r *run) caveats(hasOtherPolicy bool) []string {
	all := []string{}
	add := func(format string, args ...any) { all = append(all, fmt.Sprintf(format, args...)) }
	for _, warning := range r.Match().Warnings {
		add("The policy may have a mistake: %s.", printable(warning))
	}
	for _, g := range r.Guesses() {
		if g.Unknown {
			add("The match never asked the predicate %q. It was taken to allow everything, so the real traffic may be lower.", g.Predicate)
		} else {
			add("The predicate %q was asked %d questions, and the match never asked %d of them. Those were taken as allowed, so the real traffic may be lower.",
				g.Predicate, g.Asked, g.Guessed)
		}
	}
	if reloads := r.Match().Reloads; reloads > 0 && hasOtherPolicy {
		add("The match reloaded its policy (reloads: %d). This one was in force throughout.", reloads)
	}
	if r.after.Dropped > 0 {
		add("The server dropped connections (%d), whose traffic is missing from then on.", r.after.Dropped)
	}
	if r.firstFault != nil {
		add("The server reported faults (%d). The first was %q.", r.after.Faults, r.firstFault)
	}
	return all
}
