package replay_test

import "github.com/repgraph/repgraph/replication"

// A newer build says what became of that which older replays have.
func Example_afterTheGameHasChanged() {
	type Knight struct {
		Health float32 // it was in hundredths
		Marks  []uint16
	}
	schema := replication.NewSchema("joust")
	replication.NewClass[Knight](schema, "Knight")

	schema.Rename("Knight.Scars", "Marks")
	schema.Drop("Shield")
	replication.Migrate(schema, "Knight", func(old struct{ Health int16 }, k *Knight) error {
		k.Health = float32(old.Health) / 100
		return nil
	})
}
