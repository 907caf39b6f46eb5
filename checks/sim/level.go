package sim

import (
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
)

func levelNames() []string { return []string{"cave", "tower"} }

// A levelMark is a command that a client sends after loading or unloading a
// level. Once it has arrived, so has that news.
type levelMark struct{ Number uint32 }

// levelNews is which levels the server should take a session to have loaded.
type levelNews struct {
	loaded      []string
	allowed     map[string]bool // what the game last said of each
	sent, heard uint32          // the last marks
	// These have the last mark sent before each level's last load, and the last
	// heard before its last refusal.
	loadedAfter, refusedAfter map[string]uint32
}

func newLevelNews() levelNews {
	return levelNews{
		allowed: map[string]bool{}, loadedAfter: map[string]uint32{}, refusedAfter: map[string]uint32{},
		sent: 1, // it tells its levels as it connects
	}
}

// hearLevels brings a session's levels up to date. While news is on its way, only
// the server can say in which frame it arrives, so it is asked. Either way, the
// session has no level that the game has not allowed it.
func (r *run) hearLevels(s *session) {
	l := &s.levels
	defer func() { l.loaded = slices.DeleteFunc(l.loaded, func(level string) bool { return !l.allowed[level] }) }()
	if l.heard == l.sent && s.player.session == s && !s.doomed {
		l.loaded = append(l.loaded[:0], s.player.levels...)
		return
	}
	l.loaded = l.loaded[:0]
	for _, level := range levelNames() {
		// One veto proves nothing, as a rider may have it from its carrier's level.
		isLetThrough := func(a *actor) bool {
			if a.level != level || a.dead || a.tornOff {
				return false
			}
			why, err := r.graph.Explain(a.inGraph, s.conn.InGraph())
			r.must(err)
			return why.Veto != graph.VetoLevel
		}
		if slices.ContainsFunc(r.actors, isLetThrough) {
			l.loaded = append(l.loaded, level)
		}
	}
}

func (r *run) allowLevel(conn *replication.Conn, level string) bool {
	s := conn.Data.(*session)
	s.levels.allowed[level] = false
	s.levels.refusedAfter[level] = s.levels.heard // if it is
	r.mayPanic("AllowLevel")
	s.levels.allowed[level] = !r.has(Refusals) || r.chance(0.7)
	r.log("%v: %q is allowed: %v", s, level, s.levels.allowed[level])
	return s.levels.allowed[level]
}

func (r *run) refuseLevel(_ *actor, s *session) bool {
	level := pick(r.dice, s.levels.loaded...)
	if level == "" {
		return false
	}
	s.levels.allowed[level] = false
	s.levels.refusedAfter[level] = s.levels.heard
	s.conn.RefuseLevel(level)
	return r.didFor(s, nil, "%q is taken back", level)
}

func (p *player) toggleLevel() bool {
	if level := pick(p.dice, levelNames()...); p.hasLoaded(level) {
		p.client.UnloadLevel(level)
		p.unloaded(level)
	} else {
		p.levels = append(p.levels, level)
		if (p.client.Connected() || p.build.schema == p.schema) && !p.session.owesMark { // or it will tell its levels again, ahead of its marks
			p.session.levels.loadedAfter[level] = p.session.levels.sent
		}
		p.must(p.client.LoadLevel(level))
		p.restartCopies(level)
		p.markLevels()
	}
	return p.didFor(p.session, nil, "its levels are %q", p.levels)
}

func (p *player) onLevelRefused(level string) {
	if !p.has(Refusals|Panics) || !p.hasLoaded(level) {
		p.fail(soundness, "%v is told that %q is refused", p.session, level)
	}
	if l := &p.session.levels; l.refusedAfter[level] < l.loadedAfter[level] {
		p.fail(soundness, "%v loses %q to the refusal of an earlier load", p.session, level)
	}
	p.reach("level refused")
	p.log("%v hears that %q is refused", p.session, level)
	p.unloaded(level)
}

func (p *player) unloaded(level string) {
	p.levels = slices.DeleteFunc(p.levels, func(loaded string) bool { return loaded == level })
	if !p.session.doomed {
		p.markLevels()
	}
}

func (p *player) markLevels() {
	l := &p.session.levels
	if !p.has(Levels) {
		l.heard = l.sent
		return
	}
	l.sent++
	p.must(p.marks.Send(p.client, levelMark{l.sent}))
}
