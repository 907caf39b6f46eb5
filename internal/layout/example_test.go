package layout_test

import (
	"fmt"

	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// These are the declarations of docs/tags.md.
func Example_tags() {
	type Stats struct{ Strength, Wits uint8 }
	type Numbers struct {
		Alive  bool
		Health uint8 `rep:"min=0,max=100"`
		Gold   int64
		Mass   float64
		Speed  float32 `rep:"step=0.1,min=0,max=50"`
		Yaw    float32 `rep:"angle,bits=8,degrees"`
	}
	type Body struct {
		Pos      spatial.Vec3 `rep:"position,step=0.01"`
		Velocity spatial.Vec3 `rep:"vector,step=0.1,min=-50,max=50"`
		Rotation [4]float32   `rep:"quat,bits=12"`
	}
	type Hero struct {
		Stats  Stats
		Bonus  Stats `rep:"atomic"`
		Curse  *Stats
		Titles []string `rep:"count=8,max=32"`
		Kills  map[string]uint16
		Spells replication.List[uint16, string]
	}
	type Sign struct {
		Text   string `rep:"max=200"`
		Model  string `rep:"name"`
		Author replication.Ref[Hero]
	}
	type Soldier struct {
		Ammo    uint8  `rep:"to=owner|replay"`
		Noise   uint8  `rep:"skip=owner"`
		Mission string `rep:"once,to=owner"`
		LastCmd uint32 `rep:"handled"`
	}
	schema := replication.NewSchema("tags")
	replication.NewClass[Numbers](schema, "Numbers")
	replication.NewClass[Body](schema, "Body")
	replication.NewClass[Sign](schema, "Sign")
	replication.NewClass[Hero](schema, "Hero")
	replication.NewClass[Soldier](schema, "Soldier")
	_, err := replication.NewServer(schema, replication.ServerConfig{})
	fmt.Println(err)
	// Output: <nil>
}
