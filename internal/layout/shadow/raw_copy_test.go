package shadow_test

import (
	"math"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
	"github.com/repgraph/repgraph/internal/layout/shadow"
)

type shelf struct {
	Items  []layouttest.Item `rep:"count=4"`
	Frozen []layouttest.Item `rep:"atomic"`
	Data   []byte
	Texts  []string
	Maybe  *layouttest.Stats
	Nested [][]uint16
	Label  string `rep:"max=32"`
}

func fullShelf() shelf {
	return shelf{
		Items: make([]layouttest.Item, 3), Frozen: make([]layouttest.Item, 3), Data: []byte{1, 2},
		Texts: []string{"a"}, Maybe: &layouttest.Stats{}, Nested: [][]uint16{{1}},
	}
}

func TestWriteInPlaceBehindAnUnchangedHeaderIsFound(t *testing.T) {
	s := layouttest.NewServer(t, fullShelf())
	s.Commit()
	c := s.Join()
	for i, write := range []func(*shelf){
		func(v *shelf) { v.Items[2].Count++ },
		func(v *shelf) { v.Frozen[2].Count++ },
		func(v *shelf) { v.Data[1]++ },
		func(v *shelf) { v.Texts[0] += "b" },
		func(v *shelf) { v.Maybe.Level++ },
		func(v *shelf) { v.Nested[0][0]++ },
	} {
		for range 2 {
			write(&s.Value)
			c.Sync()
			layouttest.Want(t, "changed", c.Changed(), s.Layout.Fields[i].Name)
			layouttest.Want(t, "client", c.Value, s.Value)
		}
	}
}

func TestEqualValueInOtherMemoryIsNoChange(t *testing.T) {
	s := layouttest.NewServer(t, fullShelf())
	s.Value.Label = "oak"
	s.Commit()
	s.Value = fullShelf()
	s.Value.Label = strings.Clone("oak")
	layouttest.Want(t, "change", s.Commit(), 0)
}

// A collected string's address may be given to the next of its size.
func TestStringReplacedAfterACollectionIsFound(t *testing.T) {
	s := layouttest.NewServer(t, shelf{Texts: []string{""}})
	s.Commit()
	c := s.Join()
	for _, letter := range strings.Split("abcdef", "") {
		s.Value.Label, s.Value.Texts[0] = "", ""
		runtime.GC()
		s.Value.Label, s.Value.Texts[0] = strings.Repeat(letter, 24), strings.Repeat(letter, 24)
		c.Sync()
		layouttest.Want(t, "changed", c.Changed(), "Texts Label")
	}
}

func TestGoodValueAfterABadOneArrivesWhateverItsMemory(t *testing.T) {
	s := layouttest.NewServer(t, fullShelf())
	s.Commit()
	c := s.Join()
	s.Value.Items = append(s.Value.Items, layouttest.Item{Kind: 1}, layouttest.Item{Kind: 2})
	c.Sync()
	s.Value.Items = s.Value.Items[:4]
	c.Sync()
	layouttest.Want(t, "shelf", c.Value.Items, s.Value.Items)

	type dials struct {
		A, B, C, D, E, F, G, H, I uint64 `rep:"max=9"`
	}
	d := layouttest.NewServer(t, dials{})
	d.Commit()
	reader := d.Join()
	for _, step := range [][2]uint64{{^uint64(5), 0}, {^uint64(5), 0}, {5, 5}, {10, 5}, {5, 5}, {6, 6}} {
		d.Value.B = step[0]
		reader.Sync()
		layouttest.Want(t, "dial", reader.Value.B, step[1])
	}
	layouttest.Want(t, "reports", len(d.Reports), 2)
}

// commitNumbers commits a batch of one row, if that needs no more.
func commitNumbers(table *shadow.Table, row shadow.Row, v layout.Ptr, frame uint64) (_ shadow.Change, done bool) {
	if !table.NeedsOnlyNumbers(row, v, false) {
		return 0, false
	}
	items := make([]shadow.Item, 1)
	table.Prepare(&items[0], row, v)
	table.CommitNumbers(items, frame, 0)
	return items[0].Change & (shadow.Changed | shadow.Moved), items[0].Done()
}

