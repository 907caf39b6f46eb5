package replication_test

import (
	"errors"
	"fmt"

	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// A Colour travels as three bytes.
type Colour struct{ r, g, b uint8 }

func (c Colour) AppendReplica(b []byte) []byte { return append(b, c.r, c.g, c.b) }

func (c *Colour) ReadReplica(b []byte) error {
	if len(b) != 3 {
		return errors.New("a colour has three bytes")
	}
	*c = Colour{b[0], b[1], b[2]}
	return nil
}

func ExampleNewClass() {
	type Item struct {
		Count uint8
		Dye   Colour
	}
	type Player struct {
		Pos    spatial.Vec3                   `rep:"position,step=0.01"`
		Yaw    float32                        `rep:"angle,bits=8"`
		Health uint16                         `rep:"max=1000"`
		Ammo   uint8                          `rep:"to=owner"`
		Name   string                         `rep:"once,max=32"`
		Model  string                         `rep:"name"`
		Items  replication.List[uint16, Item] `rep:"count=200,to=owner"`
		Think  func()                         `rep:"-"`
	}
	schema := replication.NewSchema("arena")
	replication.NewClass[Player](schema, "Player")

	_, err := replication.NewServer(schema, replication.ServerConfig{})
	fmt.Println(err)
	// Output: <nil>
}
