package replication_test

import (
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/replication"
)

func TestATeamIsSeenFromAfarOrTheServerSaysOnceWhyNot(t *testing.T) {
	for rules, served := range map[string]bool{
		"":                      true,
		"nodes: {teams: group}": true,
		"nodes: {teams: {type: spatial_frequency, inner: group}}": true,
		"version: 1": false,
	} {
		var logged strings.Builder
		config := replication.ServerConfig{Logger: zerolog.New(&logged)}
		if rules != "" {
			config.Policy = parsePolicy(t, rules)
		}
		w := newWorldWith(t, game, config)
		mate, enemy := w.join(here), w.join(here)
		must(t, w.server.AddGroup("red"))
		must(t, mate.conn.JoinTeam("red"))
		player, drone := w.join(at(9000, 0)), chests.Spawn(w.server, Chest{Pos: at(-9000, 0)})
		pawn := players.Spawn(w.server, Player{Pos: at(9000, 0)})
		player.conn.Possess(pawn)
		must(t, player.conn.JoinTeam("red"))
		must(t, drone.SetInGroup("red", true))
		w.settle()

		for c, sees := range map[*client]bool{mate: served, enemy: false} {
			_, hasPawn := pawn.Ref().Replica(c.Client)
			_, hasDrone := drone.Ref().Replica(c.Client)
			want(t, rules+": what "+c.name+" has", []bool{hasPawn, hasDrone}, []bool{sees, sees})
		}
		warnings := 1
		if served {
			warnings = 0
		}
		want(t, rules+": warnings", strings.Count(logged.String(), `"level":"warn"`), warnings)
		want(t, rules+": those that name the cause", strings.Count(logged.String(), "no group node"), warnings)
	}
}
