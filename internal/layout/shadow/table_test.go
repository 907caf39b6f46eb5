package shadow_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
	"github.com/repgraph/repgraph/internal/layout/shadow"
)

// wantBits checks a message against values and widths, as docs/protocol-values.md lists them.
func wantBits(t *testing.T, m layouttest.Message, pairs ...int) {
	t.Helper()
	var got, want strings.Builder
	for i := range m.Bits {
		fmt.Fprint(&got, m.Data[i/8]>>(i%8)&1)
	}
	for i := 0; i < len(pairs); i += 2 {
		for bit := range pairs[i+1] {
			fmt.Fprint(&want, pairs[i]>>bit&1)
		}
	}
	if got.String() != want.String() {
		t.Errorf("in stream order,\ngot  %s\nwant %s", &got, &want)
	}
}

// This is the example at the end of docs/protocol-values.md.
func TestWalkerTakes26BitsFromItsFirstFramesOn(t *testing.T) {
	for _, start := range []uint64{0, 30, 1 << 32} {
		s := layouttest.NewServer(t, layouttest.Walker{})
		s.Frame, s.Value = start, layouttest.Walker{Pos: layouttest.Vec3{X: 10, Y: -1, Z: 0}, Health: 100}
		s.Commit()
		wantBits(t, s.Open(), 0, 1, 0b101, 3, 0b100, 3, 2000, 12, 0b10, 2, 199, 8, 1, 1, 0, 4, 100, 16)
		for range 3 {
			s.Value.Pos.X += 0.2
			s.Value.Yaw += 2 * math.Pi * 4 / 256
			s.Commit()
		}
		wantBits(t, s.Update(s.Frame-3), pagesUpdate(t)...)
		layouttest.Want(t, "bits", s.Update(s.Frame-3).Bits, 26)
		wantBits(t, s.Update(s.Frame), 0, 1, 0, 1, 0, 3) // not the usual fields, not the position alone, but none
	}
}

// pagesUpdate returns the values and widths in the last table of docs/protocol-values.md.
func pagesUpdate(t *testing.T) (pairs []int) {
	t.Helper()
	page, err := os.ReadFile("../../../docs/protocol-values.md")
	layouttest.Want(t, "reading the page", err, nil)
	table := string(page[bytes.LastIndex(page, []byte("| bits | value |")):])
	for _, row := range regexp.MustCompile("(?m)^\\| `u\\((\\d+)\\)`[^|]*\\| ([^|]+) \\|").FindAllStringSubmatch(table, -1) {
		for value := range strings.SplitSeq(row[2], ", ") {
			var pair [2]int
			_, err := fmt.Sscan(value+" "+row[1], &pair[0], &pair[1])
			layouttest.Want(t, "reading "+row[0], err, nil)
			pairs = append(pairs, pair[:]...)
		}
	}
	return pairs
}

func TestMovesAreShortAfterARestAndSoonAfterATeleport(t *testing.T) {
	s := layouttest.NewServer(t, layouttest.Walker{})
	s.Commit()
	s.Frame += 1000
	c := s.Join()
	const fields, widthCode, heightCode = 2, 3, 2
	const short, whole = fields + widthCode + heightCode + 4 + 4, fields + widthCode + 25 + 5 + 5
	for _, move := range []struct {
		by   float64
		bits int
	}{{0.05, short}, {5000, whole}, {0.05, short}} {
		s.Value.Pos.X += move.by
		layouttest.Want(t, fmt.Sprint("bits for ", move.by), c.Sync().Bits, move.bits)
	}
	x, y, z := s.Table.Position(s.Row)
	layouttest.Want(t, "position", [3]float64{x, y, z}, [3]float64{5000.1, 0, 0})
	layouttest.Want(t, "client", c.Value.Pos.X, 5000.1)
}

