package graph

import (
	"fmt"
	"math"
	"strings"
)

// String gives the explanation in a few sentences.
func (e Explanation) String() string { return e.Describe(e.Conn.String(), Actor.String) }

// Describe is [Explanation.String] with the game's own names for the connection
// and the actors.
func (e Explanation) Describe(conn string, name func(Actor) string) string {
	var b strings.Builder
	verdict := "is not"
	if e.Relevant {
		verdict = "is"
	}
	fmt.Fprintf(&b, "%v (%s) %s relevant to %v.", name(e.Actor), e.Class, verdict, conn)
	if e.Veto != NoVeto {
		fmt.Fprintf(&b, " It is vetoed: %v.", e.Veto)
	}
	if e.Carrier != (Actor{}) {
		fmt.Fprintf(&b, " It rides on %v, and is relevant only where that is.", name(e.Carrier))
	}
	if len(e.Sources) == 0 {
		b.WriteString(" " + e.whyUngathered())
	}
	for _, s := range e.Sources {
		if s.Parent != e.Carrier || s.Parent == (Actor{}) {
			b.WriteString(" " + s.sentence(name))
		} else if !s.Holds && e.Veto == NoVeto {
			b.WriteString(" Its route has a filter, so its carrier does not bring it.")
		}
	}
	switch {
	case math.IsInf(e.Distance, 1):
		b.WriteString(" The connection has no viewer.")
	case math.IsInf(e.Settings.CullDistance, 1):
		fmt.Fprintf(&b, " It is %.6g away, and has no cull distance.", e.Distance)
	default:
		fmt.Fprintf(&b, " It is %.6g away, against a cull distance of %g.", e.Distance, e.Settings.CullDistance)
	}
	if next := e.outlook(); next != "" {
		b.WriteString(" " + next)
	}
	return b.String()
}

func (e Explanation) whyUngathered() string {
	if len(e.Route) == 0 {
		return "No node gathers it; it has no route, and so goes to its owner alone."
	}
	return fmt.Sprintf("No node gathers it; its class routes to %q.", e.Route)
}

func (s Source) sentence(name func(Actor) string) string {
	switch {
	case s.Parent != Actor{}:
		return fmt.Sprintf("It depends on %v, which is relevant.", name(s.Parent))
	case s.Own:
		return "The connection owns it."
	case s.CarriesPawn:
		return "The connection's pawn rides on it."
	case s.Node == "":
		return "The connection sees every actor."
	case s.FilteredOut:
		return fmt.Sprintf("Node %q filters it out.", s.Node)
	case s.OutOfRange:
		return fmt.Sprintf("Node %q finds it out of range.", s.Node)
	}
	return fmt.Sprintf("Node %q gathers it.", s.Node)
}

func (e Explanation) outlook() string {
	switch {
	case e.Status == StatusWaiting:
		return "It waits for the budget or a free channel."
	case e.Status == StatusOpen && e.NextDue == 0:
		return "Its changes wait for a flush or a limiter's turn."
	case e.Status == StatusOpen:
		return fmt.Sprintf("It is next due in frame %d.", e.NextDue)
	case e.Status == StatusClosing && e.ClosesAt == 0:
		return "Its channel stays open, without updates."
	case e.Status == StatusClosing:
		return fmt.Sprintf("It leaves in frame %d.", e.ClosesAt)
	case e.Status == StatusKept:
		return "The client keeps a stale copy."
	}
	return ""
}
