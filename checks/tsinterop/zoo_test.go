package tsinterop_test

import (
	"bytes"
	"fmt"
	"time"

	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// Values has a field of each kind that a command can carry.
type Values struct {
	On     bool
	Small  int8
	Ranged int32 `rep:"min=-5,max=1000,smooth"`
	Word   uint32
	Wide   int64 `rep:"min=-9007199254740991,max=9007199254740991"`
	Signed int64
	Huge   uint64
	Fixed  uint64  `rep:"min=0,max=18446744073709551615"`
	Single float32 `rep:"min=-100,max=100.1"`
	Double float64
	Tenths float32                      `rep:"step=0.1,min=-100,max=100,smooth"`
	Thirds float64                      `rep:"step=0.3"`
	Turn   float64                      `rep:"angle,bits=32,degrees"`
	Speed  spatial.Vec3                 `rep:"vector,step=0.05"`
	Spin   [4]float32                   `rep:"quat,bits=12"`
	Tilt   struct{ X, Y, Z, W float64 } `rep:"quat"`
	Text   string                       `rep:"max=64"`
	Model  string                       `rep:"name"`
	Data   []byte
	Pair   [2]uint8
	Maybe  *Item
	Whole  Item `rep:"atomic"`
	Series []int16
	Nested [][]*uint8
	Scores map[string]uint16
	When   time.Time
}

type Item struct {
	Count uint8
	Tags  []string
}

type Beast struct {
	Pos     spatial.Vec3 `rep:"position,step=0.01"`
	Yaw     float32      `rep:"angle,bits=8,facing"`
	Values  Values
	Secret  uint8  `rep:"to=owner"`
	Handled uint16 `rep:"handled"`
	Bag     replication.List[uint16, Item]
	Diary   Diary
	Friend  replication.Ref[Beast]
	Known   []replication.ID
}

type Door struct {
	Pos   [2]float32 `rep:"position,step=0.25"`
	Open  bool
	Wear  float32 `rep:"step=0.1"`
	Guard replication.ID
}

type Gear struct {
	Level uint8
	Owner replication.Ref[Beast]
}

// A Diary has a codec of its own, with deltas: a byte of 1 and what was added,
// or a byte of 0 and the whole.
type Diary struct{ text []byte }

func (d Diary) AppendReplica(b []byte) []byte { return append(b, d.text...) }

func (d *Diary) ReadReplica(b []byte) error {
	d.text = b
	return nil
}

func (d Diary) AppendReplicaDelta(b []byte, old Diary) []byte {
	if added, ok := bytes.CutPrefix(d.text, old.text); ok {
		return append(append(b, 1), added...)
	}
	return append(append(b, 0), d.text...)
}

func (d *Diary) ReadReplicaDelta(b []byte) error {
	d.text = append(bytes.Clone(d.text[:len(d.text)*int(b[0])]), b[1:]...)
	return nil
}

type Count struct{ N uint32 }

// A zoo is a schema with all that the protocol can carry.
type zoo struct {
	schema *replication.Schema
	beasts *replication.Class[Beast]
	doors  *replication.Class[Door]
	gears  *replication.Class[Gear]
	roar   *replication.ActorCall[Beast, Count]
	sniff  *replication.ActorCall[Beast, Count]
	clank  *replication.ActorCall[Gear, Count]
	oil    *replication.ActorCommand[Gear, Count]
	echo   *replication.Call[Values]
	shout  *replication.Command[Values]
	step   *replication.Command[Count]
	feed   *replication.ActorCommand[Beast, Count]
	kick   *replication.Command[struct{}]
	haggle *replication.Request[Count, Values]
	weigh  *replication.ActorRequest[Beast, struct{}, Count]
}

func newZoo() *zoo {
	z := &zoo{schema: replication.NewSchema("zoo")}
	z.beasts = replication.NewClass[Beast](z.schema, "Beast", replication.Defaults(Beast{
		Pos: spatial.Vec3{X: 1.234}, Secret: 7, Values: Values{Text: "new", Series: []int16{1, 2}},
	}))
	z.doors = replication.NewClass[Door](z.schema, "Door")
	z.gears = replication.NewClass[Gear](z.schema, "Gear", replication.Subobject())
	z.roar = replication.NewActorCall[Count](z.beasts, "Roar", replication.Reliable)
	z.sniff = replication.NewActorCall[Count](z.beasts, "Sniff", replication.Unreliable)
	z.clank = replication.NewActorCall[Count](z.gears, "Clank", replication.Reliable)
	z.oil = replication.NewActorCommand[Count](z.gears, "Oil", replication.Reliable)
	z.echo = replication.NewCall[Values](z.schema, "Echo", replication.Reliable)
	z.shout = replication.NewCommand[Values](z.schema, "Shout", replication.Reliable)
	z.step = replication.NewCommand[Count](z.schema, "Step", replication.Unreliable)
	z.feed = replication.NewActorCommand[Count](z.beasts, "Feed", replication.Reliable)
	z.kick = replication.NewCommand[struct{}](z.schema, "Kick", replication.Reliable)
	z.haggle = replication.NewRequest[Count, Values](z.schema, "Haggle", replication.ReplyWithin(3*time.Second))
	z.weigh = replication.NewActorRequest[struct{}, Count](z.beasts, "Weigh")
	return z
}

const doorCount = 6

// door returns the level data, which clients/ts/test/zoo.ts repeats.
func door(i int) (replication.Placement, Door) {
	return replication.Placement{Name: fmt.Sprint("door", i), Level: []string{"", "cellar"}[i%2]},
		Door{Pos: [2]float32{float32(i)*12.3 - 30, 0.125}, Wear: 0.25}
}
