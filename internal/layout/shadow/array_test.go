package shadow_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
)

type arrays struct {
	One     [1]uint8
	Bytes   [9]uint8   `rep:"max=200"`
	Varints [16]int64  // of any size
	Rounded [5]float32 `rep:"step=1"`
	Texts   [6]string  `rep:"max=30"`
	Names   [7]string  `rep:"name"`
	Refs    [4]layouttest.Ref
	Stats   [3]layouttest.Stats
	Rows    [3][2]uint16
	Deep    [3]*layouttest.Item // its memory is not enough to judge it by
}

// editingArrays writes a few elements, with values that are sometimes bad.
func editingArrays(s *layouttest.Server[arrays], r *rand.Rand) func() {
	a := &s.Value
	text := func() string { return strings.Repeat("ab"[r.IntN(2):], r.IntN(17)) }
	edits := []func(){
		func() { a.One[0] = uint8(r.IntN(3)) },
		func() { a.Bytes[r.IntN(9)] = uint8(r.IntN(210)) },
		func() { a.Varints[r.IntN(16)] = int64(r.Uint64()) >> r.IntN(64) },
		func() { a.Rounded[r.IntN(5)] += 0.3 * float32(r.IntN(1<<r.IntN(9))) },
		func() { a.Texts[r.IntN(6)] = text() },
		func() { a.Names[r.IntN(7)] = text() },
		func() { a.Refs[r.IntN(4)] = layouttest.RefTo(layout.ID(r.Uint64() >> (11 + r.IntN(54)))) },
		func() { a.Stats[r.IntN(3)] = layouttest.Stats{Level: int8(r.IntN(64)), Title: text()} },
		func() { a.Rows[r.IntN(3)][r.IntN(2)]++ },
		func() { a.Deep[r.IntN(3)] = new(layouttest.Item) },
		func() {
			if item := a.Deep[r.IntN(3)]; item != nil {
				item.Count++
			}
		},
		func() { *a = arrays{} },
	}
	return func() {
		for range r.IntN(8) {
			edits[r.IntN(len(edits)-min(r.IntN(8), 1))]()
		}
	}
}

type belt struct{ Slots [5]uint8 }

func TestArraySendsItsChangedElementsUnlessTheWholeIsShorter(t *testing.T) {
	s := layouttest.NewServer(t, belt{})
	s.Commit()
	c := s.Join()
	s.Value.Slots[1], s.Value.Slots[4] = 7, 9
	wantBits(t, c.Sync(), 1, 1, 1, 1, 1, 1, 1, 3, 7, 8, 1, 1, 4, 3, 9, 8, 0, 1)
	s.Value.Slots = [5]uint8{1, 2, 3, 4, 9}
	wantBits(t, c.Sync(), 1, 1, 0, 1, 1, 8, 2, 8, 3, 8, 4, 8, 9, 8)
	layouttest.Want(t, "client", c.Value, s.Value)
}

func TestArrayIndexesThatDoNotRiseOrAreTooHighAreRefused(t *testing.T) {
	for _, indexes := range [][]uint64{{5}, {7}, {2, 2}, {3, 1}} {
		s := layouttest.NewServer(t, belt{})
		s.Commit()
		c := s.Join()
		var w bitio.Writer
		w.Bits(0b11, 2) // the field, by element
		for _, index := range indexes {
			w.Bool(true)
			w.Bits(index, 3)
			w.Bits(9, 8)
		}
		w.Bool(false)
		layouttest.WantError(t, c.Try(layouttest.Message{Data: w.Data()}), "Slots", layout.ErrIndex.Error())
		layouttest.Want(t, "client", c.Value, belt{})
	}
}

func TestArrayDoesNotSendAnElementThatChangedOnlyInMemory(t *testing.T) {
	bitsOf := func(edit func(*arrays)) int {
		s := layouttest.NewServer(t, arrays{Texts: [6]string{"an axe", "a bow", "a club", "a dart"}})
		s.Commit()
		c := s.Join()
		s.Value.Rounded[0], s.Value.Texts[0] = 5, "a mace"
		edit(&s.Value)
		return c.Sync().Bits
	}
	idle := func(a *arrays) { a.Rounded[1], a.Texts[1] = 0.1, strings.Clone(a.Texts[1]) }
	layouttest.Want(t, "the bits", bitsOf(idle), bitsOf(func(*arrays) {}))
}