func TestFlatPositionSendsTwoAxes(t *testing.T) {
	type flat struct {
		Pos [2]float32 `rep:"position,step=0.5"`
	}
	s := layouttest.NewServer(t, flat{[2]float32{1.2, 0}})
	s.Commit()
	c := s.Join()
	s.Value.Pos[1] = -1.4
	wantBits(t, c.Sync(), 1, 1, 0, 3, 2, 4, -3, 4)
	layouttest.Want(t, "client", c.Value.Pos, [2]float32{1, -1.5})
	layouttest.Want(t, "dimensions", s.Layout.Dimensions(), 2)
}

func TestBitsOfASparseMaskAndOfEditedLists(t *testing.T) {
	w := layouttest.NewServer(t, wide{})
	w.Commit()
	w.Value.Ammo, w.Value.Target = 9, layouttest.RefTo(5<<10|3)
	w.Commit()
	wantBits(t, w.Update(1), 0, 2, 0, 1, 1, 1, 3, 6, 1, 1, 39, 6, 0, 1, 9, 8, 1, 1, 5, 4, 1, 1, 3, 10)
	layouttest.Want(t, "uses", w.Update(1).Uses, []uint32{layouttest.PlacedSymbol})

	s := layouttest.NewServer(t, layouttest.FullBag(200))
	s.Commit()
	s.Value.Items.Keyed.Delete(2)
	s.Value.Items.Keyed.Set(7, layouttest.Item{Kind: 3, Count: 4})
	s.Commit()
	wantBits(t, s.Update(1), 1, 1, 1, 1, 1, 1, 1, 4, 1, 1, 4, 4, 1, 1, 1, 4, 1, 1, 14, 4, 3, 16, 4, 16)
}

func TestWriteThatQuantizesToTheSameValueIsNoChange(t *testing.T) {
	s := layouttest.NewServer(t, wide{})
	layouttest.Want(t, "first", s.Commit(), shadow.Changed|shadow.Moved)
	s.Value.Pos.X, s.Value.Yaw, s.Value.F0, s.Value.Vel.X = 0.004, 2*math.Pi, 0.04, -0.001
	layouttest.Want(t, "tiny", s.Commit(), 0)
	s.Value.B5 = true
	field, _ := s.Table.Differs(s.Row, layout.PtrTo(&s.Value))
	layouttest.Want(t, "unmarked", field, "B5")
	layouttest.Want(t, "real", s.Commit(), shadow.Changed)
}

func TestBadValueKeepsTheLastGoodOneAndIsReportedOnce(t *testing.T) {
	for report, spoil := range map[string]func(*layouttest.Everything){
		"Pos: position {NaN":                      func(e *layouttest.Everything) { e.Pos.X = math.NaN() },
		"Pos: position {0 3e+07 0}":               func(e *layouttest.Everything) { e.Pos.Y = 3e7 },
		"Rank: 0 is outside the range 1 to 9":     func(e *layouttest.Everything) { e.Rank = 0 },
		"Stats.Level: -4 is outside":              func(e *layouttest.Everything) { e.Level = -4 },
		"Speed: 11 is outside the range -10":      func(e *layouttest.Everything) { e.Speed = 11 },
		"Raw32: +Inf is not a finite":             func(e *layouttest.Everything) { e.Raw32 = float32(math.Inf(1)) },
		"Yaw: NaN is not a finite":                func(e *layouttest.Everything) { e.Yaw = math.NaN() },
		"Name: 13 bytes are over the limit of 12": func(e *layouttest.Everything) { e.Name = "thirteen long" },
		"Whole: Level: 61 is outside":             func(e *layouttest.Everything) { e.Whole = layouttest.Stats{Level: 61, Title: "new"} },
		"Pet: ID":                                 func(e *layouttest.Everything) { e.Pet = layouttest.RefTo(1 << 53) },
		"Cargoes: element 2: Weight: NaN": func(e *layouttest.Everything) {
			e.Cargoes.Keyed.Set(1, layouttest.Cargo{})
			e.Cargoes.Keyed.Set(2, layouttest.Cargo{Weight: float32(math.NaN())})
		},
	} {
		good := layouttest.Everything{Rank: 5, Speed: 1, Name: "ann"}
		s := layouttest.NewServer(t, good)
		s.Commit()
		c := s.Join()
		for round := 1; round <= 2; round++ {
			spoil(&s.Value)
			c.Sync()
			s.Value.Alive = true
			c.Sync()
			layouttest.Want(t, report+" lets others change", c.Changed(), "Alive")
			if len(s.Reports) != round || !strings.HasPrefix(s.Reports[round-1], report) {
				t.Errorf("round %d: got reports %q, want %q", round, s.Reports, report)
			}
			s.Value = good
			c.Sync()
			layouttest.Want(t, report+" never arrives", c.Changed(), "Alive")
		}
	}
}

