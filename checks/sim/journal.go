package sim

import (
	"fmt"
	"slices"
)

// A journal is what happened in a run, in words.
type journal struct {
	keep    bool
	entries []entry
}

type entry struct {
	line string
	cast
}

// A cast is the actors and the session that some words are about.
type cast struct {
	actors  []*actor
	session *session
	hasCall bool // there can be so many that they would hide an actor's lines
}

func castOf(args []any) (c cast) {
	for _, arg := range args {
		switch who := arg.(type) {
		case *actor:
			c.actors = append(c.actors, who)
		case *object:
			c.actors = append(c.actors, who.actor)
		case *session:
			c.session = who
		case *call:
			c.hasCall = true
		case *stay:
			c.actors, c.session = append(c.actors, who.actor), who.session
		}
	}
	return c
}

func (r *run) log(format string, args ...any) {
	if !r.journal.keep && r.config.Trace == nil {
		return
	}
	line := fmt.Sprintf("%4d  %s", r.frame, fmt.Sprintf(format, args...))
	if r.config.Trace != nil {
		fmt.Fprintln(r.config.Trace, line)
	}
	if r.journal.keep {
		r.journal.entries = append(r.journal.entries, entry{line, castOf(args)})
	}
}

// about returns the last lines that concern the actors and the session among args.
func (j *journal) about(args []any) (lines []string) {
	const most = 25
	who := castOf(args)
	for _, e := range j.entries {
		sameActor := slices.ContainsFunc(e.actors, func(a *actor) bool { return slices.Contains(who.actors, a) })
		sameSession := e.session == nil || who.session == nil || e.session == who.session
		if sameSession && (sameActor || len(e.actors) == 0 && (!e.hasCall || len(who.actors) == 0)) {
			lines = append(lines, e.line)
		}
	}
	return lines[max(len(lines)-most, 0):]
}
