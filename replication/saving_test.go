package replication_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"maps"
	"reflect"
	"testing"

	"github.com/repgraph/repgraph/replication"
)

type (
	savedHero struct {
		Items   replication.List[uint16, string]
		Empty   replication.List[int, int]
		Bags    replication.List[string, savedBag]
		Slots   replication.List[int8, *savedBag]
		Seen    replication.List[replication.ID, struct{}]
		Spare   *replication.List[int, bool]
		Friend  replication.Ref[savedHero]
		Nobody  replication.Ref[savedHero]
		Maybe   *replication.Ref[savedHero]
		Party   []replication.Ref[savedHero]
		Grudges map[replication.Ref[savedHero]]int
		Debts   map[replication.ID]replication.ID
	}
	savedBag struct {
		replication.List[int, replication.Ref[savedHero]]
		Gold int
	}
)

func savedRef(t *testing.T, id string) (ref replication.Ref[savedHero]) {
	t.Helper()
	must(t, ref.UnmarshalText([]byte(id)))
	return ref
}

func TestListsAndRefsSurviveJSONAndGob(t *testing.T) {
	near, far := savedRef(t, "1024"), savedRef(t, "9007199254740991")
	bag := savedBag{Gold: 7}
	bag.Set(-1, near)
	in := savedHero{
		Spare: new(replication.List[int, bool]), Friend: far, Maybe: &near, Party: []replication.Ref[savedHero]{near, {}, far},
		Grudges: map[replication.Ref[savedHero]]int{near: 1, {}: 2}, Debts: map[replication.ID]replication.ID{far.ID(): near.ID()},
	}
	in.Items.Set(1, "axe")
	in.Items.Set(0, "")
	in.Bags.Set("left", bag)
	in.Slots.Set(-3, &bag)
	in.Slots.Set(4, nil)
	in.Seen.Set(far.ID(), struct{}{})
	in.Spare.Set(2, true)

	for _, source := range []any{in, &in} {
		var fromJSON, fromGob savedHero
		fromJSON.Items.Set(9, "stale")
		fromGob.Items.Set(9, "stale")
		text, err := json.Marshal(source)
		must(t, err)
		must(t, json.Unmarshal(text, &fromJSON))
		var stream bytes.Buffer
		must(t, gob.NewEncoder(&stream).Encode(source))
		must(t, gob.NewDecoder(&stream).Decode(&fromGob))
		if !reflect.DeepEqual(fromJSON, in) || !reflect.DeepEqual(fromGob, in) {
			t.Errorf("JSON gave %+v and gob %+v, in place of %s", fromJSON, fromGob, text)
		}
	}
}

func TestADamagedSaveIsAnErrorAndChangesNothing(t *testing.T) {
	hero := savedHero{Friend: savedRef(t, "5")}
	hero.Items.Set(1, "axe")
	wantError(t, json.Unmarshal([]byte(`{"Friend": "9007199254740992"}`), &hero), "is not a Ref")
	wantError(t, json.Unmarshal([]byte(`{"Items": {"Elements": {"2": "bow", "x": ""}}}`), &hero), "uint16")
	want(t, "friend", hero.Friend.ID(), 5)
	want(t, "items", maps.Collect(hero.Items.All()), map[uint16]string{1: "axe"})
}

func TestAStructThatEmbedsAListOrARefTravelsByItsFields(t *testing.T) {
	type order struct {
		replication.Ref[savedHero]
		Urgency int
	}
	type squad struct {
		Bag   savedBag
		Order order
	}
	schema := replication.NewSchema("embedding")
	replication.NewClass[squad](schema, "Squad")
	text, err := schema.MarshalJSON()
	must(t, err)
	for _, field := range []string{`"Bag.List","update":"elements"`, `"Bag.Gold"`, `"Order.Ref","type":{"kind":"ref"}`, `"Order.Urgency"`} {
		if !bytes.Contains(text, []byte(field)) {
			t.Errorf("%s is not in %s", field, text)
		}
	}
}
