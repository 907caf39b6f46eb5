package layouttest

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/repgraph/repgraph/internal/layout"
)

// Vec3 is a position.
type Vec3 struct{ X, Y, Z float64 }

// A Ref wraps an ID as the public type does.
type Ref struct {
	id layout.ID `layout:"ref"`
}

// RefTo returns a reference to an ID.
func RefTo(id layout.ID) Ref { return Ref{id} }

// ID returns the target.
func (r Ref) ID() layout.ID { return r.id }

// A List wraps a Keyed as the public type does.
type List[V any] struct{ Keyed layout.Keyed[int32, V] }

// Walker is a small class that moves.
type Walker struct {
	Pos    Vec3    `rep:"position"`
	Yaw    float32 `rep:"angle,bits=8"`
	Health uint16
}

// Item is an element of a collection.
type Item struct{ Kind, Count uint16 }

// Bag is a class of one keyed list.
type Bag struct{ Items List[Item] }

// Colour has a custom codec of fixed size.
type Colour struct{ Rgb uint32 }

// AppendReplica encodes the colour.
func (c Colour) AppendReplica(b []byte) []byte { return binary.LittleEndian.AppendUint32(b, c.Rgb) }

// ReadReplica decodes the colour.
func (c *Colour) ReadReplica(b []byte) error {
	if len(b) != 4 {
		return errors.New("a colour is 4 bytes")
	}
	c.Rgb = binary.LittleEndian.Uint32(b)
	return nil
}

// Journal has deltas: the length of the text that stays, then the new end.
type Journal struct{ Text []byte }

// AppendReplica encodes the whole text.
func (j Journal) AppendReplica(b []byte) []byte { return append(b, j.Text...) }

// ReadReplica decodes the whole text.
func (j *Journal) ReadReplica(b []byte) error {
	j.Text = b
	return nil
}

// AppendReplicaDelta encodes the change from old.
func (j Journal) AppendReplicaDelta(b []byte, old Journal) []byte {
	same := 0
	for same < min(len(j.Text), len(old.Text)) && j.Text[same] == old.Text[same] {
		same++
	}
	return append(binary.AppendUvarint(b, uint64(same)), j.Text[same:]...)
}

// ReadReplicaDelta applies a change.
func (j *Journal) ReadReplicaDelta(b []byte) error {
	same, n := binary.Uvarint(b)
	if n <= 0 || same > uint64(len(j.Text)) {
		return errors.New("the delta does not fit")
	}
	j.Text = append(j.Text[:same], b[n:]...)
	return nil
}

// Stats is a struct to nest.
type Stats struct {
	Level int8 `rep:"min=-3,max=60"`
	Title string
}

// Cargo is an element that has collections of its own.
type Cargo struct {
	Weight float32 `rep:"step=0.5"`
	Model  string  `rep:"name"`
	Tags   []string
	Owner  Ref
	Extra  *Item
	Counts map[string]uint8
	Inner  List[bool]
}

// Everything has a field of every kind.
type Everything struct {
	Pos   Vec3 `rep:"position"`
	Alive bool
	Small int8
	Mid   uint32
	Big   int64
	Huge  uint64
	Rank  uint16 `rep:"min=1,max=9"`
	Raw32 float32
	Raw64 float64
	Speed float64    `rep:"step=0.25,min=-10,max=10"`
	Far   float32    `rep:"step=0.5"`
	Yaw   float64    `rep:"angle,bits=3,degrees"`
	Vel   [2]float32 `rep:"vector,step=0.5"`
	Name  string     `rep:"max=12"`
	Data  []byte
	Model string `rep:"name"`
	Pet   Ref
	Grid  [2][2]int16
	Stats
	Secret  Stats `rep:"to=owner"`
	Whole   Stats `rep:"atomic"`
	Maybe   *Stats
	Scores  []int32
	Hidden  []Item `rep:"to=owner"`
	Frozen  []Item `rep:"atomic"`
	ByName  map[string]Cargo
	Friends map[Ref]struct{}
	Items   List[Item]
	Cargoes List[Cargo]
	Tint    Colour
	Log     Journal
	When    time.Time
}

// Walk takes one step.
func (w *Walker) Walk() {
	if w.Pos.X > 1e6 {
		*w = Walker{}
	}
	w.Pos.X += 0.2
	w.Pos.Y -= 0.1
	w.Yaw += 0.1
}

// FullBag returns a bag of n items.
func FullBag(n int32) (b Bag) {
	for key := range n {
		b.Items.Keyed.Set(key, Item{1, 1})
	}
	return b
}
