package layout_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// wantBits checks a message against values and widths, as docs/protocol-values.md lists them.
func wantBits(t *testing.T, m message, pairs ...int) {
	t.Helper()
	var got, want strings.Builder
	for i := range m.bits {
		fmt.Fprint(&got, m.data[i/8]>>(i%8)&1)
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

func TestWalkerTakes35BitsFromItsFirstFramesOn(t *testing.T) {
	for _, start := range []uint64{0, 30, 1 << 32} {
		s := newServer(t, walker{})
		s.frame, s.value = start, walker{Pos: vec3{10, -1, 0}, Health: 100}
		s.commit()
		wantBits(t, s.open(), 0, 1, 0b101, 3, 0b100, 3, 2000, 12, 0b10, 2, 199, 8, 1, 1, 0, 4, 100, 16)
		for range 3 {
			s.value.Pos.X += 0.2
			s.value.Yaw += math.Pi / 8
			s.commit()
		}
		m := s.update(s.frame - 3)
		wantBits(t, m, 0b011, 3, 3, 3, 1060, 7, -100, 7, 0, 7, 48, 8)
		want(t, "span", m.span, layout.Span{From: s.frame - 3, To: s.frame - 2})
		wantBits(t, s.update(s.frame), 0, 3)
	}
}

func TestMovesAreShortAfterARestAndSoonAfterATeleport(t *testing.T) {
	s := newServer(t, walker{})
	s.commit()
	s.frame += 1000
	c := s.join()
	for _, move := range []struct {
		by   float64
		bits int
	}{{0.05, 3 + 3 + 12}, {5000, 3 + 3 + 25 + 5 + 5}, {0.05, 3 + 3 + 12}} {
		s.value.Pos.X += move.by
		want(t, fmt.Sprint("bits for ", move.by), c.sync().bits, move.bits)
	}
	x, y, z := s.table.Position(s.row)
	want(t, "position", [3]float64{x, y, z}, [3]float64{5000.1, 0, 0})
	want(t, "client", c.value.Pos.X, 5000.1)
}

func TestFlatPositionSendsTwoAxes(t *testing.T) {
	type flat struct {
		Pos [2]float32 `rep:"position,step=0.5"`
	}
	s := newServer(t, flat{[2]float32{1.2, 0}})
	s.commit()
	c := s.join()
	s.value.Pos[1] = -1.4
	wantBits(t, c.sync(), 1, 1, 0, 3, 2, 4, -3, 4)
	want(t, "client", c.value.Pos, [2]float32{1, -1.5})
	want(t, "dimensions", s.layout.Dimensions(), 2)
}

func TestBitsOfASparseMaskAndOfEditedLists(t *testing.T) {
	w := newServer(t, wide{})
	w.commit()
	w.value.Ammo, w.value.Target = 9, ref{5<<10 | 3}
	w.commit()
	wantBits(t, w.update(1), 0, 1, 1, 1, 3, 6, 1, 1, 39, 6, 0, 1, 9, 8, 1, 1, 5, 4, 1, 1, 3, 10)
	want(t, "uses", w.update(1).uses, []uint32{placedSymbol})

	s := newServer(t, fullBag(200))
	s.commit()
	s.value.Items.keyed.Delete(2)
	s.value.Items.keyed.Set(7, item{3, 4})
	s.commit()
	wantBits(t, s.update(1), 1, 1, 1, 1, 1, 1, 1, 4, 1, 1, 4, 4, 1, 1, 1, 4, 1, 1, 14, 4, 3, 16, 4, 16)
}

func TestWriteThatQuantizesToTheSameValueIsNoChange(t *testing.T) {
	s := newServer(t, wide{})
	want(t, "first", s.commit(), layout.Changed|layout.Moved)
	s.value.Pos.X, s.value.Yaw, s.value.F0, s.value.Vel.X = 0.004, 2*math.Pi, 0.04, -0.001
	want(t, "tiny", s.commit(), 0)
	s.value.B5 = true
	field, _ := s.table.Differs(s.row, layout.PtrTo(&s.value))
	want(t, "unmarked", field, "B5")
	want(t, "real", s.commit(), layout.Changed)
}

func TestBadValueKeepsTheLastGoodOneAndIsReportedOnce(t *testing.T) {
	for report, spoil := range map[string]func(*everything){
		"Pos: position {NaN":                      func(e *everything) { e.Pos.X = math.NaN() },
		"Pos: position {0 3e+07 0}":               func(e *everything) { e.Pos.Y = 3e7 },
		"Rank: 0 is outside the range 1 to 9":     func(e *everything) { e.Rank = 0 },
		"Stats.Level: -4 is outside":              func(e *everything) { e.Level = -4 },
		"Speed: 11 is outside the range -10":      func(e *everything) { e.Speed = 11 },
		"Raw32: +Inf is not a finite":             func(e *everything) { e.Raw32 = float32(math.Inf(1)) },
		"Yaw: NaN is not a finite":                func(e *everything) { e.Yaw = math.NaN() },
		"Name: 13 bytes are over the limit of 12": func(e *everything) { e.Name = "thirteen long" },
		"Whole: Level: 61 is outside":             func(e *everything) { e.Whole = Stats{61, "new"} },
		"Pet: ID":                                 func(e *everything) { e.Pet.id = 1 << 53 },
		"Parcels: element 2: Weight: NaN": func(e *everything) {
			e.Parcels.keyed.Set(1, parcel{})
			e.Parcels.keyed.Set(2, parcel{Weight: float32(math.NaN())})
		},
	} {
		good := everything{Rank: 5, Speed: 1, Name: "ann"}
		s := newServer(t, good)
		s.commit()
		c := s.join()
		for round := 1; round <= 2; round++ {
			spoil(&s.value)
			c.sync()
			s.value.Alive = true
			c.sync()
			want(t, report+" lets others change", c.changed(), "Alive")
			if len(s.reports) != round || !strings.HasPrefix(s.reports[round-1], report) {
				t.Errorf("round %d: got reports %q, want %q", round, s.reports, report)
			}
			s.value = good
			c.sync()
			want(t, report+" never arrives", c.changed(), "Alive")
		}
	}
}

func TestFieldWhoseZeroIsOutOfRangeIsAlwaysSent(t *testing.T) {
	type ranked struct {
		Rank uint8 `rep:"min=1,max=9,to=owner"`
	}
	s := newServer(t, ranked{})
	s.value.Rank = 1
	s.commit()
	want(t, "owner", s.join().value.Rank, 1)

	s = newServer(t, ranked{1})
	s.traits = 0
	s.commit()
	want(t, "other", s.join().value.Rank, 0)
}

func TestHiddenFieldsLeaveNoTraceInTheBits(t *testing.T) {
	var opens, updates []message
	for _, secret := range []string{"", "hunter2"} {
		s := newServer(t, everything{Rank: 1, Secret: Stats{Title: "default"}})
		s.traits = 0
		s.commit()
		s.value.Secret.Title, s.value.Hidden = secret, make([]item, len(secret))
		s.commit()
		opens, updates = append(opens, s.open()), append(updates, s.update(1))
		want(t, "secret", s.join().value.Secret, Stats{})
	}
	want(t, "same bits", opens[0].same(opens[1]) && updates[0].same(updates[1]), true)
}

func TestFreedRowStartsAfresh(t *testing.T) {
	s := newServer(t, everything{Rank: 1})
	s.commit()
	fresh, old := s.open(), s.row
	s.value = randomEverything(rand.New(rand.NewPCG(1, 2)))
	s.value.Rank = 0
	s.commit()
	s.table.Free(s.row)
	s.row, s.value = s.table.Add(), s.defaults
	s.commit()
	want(t, "reused and fresh", s.row == old && s.open().same(fresh), true)
}

func TestListSharedByTwoActorsReachesBoth(t *testing.T) {
	a, b := newServer(t, bag{}), newServer(t, bag{})
	a.value = fullBag(3)
	b.value = a.value
	a.commit()
	b.commit()
	clients := []*client[bag]{a.join(), b.join()}
	for i := range 6 {
		a.value.Items.keyed.Set(int32(i), item{9, 9})
		for _, c := range []*client[bag]{clients[i%2], clients[1-i%2]} {
			c.sync()
			want(t, "same", a.layout.Equal(0, layout.PtrTo(&c.value), layout.PtrTo(&a.value)), true)
		}
	}
}

func TestCommitVisitsOnlyMarkedElementsButDiffersVisitsAll(t *testing.T) {
	type boxes struct{ Boxes list[*int] }
	s := newServer(t, boxes{})
	inside := 1
	s.value.Boxes.keyed.Set(1, &inside)
	s.commit()
	inside = 2
	s.value.Boxes.keyed.Set(2, nil)
	s.commit()
	field, _ := s.table.Differs(s.row, layout.PtrTo(&s.value))
	want(t, "unmarked", field, "Boxes")
}

func TestListMemoryIsFlatAndALateReaderGetsTheWhole(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	s := newServer(t, fullBag(10))
	s.commit()
	c := s.join()
	before := heap()
	for key := int32(10); key < 100_000; key++ {
		s.value.Items.keyed.Set(key, item{})
		s.value.Items.keyed.Delete(key - 9)
		s.commit()
	}
	if grown := heap() - before; grown > 100_000 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
	c.sync()
	want(t, "same", s.layout.Equal(0, layout.PtrTo(&c.value), layout.PtrTo(&s.value)), true)
}

func TestDeltasTravelUntilTheReaderIsTooFarBehind(t *testing.T) {
	type book struct{ Log journal }
	s := newServer(t, book{journal{make([]byte, 1000)}})
	s.commit()
	near, far := s.join(), s.join()
	for range 20 {
		s.value.Log.text = append(s.value.Log.text, 'x')
		want(t, "short", near.sync().bits < 64, true)
	}
	want(t, "whole", far.sync().bits > 8000, true)
	want(t, "near", near.value, s.value)
	want(t, "far", far.value, s.value)
}

// rough counts changes below 10 as none.
type rough struct{ colour }

func (r rough) EqualReplica(old rough) bool { return max(r.rgb, old.rgb)-min(r.rgb, old.rgb) < 10 }

func TestCustomEqualityDecidesOnTheServerAlone(t *testing.T) {
	type gauge struct{ Level rough }
	s := newServer(t, gauge{})
	s.commit()
	c := s.join()
	for _, step := range []struct {
		level  uint32
		change layout.Change
	}{{6, 0}, {12, layout.Changed}, {1, layout.Changed}} {
		s.value.Level.rgb = step.level
		want(t, "change", s.commit(), step.change)
	}
	c.sync()
	want(t, "client", c.value.Level.rgb, 1)
}

type fullSymbols struct{ symbols }

func (fullSymbols) Name(string) (uint32, error) { return 0, errors.New("too many names") }

func TestFailedWriteLeavesNothingBehind(t *testing.T) {
	var w bitio.Writer
	var uses []uint32
	w.Bool(true)
	err := compile[everything](t).Write(&w, layout.PtrTo(&everything{Rank: 1, Model: "axe"}), &fullSymbols{}, &uses)
	wantError(t, err, "field Model: too many names")
	want(t, "data", w.Data(), []byte{1})
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	p := newPipe(t, wide{Name: "ann"})
	want(t, "fixed sizes, end to end", testing.AllocsPerRun(100, func() {
		p.server.value.steer()
		p.pump()
	}), 0)

	s := newServer(t, everything{Rank: 1})
	for r := rand.New(rand.NewPCG(1, 2)); len(s.value.ByName) < 3; s.commit() {
		s.value.edit(r)
	}
	var w bitio.Writer
	var uses []uint32
	want(t, "encoders", testing.AllocsPerRun(100, func() {
		w.Reset()
		uses = uses[:0]
		s.table.WriteOpen(&w, s.row, s.baseline, s.layout.Visible(0), &uses)
		s.table.WriteUpdate(&w, s.row, s.frame-3, s.layout.Visible(0), &uses)
	}), 0)
	if !raceEnabled { // under which a sync.Pool drops what it is given
		s.value.When = time.Now()
		want(t, "unchanged commit", testing.AllocsPerRun(100, func() { s.commit() }), 0)
	}
}

func TestEncodersRunConcurrently(t *testing.T) {
	s := busyServer(t)
	open, update := s.open(), s.update(15)
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() { want(t, "same bits", s.open().same(open) && s.update(15).same(update), true) })
	}
	workers.Wait()
}
