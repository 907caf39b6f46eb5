package arena

import (
	"slices"
	"testing"
)

func TestTheCensusCountsWhatIsDoubledOrLost(t *testing.T) {
	game, bots := playAndStop(DefaultPolicy)
	change := func(name string, f func(truth) []truth) *Check {
		c := game.NewCheck()
		i := slices.IndexFunc(c.Actors, func(a truth) bool { return a.Name == name })
		c.Actors = slices.Replace(c.Actors, i, i+1, f(c.Actors[i])...)
		return c
	}
	twin := func(a truth, rolledBack bool) truth {
		a.ID, a.RolledBack = 1<<40, rolledBack
		return a
	}
	for name, test := range map[string]struct {
		check         *Check
		doubled, lost int
	}{
		"as it is":           {game.NewCheck(), 0, 0},
		"on two servers":     {change("Chest 7", func(a truth) []truth { return []truth{a, a} }), 1, 0},
		"under two IDs":      {change("Creature 7", func(a truth) []truth { return []truth{a, twin(a, false)} }), 1, 0},
		"a death undone":     {change("Creature 7", func(a truth) []truth { return []truth{a, twin(a, true)} }), 0, 0},
		"under another name": {change("Chest 7", func(a truth) []truth { a.Name = "Chest 8"; return []truth{a} }), 1, 1},
		"only on the bots":   {change("Score bot-1", func(a truth) []truth { return []truth{twin(a, false)} }), 0, 1},
	} {
		if doubled, lost := test.check.census(bots); doubled != test.doubled || lost != test.lost {
			t.Errorf("%s: %d are doubled and %d lost", name, doubled, lost)
		}
	}
}