func TestFieldWhoseZeroIsOutOfRangeIsAlwaysSent(t *testing.T) {
	type ranked struct {
		Rank uint8 `rep:"min=1,max=9,to=owner"`
	}
	s := layouttest.NewServer(t, ranked{})
	s.Value.Rank = 1
	s.Commit()
	layouttest.Want(t, "owner", s.Join().Value.Rank, 1)

	s = layouttest.NewServer(t, ranked{1})
	s.Traits = 0
	s.Commit()
	layouttest.Want(t, "other", s.Join().Value.Rank, 0)
}

func TestHiddenFieldsLeaveNoTraceInTheBits(t *testing.T) {
	var opens, updates []layouttest.Message
	for _, secret := range []string{"", "hunter2"} {
		s := layouttest.NewServer(t, layouttest.Everything{Rank: 1, Secret: layouttest.Stats{Title: "default"}})
		s.Traits = 0
		s.Commit()
		s.Value.Secret.Title, s.Value.Hidden = secret, make([]layouttest.Item, len(secret))
		s.Commit()
		opens, updates = append(opens, s.Open()), append(updates, s.Update(1))
		layouttest.Want(t, "secret", s.Join().Value.Secret, layouttest.Stats{})
	}
	layouttest.Want(t, "same bits", opens[0].Same(opens[1]) && updates[0].Same(updates[1]), true)
}

func TestFreedRowStartsAfresh(t *testing.T) {
	s := layouttest.NewServer(t, layouttest.Everything{Rank: 1})
	s.Commit()
	fresh, old := s.Open(), s.Row
	s.Value = layouttest.RandomEverything(rand.New(rand.NewPCG(1, 2)))
	s.Value.Rank = 0
	s.Commit()
	s.Table.Free(s.Row)
	s.Row, s.Value = s.Table.Add(), s.Defaults
	s.Commit()
	layouttest.Want(t, "reused and fresh", s.Row == old && s.Open().Same(fresh), true)
}

func TestListSharedByTwoActorsReachesBoth(t *testing.T) {
	a, b := layouttest.NewServer(t, layouttest.Bag{}), layouttest.NewServer(t, layouttest.Bag{})
	a.Value = layouttest.FullBag(3)
	b.Value = a.Value
	a.Commit()
	b.Commit()
	clients := []*layouttest.Client[layouttest.Bag]{a.Join(), b.Join()}
	for i := range 6 {
		a.Value.Items.Keyed.Set(int32(i), layouttest.Item{Kind: 9, Count: 9})
		for _, c := range []*layouttest.Client[layouttest.Bag]{clients[i%2], clients[1-i%2]} {
			c.Sync()
			layouttest.Want(t, "same", a.Layout.Equal(0, layout.PtrTo(&c.Value), layout.PtrTo(&a.Value)), true)
		}
	}
}

func TestCommitVisitsOnlyMarkedElementsButDiffersVisitsAll(t *testing.T) {
	type boxes struct{ Boxes layouttest.List[*int] }
	s := layouttest.NewServer(t, boxes{})
	inside := 1
	s.Value.Boxes.Keyed.Set(1, &inside)
	s.Commit()
	inside = 2
	s.Value.Boxes.Keyed.Set(2, nil)
	s.Commit()
	field, _ := s.Table.Differs(s.Row, layout.PtrTo(&s.Value))
	layouttest.Want(t, "unmarked", field, "Boxes")
}

