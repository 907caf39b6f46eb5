package replay_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/replication"
)

type laterItem struct {
	Cursed bool
	Amount uint64
}

type laterKnight struct {
	Mana   uint8
	Health uint8 // was signed
	Model  []byte
	Pos    [2]float32 `rep:"position,step=0.25"`
	Bag    replication.List[string, laterItem]
	Marks  [2]float64
}

type laterShout struct{ Text string }

// A laterGame is a newer build of the joust.
type laterGame struct {
	schema  *replication.Schema
	knights *replication.Class[laterKnight]
}

// newLaterGame says what became of all that has changed, but for some paths.
func newLaterGame(unsaid ...string) laterGame {
	g := laterGame{schema: replication.NewSchema("joust")}
	g.knights = replication.NewClass[laterKnight](g.schema, "Rider", replication.Defaults(laterKnight{Mana: 7, Health: 99}))
	replication.NewActorCall[laterShout](g.knights, "Taunt", replication.Reliable)
	says := func(path string) bool { return !slices.Contains(unsaid, path) }
	for path, name := range map[string]string{"Knight": "Rider", "Rider.Scars": "Marks", "Rider.Bag.Count": "Amount"} {
		if says(path) {
			g.schema.Rename(path, name)
		}
	}
	const dropped = "Shield Announce Taunt.Loud Rider.Turn Rider.Health Rider.Born Rider.Model Rider.Log Rider.Rival Rider.Bag.Weight Rider.Marks"
	for path := range strings.FieldsSeq(dropped) {
		if says(path) {
			g.schema.Drop(path)
		}
	}
	return g
}

// red returns the first knight, as a viewer shows it.
func (g laterGame) red(v *viewer) (red laterKnight) {
	for r := range g.knights.Replicas(v.client) {
		if r.Get().Pos[1] == 0 {
			red = r.Get()
		}
	}
	return red
}

func TestAReplayPlaysAfterStructsAndClassesHaveChanged(t *testing.T) {
	g := newLaterGame()
	v := watch(g.schema, joust(t).file.Bytes()).playToEnd()

	check(t, v.Err())
	want(t, strings.Join(v.events, ", "), "Rider enters, Rider enters, Taunt &{I yield}, Rider destroyed")
	red := g.red(v)
	pear, _ := red.Bag.Get("pear")
	want(t, fmt.Sprint(red.Mana, red.Health, len(red.Model), red.Pos, red.Bag.Len(), pear, red.Marks), "7 99 0 [10 0] 2 {false 2} [0 0]")
	red = g.red(v.seek(6))
	want(t, fmt.Sprint(red.Health, red.Marks), "4 [1 2]")
}

func TestWhatAReplayWouldLoseIsAnErrorThatNamesIt(t *testing.T) {
	file := joust(t).file.Bytes()
	for unsaid, words := range map[string]string{
		"Knight":           `class "Knight" would be dropped`,
		"Shield":           `class "Shield" would be dropped`,
		"Announce":         `call "Announce" would be dropped`,
		"Taunt.Loud":       "Taunt.Loud, recorded as bool, would be dropped",
		"Rider.Scars":      "Rider.Scars, recorded as slice",
		"Rider.Bag.Weight": "Rider.Bag.Weight, recorded as float32",
		"Rider.Model":      "Rider.Model was recorded as name",
		"Rider.Health":     "field Health: -1 does not fit uint8",
		"Rider.Marks":      "field Marks: its element 2 does not fit [2]float64",
	} {
		v := watch(newLaterGame(unsaid).schema, file).playToEnd()

		wantError(t, v.client.Err(), words)
		wantError(t, v.Err(), words)
		want(t, v.Ended(), true)
	}
}

func TestAMigrationCarriesAReplaysOldFieldsOver(t *testing.T) {
	type oldKnight struct {
		Health int16
		Model  string
	}
	g := newLaterGame("Rider.Health", "Rider.Model", "Taunt.Loud")
	replication.Migrate(g.schema, "Rider", func(old oldKnight, k *laterKnight) error {
		k.Health, k.Model = uint8(old.Health+100), []byte(old.Model)
		return nil
	})
	replication.Migrate(g.schema, "Taunt", func(old struct{ Loud bool }, s *laterShout) error {
		s.Text += fmt.Sprint(", ", old.Loud)
		return nil
	})
	v := watch(g.schema, joust(t).file.Bytes())
	manaChanges := 0
	check(t, g.knights.OnField(v.client, "Mana", replication.NotifyOnChange, func(replication.Replica[laterKnight], laterKnight) { manaChanges++ }))
	v.seek(5)
	manaChanges = 0

	v.playToEnd()

	check(t, v.Err())
	want(t, fmt.Sprintf("%d %s %d", g.red(v).Health, g.red(v).Model, manaChanges), "70 red 0")
	want(t, slices.Contains(v.events, "Taunt &{I yield, false}"), true)
}

func TestAMigrationsErrorEndsTheReplay(t *testing.T) {
	g, errCursed := newLaterGame(), errors.New("cursed")
	replication.Migrate(g.schema, "Rider", func(struct{ Born uint64 }, *laterKnight) error { return errCursed })

	want(t, errors.Is(watch(g.schema, joust(t).file.Bytes()).playToEnd().Err(), errCursed), true)
}

func TestAMigrationLeavesAReplayOfTodaysBuildAlone(t *testing.T) {
	g := joust(t)
	replication.Migrate(g.schema, "Knight", func(struct{ Health int8 }, *knight) error { return errors.New("it ran") })

	check(t, watch(g.schema, g.file.Bytes()).playToEnd().Err())
}
