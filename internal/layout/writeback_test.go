package layout_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
	"github.com/repgraph/repgraph/internal/layout/shadow"
	"github.com/repgraph/repgraph/internal/property"
)

func TestAReceivedStateWrittenBackIsNoChange(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		r := layouttest.Seeded(t)
		s := layouttest.NewServer(t, layouttest.RandomEverything(r))
		s.Commit()
		c := s.Join()
		for range 4 {
			s.Value.Edit(r)
			c.Sync()
			if err := s.Layout.Copy(layout.PtrTo(&s.Value), layout.PtrTo(&c.Value)); err != nil {
				t.Fatal(err)
			}
			if field, differs := s.Table.Differs(s.Row, layout.PtrTo(&s.Value)); differs || s.Commit() != 0 || s.Reports != nil {
				t.Fatalf("%q changed, with reports %q", field, s.Reports)
			}
		}
	})
}

// checkWriteBack sends values of one type and tag, and writes back each that is good.
func checkWriteBack[T any](t *testing.T, tag string, draw func(*rand.Rand) T) {
	t.Helper()
	const valuesPerCheck = 20
	typ := holding[T](tag)
	l, err := layout.Compile(typ)
	if err != nil {
		t.Fatal(err)
	}
	table := shadow.NewTable(l, nil, nil)
	row, frame, good := table.Add(), uint64(0), 0
	t.Run(fmt.Sprint(reflect.TypeFor[T](), " ", tag), func(t *testing.T) {
		property.Check(t, func(t *rapid.T) {
			r := layouttest.Seeded(t)
			for range valuesPerCheck {
				sent, received := reflect.New(typ), reflect.New(typ)
				sent.Elem().Field(0).Set(reflect.ValueOf(draw(r)))
				var first, second bitio.Writer
				if l.Write(&first, layout.PtrOf(sent), nil, nil) != nil {
					continue
				}
				good, frame = good+1, frame+2
				table.Commit(row, layout.PtrOf(sent), frame-1)
				err := l.Read(bitio.NewReader(first.Data()), layout.PtrOf(received), nil)
				if err == nil {
					err = l.Write(&second, layout.PtrOf(received), nil, nil)
				}
				if err != nil || !bytes.Equal(first.Data(), second.Data()) || table.Commit(row, layout.PtrOf(received), frame) != 0 {
					t.Fatalf("%v arrives as %v, which is a change (error: %v)", sent.Elem(), received.Elem(), err)
				}
			}
		})
		if good == 0 {
			t.Error("no value was good")
		}
	})
}

// anyFloat draws from every magnitude, and often next to a power of two, where
// the gap between floats changes, or half way between two steps.
func anyFloat[F float32 | float64](step float64, maxSteps int) func(*rand.Rand) F {
	return func(r *rand.Rand) F {
		v := (r.Float64()*2 - 1) * step * math.Ldexp(1, r.IntN(maxSteps+1))
		switch r.IntN(4) {
		case 0:
			v = (math.Floor(v/step) + 0.5) * step
		case 1:
			v = math.Copysign(math.Ldexp(1+float64(r.IntN(9)-4)/(1<<24), math.Ilogb(v)), v)
		}
		return F(v)
	}
}

// anyQuat often has components of about one size, so that rounding decides which is the largest.
func anyQuat[F float32 | float64](r *rand.Rand) (q [4]F) {
	noise := math.Ldexp(1, -r.IntN(30))
	for i := range q {
		q[i] = F(float64(r.IntN(3)-1) + noise*r.NormFloat64())
	}
	return q
}

func checkFloatsWriteBack[F float32 | float64](t *testing.T) {
	t.Helper()
	checkWriteBack(t, "", anyFloat[F](1e-20, 150))
	checkWriteBack(t, "min=-0.1,max=0.1", anyFloat[F](0.05, 2))
	checkWriteBack(t, "step=0.3,min=-1e7,max=1e7", anyFloat[F](0.3, 25))
	for _, step := range []float64{1e-12, 0.001, 0.01, 0.3, 1.0 / 3, 0.5, 7, 1e12} {
		axis, far := anyFloat[F](step, 31), anyFloat[F](step, 50)
		checkWriteBack(t, fmt.Sprint("step=", step), far)
		checkWriteBack(t, fmt.Sprint("position,step=", step), func(r *rand.Rand) [3]F { return [3]F{axis(r), axis(r), axis(r)} })
		checkWriteBack(t, fmt.Sprint("vector,step=", step), func(r *rand.Rand) [2]F { return [2]F{far(r), far(r)} })
	}
	for _, bits := range []int{1, 8, 16, 22, 23, 24, 25, 32} {
		checkWriteBack(t, fmt.Sprint("angle,bits=", bits), anyFloat[F](1e-9, 36))
		checkWriteBack(t, fmt.Sprint("angle,degrees,bits=", bits), anyFloat[F](1e-7, 36))
	}
	for _, bits := range []int{4, 5, 7, 10, 16, 19, 20} {
		checkWriteBack(t, fmt.Sprint("quat,bits=", bits), anyQuat[F])
	}
}

func TestAReceivedValueOfAnyTypeAndTagWrittenBackIsNoChange(t *testing.T) {
	checkFloatsWriteBack[float32](t)
	checkFloatsWriteBack[float64](t)
	checkWriteBack(t, "", func(r *rand.Rand) int { return int(r.Uint64()) >> r.IntN(64) })
	checkWriteBack(t, "min=-9000000000,max=5", func(r *rand.Rand) []int64 { return []int64{-r.Int64N(9e9), 5} })
	checkWriteBack(t, "min=3,max=7", func(r *rand.Rand) [3]uint16 { return [3]uint16{3, uint16(r.IntN(9)), 7} })
	checkWriteBack(t, "quat", func(r *rand.Rand) map[int8]*[4]float32 {
		return map[int8]*[4]float32{int8(r.Int()): new(anyQuat[float32](r)), 0: nil, 1: {}}
	})
	checkWriteBack(t, "", func(r *rand.Rand) time.Time {
		zones := []*time.Location{time.UTC, time.Local, time.FixedZone("", 900*(r.IntN(97)-48)), time.FixedZone("", r.IntN(86400)-43200)}
		return time.Unix(r.Int64N(1<<36)-1<<35, r.Int64N(1e9)).In(zones[r.IntN(len(zones))])
	})
}

func TestAQuarterTurnArrivesExactly(t *testing.T) {
	type body struct {
		Turn [4]float32 `rep:"quat"`
	}
	for _, turn := range [][4]float32{{0.70710677, 0, 0, 0.70710677}, {0, 0.70710677, 0, -0.7071068}} {
		s := layouttest.NewServer(t, body{})
		s.Value.Turn = turn
		s.Commit()
		for i, c := range s.Join().Value.Turn {
			if math.Abs(float64(c-turn[i])) > 1e-7 {
				t.Errorf("component %d of %v arrives as %v", i, turn, c)
			}
		}
	}
}
