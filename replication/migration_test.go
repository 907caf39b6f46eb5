package replication_test

import (
	"errors"
	"math"
	"testing"

	"github.com/repgraph/repgraph/replication"
)

// savedAs returns a save of one actor of the class "Hero".
func savedAs[T any](t *testing.T, state T, prepare ...func(replication.Actor[T])) []byte {
	t.Helper()
	schema := replication.NewSchema("old")
	class := replication.NewClass[T](schema, "Hero")
	w := newWorldWith(t, schema, replication.ServerConfig{})
	actor := class.Spawn(w.server, state)
	for _, f := range prepare {
		f(actor)
	}
	return w.save()
}

// restoredAs restores such a save in a build whose struct is a T.
func restoredAs[T any](t *testing.T, file []byte, declare func(*replication.Schema), options ...replication.ClassOption) (state T, _ error) {
	t.Helper()
	schema := replication.NewSchema("new")
	class := replication.NewClass[T](schema, "Hero", options...)
	if declare != nil {
		declare(schema)
	}
	w := newWorldWith(t, schema, replication.ServerConfig{})
	if err := w.tryRestore(file); err != nil {
		want(t, "the objects after a failed restore", w.server.Stats().Objects, 0)
		return state, err
	}
	for actor := range class.All(w.server) {
		state = actor.Get()
	}
	return state, nil
}

func TestASaveOpensAfterFieldsAreAddedMovedAndWidened(t *testing.T) {
	type oldItem struct{ Kind uint8 }
	type before struct {
		Health int8
		Speed  float32
		Level  uint32
		Slots  [2]oldItem
		Bytes  []byte
		Tags   map[uint8]int16
		Title  string
	}
	type after struct {
		Title  *string
		Mana   uint16
		Speed  float64
		Level  float64
		Health int64
		Slots  []Item
		Bytes  [3]uint16
		Tags   replication.List[int32, int32]
	}
	file := savedAs(t, before{-5, 0.1, 7, [2]oldItem{{1}, {2}}, []byte{200, 201}, map[uint8]int16{255: -9}, "sir"})

	got, err := restoredAs[after](t, file, nil, replication.Defaults(after{Mana: 50}))

	must(t, err)
	tag, _ := got.Tags.Get(255)
	want(t, "the tag", tag, -9)
	want(t, "the state", got, after{new("sir"), 50, float64(float32(0.1)), 7, -5, []Item{{Kind: 1}, {Kind: 2}}, [3]uint16{200, 201}, got.Tags})
}

func TestWhatWouldBeDroppedIsNamedUnlessTheGameSaysSo(t *testing.T) {
	type stats struct{ HP, Luck uint8 }
	type before struct {
		Mana, Gold uint8
		Party      []stats
		Name       uint8
	}
	type after struct {
		Gold    uint8
		Friends []struct{ Health uint16 }
		Name    string
	}
	file := savedAs(t, before{1, 2, []stats{{3, 4}}, 5})

	_, err := restoredAs[after](t, file, nil)
	wantError(t, err, "Hero.Mana, saved as uint8, would be dropped", "Hero.Party", "Hero.Name was saved as uint8, and is now string")

	_, err = restoredAs[after](t, file, func(s *replication.Schema) { s.Rename("Hero.Party", "Friends") })
	wantError(t, err, "Hero.Friends.HP", "Hero.Friends.Luck")

	declare := func(s *replication.Schema) {
		s.Rename("Hero.Party", "Allies")
		s.Rename("Hero.Allies", "Friends")
		s.Rename("Hero.Friends.HP", "Health")
		s.Drop("Hero.Friends.Luck")
		s.Drop("Hero.Mana")
		s.Drop("Hero.Name")
	}
	got, err := restoredAs[after](t, file, declare)
	must(t, err)
	want(t, "the state", got, after{Gold: 2, Friends: []struct{ Health uint16 }{{3}}})

	got.Name = "kept"
	newer, err := restoredAs[after](t, savedAs(t, got), declare)
	must(t, err)
	want(t, "the state from a newer save", newer, got)
}

type holding[T any] struct {
	Shown bool
	Value T `rep:"-"`
}

// wantMisfit checks that a value is an error in a build where it is a To, unless it may be dropped.
func wantMisfit[To, From any](t *testing.T, value From, words ...string) {
	t.Helper()
	file := savedAs(t, holding[From]{true, value})
	_, err := restoredAs[holding[To]](t, file, nil)
	wantError(t, err, append(words, "Hero 1024: field Value")...)
	got, err := restoredAs[holding[To]](t, file, func(s *replication.Schema) { s.Drop("Hero.Value") })
	must(t, err)
	want(t, "the state", got, holding[To]{Shown: true})
}

