package benchmarks

import (
	"fmt"
	"maps"
	"math/rand/v2"

	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/replication"
)

const inventoryPolicy = `
version: 1
connection: {bandwidth: unlimited}
nodes:
  mine: {type: per_connection}
classes:
  Inventory: {route: mine}
`

const inventorySlots = 200

type (
	item struct{ Kind, Count uint16 }
	bag  struct {
		Items replication.List[uint16, item]
	}
)

// inventory gives each player a keyed list, and edits one element in each frame.
type inventory struct {
	class *replication.Class[bag]
	bags  []replication.Actor[bag]
	rng   *rand.Rand
}

func newInventory(Config) game { return &inventory{rng: rand.New(rand.NewPCG(1, 2))} }

func (g *inventory) declare(schema *replication.Schema) []string {
	g.class = replication.NewClass[bag](schema, "Inventory")
	return []string{"Inventory"}
}

func (g *inventory) populate(server *replication.Server, w *workload.World) error {
	var full bag
	for slot := range uint16(inventorySlots) {
		full.Items.Set(slot, item{slot + 1, 1})
	}
	for range w.Conns {
		g.bags = append(g.bags, g.class.Spawn(server, full))
	}
	return nil
}

func (g *inventory) join(conn *replication.Conn, player int) error {
	return g.bags[player].SetOwner(conn)
}

func (*inventory) step(*workload.World) {}

func (g *inventory) play(*workload.World) {
	for _, b := range g.bags {
		items, slot := &b.Edit().Items, uint16(g.rng.IntN(inventorySlots))
		it, _ := items.Get(slot)
		it.Count++
		items.Set(slot, it)
	}
}

func (g *inventory) check(_ *workload.World, s checkedClient) error {
	own := g.bags[s.player]
	r, _ := own.Ref().Replica(s.client)
	if !maps.Equal(maps.Collect(r.Get().Items.All()), maps.Collect(own.Get().Items.All())) {
		return fmt.Errorf("player %d has the wrong items", s.player)
	}
	if n := s.client.Stats().Replicas; s.ownPolicy && n != 1 {
		return fmt.Errorf("player %d has %d inventories", s.player, n)
	}
	return nil
}