func TestListMemoryIsFlatAndALateReaderGetsTheWhole(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	s := layouttest.NewServer(t, layouttest.FullBag(10))
	s.Commit()
	c := s.Join()
	before := heap()
	for key := int32(10); key < 100_000; key++ {
		s.Value.Items.Keyed.Set(key, layouttest.Item{})
		s.Value.Items.Keyed.Delete(key - 9)
		s.Commit()
	}
	if grown := heap() - before; grown > 100_000 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
	c.Sync()
	layouttest.Want(t, "same", s.Layout.Equal(0, layout.PtrTo(&c.Value), layout.PtrTo(&s.Value)), true)
}

func TestDeltasTravelUntilTheReaderIsTooFarBehind(t *testing.T) {
	type book struct{ Log layouttest.Journal }
	s := layouttest.NewServer(t, book{layouttest.Journal{Text: make([]byte, 1000)}})
	s.Commit()
	near, far := s.Join(), s.Join()
	for range 20 {
		s.Value.Log.Text = append(s.Value.Log.Text, 'x')
		layouttest.Want(t, "short", near.Sync().Bits < 64, true)
	}
	layouttest.Want(t, "whole", far.Sync().Bits > 8000, true)
	layouttest.Want(t, "near", near.Value, s.Value)
	layouttest.Want(t, "far", far.Value, s.Value)
}

// rough counts changes below 10 as none.
type rough struct{ layouttest.Colour }

func (r rough) EqualReplica(old rough) bool { return max(r.Rgb, old.Rgb)-min(r.Rgb, old.Rgb) < 10 }

func TestCustomEqualityDecidesOnTheServerAlone(t *testing.T) {
	type gauge struct{ Level rough }
	s := layouttest.NewServer(t, gauge{})
	s.Commit()
	c := s.Join()
	for _, step := range []struct {
		level  uint32
		change shadow.Change
	}{{6, 0}, {12, shadow.Changed | shadow.Resized}, {1, shadow.Changed | shadow.Resized}} {
		s.Value.Level.Rgb = step.level
		layouttest.Want(t, "change", s.Commit(), step.change)
	}
	c.Sync()
	layouttest.Want(t, "client", c.Value.Level.Rgb, 1)
}

type fullSymbols struct{ layouttest.Symbols }

func (fullSymbols) Name(string) (uint32, error) { return 0, errors.New("too many names") }

func TestFailedWriteLeavesNothingBehind(t *testing.T) {
	var w bitio.Writer
	var uses []uint32
	w.Bool(true)
	err := layouttest.Compile[layouttest.Everything](t).Write(&w, layout.PtrTo(&layouttest.Everything{Rank: 1, Model: "axe"}), &fullSymbols{}, &uses)
	layouttest.WantError(t, err, "field Model: too many names")
	layouttest.Want(t, "data", w.Data(), []byte{1})
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	p := layouttest.NewPipe(t, wide{Name: "ann"})
	layouttest.Want(t, "fixed sizes, end to end", testing.AllocsPerRun(100, func() {
		p.Server.Value.steer()
		p.Pump()
	}), 0)

	s := layouttest.NewServer(t, layouttest.Everything{Rank: 1})
	for r := rand.New(rand.NewPCG(1, 2)); len(s.Value.ByName) < 3; s.Commit() {
		s.Value.Edit(r)
	}
	var w bitio.Writer
	var uses []uint32
	layouttest.Want(t, "encoders", testing.AllocsPerRun(100, func() {
		w.Reset()
		uses = uses[:0]
		s.Table.WriteOpen(&w, s.Row, s.Baseline, s.Layout.Visible(0), &uses)
		s.Table.WriteUpdate(&w, s.Row, s.Frame-3, s.Layout.Visible(0), &uses)
	}), 0)
	if !raceEnabled { // under which a sync.Pool drops what it is given
		s.Value.When = time.Now()
		layouttest.Want(t, "unchanged commit", testing.AllocsPerRun(100, func() { s.Commit() }), 0)
	}
}

func TestEncodersRunConcurrently(t *testing.T) {
	s := layouttest.BusyServer(t)
	open, update := s.Open(), s.Update(15)
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() { layouttest.Want(t, "same bits", s.Open().Same(open) && s.Update(15).Same(update), true) })
	}
	workers.Wait()
}