func wantFit[To, From any](t *testing.T, value From, expected To) {
	t.Helper()
	got, err := restoredAs[holding[To]](t, savedAs(t, holding[From]{Value: value}), nil)
	must(t, err)
	want(t, "the value", got.Value, expected)
}

func TestAValueThatWouldBeCutIsNamed(t *testing.T) {
	wantMisfit[uint8](t, 256, "256 does not fit uint8")
	wantMisfit[int8](t, -129, "-129")
	wantMisfit[uint64](t, int8(-1), "-1")
	wantMisfit[int64](t, uint64(1<<63), "9223372036854775808")
	wantMisfit[int](t, 1.5, "1.5")
	wantMisfit[uint64](t, math.Inf(1), "+Inf")
	wantMisfit[float32](t, 0.1, "0.1")
	wantMisfit[float32](t, 1<<24+1, "16777217")
	wantMisfit[float64](t, uint64(math.MaxUint64), "18446744073709551615")
	wantMisfit[[1]int](t, []int{1, 0, 3}, "element 2")
	wantMisfit[map[uint8][]int8](t, map[int][]int{1: {1000}}, "1000")

	wantFit(t, 255, uint8(255))
	wantFit(t, -128.0, int8(-128))
	wantFit(t, float64(math.MinInt64), int64(math.MinInt64))
	wantFit(t, -0.5, float32(-0.5))
	wantFit(t, [3]int{1}, [1]int{1})
	wantFit(t, new(3), 3)
}

func TestAMigrationRunsForOlderSavesAlone(t *testing.T) {
	type before struct {
		Health float64
		Gold   uint8
	}
	type after struct {
		Health int // in hundredths
		Gold   uint16
		Rich   bool
	}
	declare := func(s *replication.Schema) {
		replication.Migrate(s, "Hero", func(old before, state *after) error {
			if old.Health < 0 {
				return errors.New("it is dead")
			}
			state.Health, state.Rich = int(old.Health*100), old.Gold > 100
			return nil
		})
	}

	got, err := restoredAs[after](t, savedAs(t, before{0.5, 200}), declare)
	must(t, err)
	want(t, "the state", got, after{50, 200, true})

	got, err = restoredAs[after](t, savedAs(t, got), declare)
	must(t, err)
	want(t, "the state from a newer save", got, after{50, 200, true})

	_, err = restoredAs[after](t, savedAs(t, before{Health: -1}), declare)
	wantError(t, err, "Hero 1024", "it is dead")

	_, err = restoredAs[after](t, savedAs(t, got), func(s *replication.Schema) {
		replication.Migrate(s, "Hero", func(struct{ Health int }, *after) error { return nil })
	})
	wantError(t, err, "would run at every restore")
}

func TestAClassThatIsGoneIsNamedUnlessTheGameSaysSo(t *testing.T) {
	w := newWorld(t, "")
	lamps.Attach(chests.Spawn(w.server, Chest{}), Lamp{})
	door := doors.Spawn(w.server, Door{Open: true})
	file := w.save()

	w.schema = replication.NewSchema("game")
	replication.NewClass[Door](w.schema, "Gate")
	replication.NewClass[Lamp](w.schema, "Lamp", replication.Subobject())
	w.crash(replication.ServerConfig{})
	wantError(t, w.tryRestore(file), `class "Chest" would be dropped`, `class "Door" would be dropped`)

	w.schema.Rename("Door", "Gate")
	w.schema.Drop("Chest")
	w.restore(file)
	want(t, "the objects", w.server.Stats().Objects, 1)
	want(t, "the gate", again(w, door.Ref()).Get(), Door{Open: true})
}

func TestAConditionFollowsItsFieldsNewName(t *testing.T) {
	type before struct{ Code uint8 }
	type after struct{ Secret uint8 }
	file := savedAs(t, before{7}, func(hero replication.Actor[before]) { must(t, hero.SetCondition("Code", "to=owner")) })

	_, err := restoredAs[after](t, file, func(s *replication.Schema) {
		replication.Migrate(s, "Hero", func(old before, state *after) error { state.Secret = old.Code; return nil })
	})
	wantError(t, err, "SetCondition", `"Code"`)

	schema := replication.NewSchema("new")
	heroes := replication.NewClass[after](schema, "Hero")
	schema.Rename("Hero.Code", "Secret")
	w := newWorldWith(t, schema, replication.ServerConfig{})
	w.restore(file)
	c := w.join(here)
	w.settle()
	want(t, "the replicas", c.Stats().Replicas, 1)
	for hero := range heroes.All(w.server) {
		want(t, "the secret on each side", []uint8{hero.Get().Secret, replicaOf(c, hero).Get().Secret}, []uint8{7, 0})
	}
}