func TestCommitNumbersFinishesOnlyGoodNumbersAndCommitDoesTheRest(t *testing.T) {
	for name, c := range map[string]struct {
		edit    func(*wide)
		done    bool
		changed string
		reports int
	}{
		"numbers":      {func(w *wide) { w.U7++ }, true, "Walker.Pos U7", 0},
		"a string":     {func(w *wide) { w.Clan = "elk" }, false, "Walker.Pos Clan", 0},
		"a bad scalar": {func(w *wide) { w.F0, w.F1 = -1, 1 }, false, "Walker.Pos F1", 1},
		"a bad vector": {func(w *wide) { w.Vel.X = math.NaN() }, false, "Walker.Pos", 1},
	} {
		s := layouttest.NewServer(t, wide{})
		s.Commit()
		reader := s.Join()
		s.Frame++
		s.Value.Pos.X = 0.05
		c.edit(&s.Value)

		change, done := commitNumbers(s.Table, s.Row, layout.PtrTo(&s.Value), s.Frame)
		layouttest.Want(t, name+": done, with no report", [2]bool{done, s.Reports == nil}, [2]bool{c.done, true})
		if !done {
			change |= s.Table.Commit(s.Row, layout.PtrTo(&s.Value), s.Frame)
		}

		reader.Receive(s.Update(1))
		layouttest.Want(t, name+": change", change&^shadow.Resized, shadow.Changed|shadow.Moved)
		layouttest.Want(t, name+": fields", reader.Changed(), c.changed)
		layouttest.Want(t, name+": reports", len(s.Reports), c.reports)
	}
}

type market struct {
	Prices map[string]uint16
	Stalls map[int32]layouttest.Item
	Owners map[uint8]string
	Orders layout.Keyed[uint8, uint16]
}

func marketOf(size int) market {
	m := market{Prices: map[string]uint16{}, Stalls: map[int32]layouttest.Item{}, Owners: map[uint8]string{}}
	for i := range size {
		m.Prices[strconv.Itoa(i)], m.Stalls[int32(-i)], m.Owners[uint8(i)] = 0, layouttest.Item{}, ""
	}
	return m
}

func TestUntouchedMapsAndListsNeedNoEncoding(t *testing.T) {
	for _, size := range []int{0, 1, 5, 200} {
		s := layouttest.NewServer(t, marketOf(size))
		s.Commit()
		for range 20 { // each walk starts elsewhere
			layouttest.Want(t, "only numbers", s.Table.NeedsOnlyNumbers(s.Row, layout.PtrTo(&s.Value), false), true)
		}
	}
}

func TestMapsOfSignedAndNamedNumbersAreComparedExactly(t *testing.T) {
	type slot int16
	type kit struct {
		Weights map[slot]float32
		Flags   map[int64]bool
		Counts  map[int8]int
	}
	s := layouttest.NewServer(t, kit{map[slot]float32{}, map[int64]bool{}, map[int8]int{}})
	s.Commit()
	c := s.Join()
	for i := range 100 { // past eight entries, Go hashes the keys
		s.Value.Weights[slot(-i)], s.Value.Flags[int64(-i)<<40], s.Value.Counts[int8(-i)] = 1, false, -1
		s.Commit()
		s.Value.Weights[slot(-i/2)]++
		s.Value.Flags[int64(-i)<<40] = true
		s.Value.Counts[int8(-i/2)]--
		c.Sync()
		layouttest.Want(t, "client", c.Value, s.Value)
		layouttest.Want(t, "only numbers", s.Table.NeedsOnlyNumbers(s.Row, layout.PtrTo(&s.Value), false), true)
	}
}

func TestEveryEditOfAMapIsFound(t *testing.T) {
	for _, size := range []int{2, 5, 200} {
		s := layouttest.NewServer(t, marketOf(size))
		s.Commit()
		c := s.Join()
		for _, edit := range []struct {
			field string
			do    func(*market)
		}{
			{"Prices", func(m *market) { m.Prices["1"] += 256 }},
			{"Prices", func(m *market) { m.Prices["0"], m.Prices["1"] = m.Prices["1"], m.Prices["0"] }},
			{"Prices", func(m *market) { delete(m.Prices, "1"); m.Prices["other"] = 0 }},
			{"Prices", func(m *market) { m.Prices["more"] = 0 }},
			{"Prices", func(m *market) { m.Prices = nil }},
			{"Stalls", func(m *market) { m.Stalls[-1] = layouttest.Item{Count: 1} }},
			{"Stalls", func(m *market) { delete(m.Stalls, 0); m.Stalls[1] = layouttest.Item{} }},
			{"Stalls", func(m *market) { delete(m.Stalls, 1) }},
			{"Owners", func(m *market) { m.Owners[1] = "elk" }},
			{"Orders", func(m *market) { m.Orders.Set(1, 0) }},
			{"Orders", func(m *market) { m.Orders = layout.Keyed[uint8, uint16]{} }},
		} {
			edit.do(&s.Value)
			c.Sync()
			layouttest.Want(t, "changed", c.Changed(), edit.field)
		}
	}
}
