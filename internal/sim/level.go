package sim

import (
	"slices"

	"github.com/repgraph/repgraph/graph"
)

func levelNames() []string { return []string{"cave", "tower"} }

// A levelMark is a command that a client sends after loading or unloading a
// level. Once it has arrived, so has that news.
type levelMark struct{ Number uint32 }

// levelNews is which levels the server should take a session to have loaded.
type levelNews struct {
	loaded      []string
	sent, heard uint32 // the last marks
}

// hearLevels brings a session's levels up to date. While news is on its way, only
// the server can say in which frame it arrives, so it is asked.
func (r *run) hearLevels(s *session) {
	l := &s.levels
	if l.heard == l.sent && s.player.session == s && !s.doomed {
		l.loaded = append(l.loaded[:0], s.player.levels...)
		return
	}
	l.loaded = l.loaded[:0]
	for _, level := range levelNames() {
		if i := slices.IndexFunc(r.actors, func(a *actor) bool { return a.level == level && !a.dead && !a.tornOff }); i >= 0 {
			why, err := r.graph.Explain(r.actors[i].inGraph, s.conn.InGraph())
			if r.must(err); why.Veto != graph.VetoLevel {
				l.loaded = append(l.loaded, level)
			}
		}
	}
}
