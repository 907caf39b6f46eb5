package replication_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/replication"
)

func wantSameBag(c *client, bag replication.Actor[Bag]) {
	t := c.world.t
	t.Helper()
	got, server := replicaOf(c, bag).Get(), bag.Get()
	want(t, "items", maps.Collect(got.Items.All()), maps.Collect(server.Items.All()))
	if !slices.Equal(got.Slots, server.Slots) || !maps.Equal(got.Tags, server.Tags) {
		t.Fatalf("got %v and %v, want %v and %v", got.Slots, got.Tags, server.Slots, server.Tags)
	}
}

func TestInsertsRemovalsAndWritesInOneFrameLeaveTheSameList(t *testing.T) {
	w := newWorld(t, "")
	client, bag := w.join(here), bags.Spawn(w.server, Bag{Slots: []uint16{1, 2, 3, 4, 5}})
	w.settle()

	state := bag.Edit()
	state.Slots = slices.Delete(slices.Insert(state.Slots, 0, 8, 9), 3, 6)
	state.Slots[2] = 7
	w.step(1)

	want(t, "slots", replicaOf(client, bag).Get().Slots, []uint16{8, 9, 7, 5})
}

func TestAnySeriesOfCollectionEditsConvergesUnderLoss(t *testing.T) {
	for seed := range uint64(2 + many(20)) {
		w, random := newWorld(t, ""), rand.New(rand.NewPCG(seed, 0))
		client, bag := w.join(here), bags.Spawn(w.server, Bag{Tags: map[string]uint8{"": 0}})
		told := map[uint16]Item{}
		must(t, replication.OnElement(bags, client.Client, "Items", func(_ replication.Replica[Bag], e replication.Element[uint16, Item]) {
			want(t, "an element's old value", e.Old, told[e.Key])
			told[e.Key] = e.New
			if e.Removed {
				delete(told, e.Key)
			}
		}))
		client.setLink(badLink)
		for range 1000 {
			state, key, value := bag.Edit(), uint16(random.IntN(90)), uint16(random.Uint32())
			switch index := random.IntN(len(state.Slots) + 1); random.IntN(8) {
			case 0, 1:
				state.Items.Set(key, Item{value, value})
			case 2:
				state.Items.Delete(key)
			case 3:
				state.Slots = slices.Insert(state.Slots, index, value)[:min(len(state.Slots)+1, 100)]
			case 4:
				state.Slots = slices.Delete(state.Slots, index, min(index+1, len(state.Slots)))
			case 5:
				state.Tags[fmt.Sprint(key)] = uint8(value)
			case 6:
				delete(state.Tags, fmt.Sprint(key))
			case 7:
				if key == 0 {
					state.Items.Clear()
				}
				w.step(1)
			}
		}
		client.heal()
		w.settle()

		wantSameBag(client, bag)
		want(t, "the items that the callbacks describe", told, maps.Collect(bag.Get().Items.All()))
	}
}

func TestOneEditOfTenThousandElementsCostsOneElementsBytes(t *testing.T) {
	w := newWorld(t, "")
	client, bag := w.join(here), bags.Spawn(w.server, Bag{})
	for key := range uint16(10_000) {
		bag.Edit().Items.Set(key, Item{Kind: key})
	}
	w.settle()

	client.down.all = nil
	bag.Edit().Items.Set(5000, Item{Count: 1})
	w.step(1)

	wantBetween(t, "bytes, with headers", client.down.bytes(), 12, 24)
	wantSameBag(client, bag)
}

func TestListThatChangesForAMillionFramesUnseenKeepsMemoryFlat(t *testing.T) {
	w := newWorld(t, "")
	bag := bags.Spawn(w.server, Bag{})
	churn := func(frames int) {
		for i := range frames {
			bag.Edit().Items.Set(uint16(i), Item{})
			bag.Edit().Items.Delete(uint16(i - 10))
			w.server.Send(w.now)
		}
	}
	churn(1000)

	wantBetween(t, "growth in bytes", heapGrowth(func() { churn(many(1_000_000)) }), 0, 64<<10)
	client := w.join(here)
	w.settle()
	wantSameBag(client, bag)
}

func TestElementCallbacksReportAdditionsChangesAndRemovals(t *testing.T) {
	type element = replication.Element[string, uint8]
	w := newWorld(t, "")
	client := w.join(here)
	var seen []element
	must(t, replication.OnElement(bags, client.Client, "Tags", func(_ replication.Replica[Bag], e element) { seen = append(seen, e) }))

	bag := bags.Spawn(w.server, Bag{Tags: map[string]uint8{"a": 1}})
	w.step(1)
	bag.Edit().Tags["a"] = 2
	w.step(1)
	delete(bag.Edit().Tags, "a")
	w.settle()

	want(t, "elements", seen, []element{{Key: "a", New: 1, Added: true}, {Key: "a", Old: 1, New: 2}, {Key: "a", Old: 2, Removed: true}})
	ignore := func(replication.Replica[Bag], element) {}
	wantError(t, replication.OnElement(bags, client.Client, "Items", ignore), "Bag", "Items", "Element[uint16,")
	wantError(t, replication.OnElement(bags, client.Client, "Blob", ignore), "use OnField")
	wantError(t, replication.OnElement(bags, client.Client, "Tag", ignore), `did you mean "Tags"?`)
}
