package store

import (
	"math/rand/v2"
	"testing"

	"github.com/repgraph/repgraph/internal/layout"
)

func TestIDIndexFindsWhatAMapWouldAndKeepsNothingOfTheDead(t *testing.T) {
	var index idIndex
	want := map[layout.ID]*Object{}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		id := layout.ID(rng.IntN(40)<<layout.ServerBits | rng.IntN(3))
		if got := index.get(id); got != want[id] || index.len != len(want) {
			t.Fatalf("ID %d finds %p among %d, want %p among %d", id, got, index.len, want[id], len(want))
		}
		index.remove(&Object{id: id}) // a stranger with the same ID
		if o := want[id]; o != nil {
			index.remove(o)
			delete(want, id)
		} else {
			want[id] = &Object{id: id}
			index.add(want[id])
		}
	}
	for _, o := range want {
		index.remove(o)
	}
	if len(index.runs) != 0 {
		t.Errorf("%d runs are left in an empty index", len(index.runs))
	}
}
