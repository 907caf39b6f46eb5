package shadow_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
	"github.com/repgraph/repgraph/internal/property"
)

type vectors struct {
	Pos    layouttest.Vec3 `rep:"position,step=1"`
	Flat   [2]float32      `rep:"vector,step=1"`
	Ranged [3]float64      `rep:"vector,step=1,min=-3000,max=3000"`
	Narrow [3]float32      `rep:"vector,step=1,min=-20,max=20"`
	Aloft  [2]float64      `rep:"vector,step=1,min=100,max=900"` // so its zero is bad
	Four   [4]float64      `rep:"vector,step=1"`
	Secret [3]float64      `rep:"vector,step=1,to=owner"`
}

type rotations struct {
	Pos     [2]float32 `rep:"position,step=1"`
	Angle1  float64    `rep:"angle,bits=1"`
	Angle4  float64    `rep:"angle,bits=4"`
	Angle8  float32    `rep:"angle,bits=8,degrees"`
	Angle9  float64    `rep:"angle,bits=9"`
	Angle32 float64    `rep:"angle,bits=32,to=owner"`
	Quat4   [4]float64 `rep:"quat,bits=4"`
	Quat10  [4]float32 `rep:"quat"`
	Quat20  [4]float64 `rep:"quat,bits=20"`
}

type gauges struct{ A, B, C, D, E, F, G, H, I, J, K, L, M, N, O float32 }

// twoGroups has motion fields on each side of its 64th.
type twoGroups struct {
	Yaw        float64 `rep:"angle"`
	A, B, C, D gauges
	Vectors    vectors
	Turn       [4]float64 `rep:"quat"`
}

// A mover is one float of a struct, which walks, stops, jolts, jumps and turns bad.
type mover struct {
	value        reflect.Value
	at, velocity float64
	unit         float64 // about one step on the wire
	far          float64 // how far it jumps
}

// moversOf returns a mover for each float of the fields of the struct at v.
func moversOf(l *layout.Layout, v layout.Ptr) (movers []*mover) {
	for i := range l.Fields {
		f, value := &l.Fields[i], l.Value(i, v)
		m := mover{unit: 1, far: 1 << 51}
		if f.Form == layout.FormRotation {
			m = mover{unit: math.Ldexp(2, -int(f.Rotation.Bits)), far: 7}
		}
		for _, m.value = range floatsOf(value) {
			m.at = m.value.Float()
			movers = append(movers, new(m))
		}
	}
	return movers
}

func floatsOf(v reflect.Value) (floats []reflect.Value) {
	switch v.Kind() {
	case reflect.Array:
		for i := range v.Len() {
			floats = append(floats, v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			floats = append(floats, v.Field(i))
		}
	default:
		floats = append(floats, v)
	}
	return floats
}

// advance makes one move. About one in every so many is not like the last.
func (m *mover) advance(r *rand.Rand, every int) {
	// Sizes are near powers of two, where a width is only just enough.
	size := func(most int) float64 {
		return (math.Ldexp(1, r.IntN(1+r.IntN(most))) - float64(r.IntN(2))) * float64(2*r.IntN(2)-1) * m.unit
	}
	m.at += m.velocity
	switch r.IntN(8 * every) {
	case 0, 1:
		m.velocity = size(14)
	case 2:
		m.velocity = 0
	case 3:
		m.velocity *= 2
	case 4:
		m.at += size(26)
	case 5:
		m.at, m.velocity = math.Ldexp(m.far*(r.Float64()-0.5), -r.IntN(2)*r.IntN(50)), 0
	case 6:
		m.at = 400 * m.unit * float64(r.IntN(2))
	case 7:
		m.value.SetFloat(math.NaN())
		return
	}
	m.value.SetFloat(m.at)
}

// A moment is a frame, and the open that gives a client its state.
type moment struct {
	frame uint64
	open  layouttest.Message
}

// checkFromAnyBaseline edits an object for some frames. In each, clients with older states
// get updates from baselines that are no later, and must then hold what an open gives.
func checkFromAnyBaseline[T any](t *rapid.T, defaults T, editor func(*layouttest.Server[T], *rand.Rand) func()) {
	r, s := layouttest.Seeded(t), layouttest.NewServer(t, defaults)
	s.Frame = rapid.SampledFrom([]uint64{0, 1<<32 - 9, 1 << 60}).Draw(t, "start")
	s.Traits = rapid.SampledFrom([]layout.Traits{layout.Owner, 0}).Draw(t, "traits")
	s.Height = layout.Height(r.IntN(2))
	s.Commit()
	edit, follower, past := editor(s, r), s.Join(), []moment{{s.Frame, s.Open()}}
	for range 50 {
		if r.IntN(12) == 0 {
			s.Frame += r.Uint64N(1 << r.IntN(7))
		}
		if r.IntN(25) == 0 {
			edit()
			s.Table.Commit(s.Row, layout.PtrTo(&s.Value), s.Frame+1)
		}
		if r.IntN(40) == 0 {
			s.Height ^= 1
		}
		edit()
		s.Commit()
		past = append(past, moment{s.Frame, s.Open()})
		present := s.Join()
		if len(s.Reports) == 0 {
			wantSame(t, "an open", present.Value, asWritten(s))
		}

		baseline := max(len(past)-2-r.IntN(1<<r.IntN(7)), 0)
		update := s.Update(past[baseline].frame)
		for _, held := range []int{baseline, baseline + r.IntN(len(past)-baseline)} {
			c := &layouttest.Client[T]{Server: s}
			c.Receive(past[held].open)
			c.Receive(update)
			wantSame(t, "an update after an open", c.Value, present.Value)
		}
		if r.IntN(3) != 0 {
			follower.Receive(s.Update(follower.Frame - r.Uint64N(min(follower.Frame, 3))))
			wantSame(t, "an update after others", follower.Value, present.Value)
		}
	}
}

// asWritten returns the server's value as it would arrive with no table in between, but
// for the fields that are hidden or that an open leaves at their defaults.
func asWritten[T any](s *layouttest.Server[T]) (written T) {
	var w bitio.Writer
	got := s.Join().Value
	if err := s.Layout.Write(&w, layout.PtrTo(&s.Value), nil, nil); err != nil {
		return got // a bad value keeps the last good one
	}
	if err := s.Layout.Read(bitio.NewReader(w.Data()), layout.PtrTo(&written), nil); err != nil {
		s.T.Fatalf("%v", err)
	}
	for i := range s.Layout.Fields {
		if !s.Layout.Visible(s.Traits).Has(i) {
			s.Layout.Value(i, layout.PtrTo(&written)).SetZero()
		}
	}
	return written
}

func wantSame[T any](t *rapid.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s gave\n%+v\nwant\n%+v", what, got, want)
	}
}

// moving edits some of an object's floats.
func moving[T any](s *layouttest.Server[T], r *rand.Rand) func() {
	movers, every := moversOf(s.Layout, layout.PtrTo(&s.Value)), 1<<r.IntN(5)
	r.Shuffle(len(movers), reflect.Swapper(movers))
	movers = movers[r.IntN(len(movers)):]
	return func() {
		for _, m := range movers {
			m.advance(r, every)
		}
	}
}

func TestAnUpdateFromAnyBaselineBringsAnyStateSinceToThePresent(t *testing.T) {
	aloft := vectors{Pos: layouttest.Vec3{X: 1<<31 - 500}, Aloft: [2]float64{500, 500}, Four: [4]float64{3: 1<<50 - 500}}
	turned := rotations{Angle8: 358, Angle9: -0.1, Quat4: [4]float64{1, 1, 1, 1}, Quat10: [4]float32{0.1, -0.2, 0.7, -0.7}}
	t.Run("positions and vectors", func(t *testing.T) {
		property.Check(t, func(t *rapid.T) {
			checkFromAnyBaseline(t, rapid.SampledFrom([]vectors{{}, aloft}).Draw(t, "defaults"), moving)
		})
	})
	t.Run("angles and quats", func(t *testing.T) {
		property.Check(t, func(t *rapid.T) {
			checkFromAnyBaseline(t, rapid.SampledFrom([]rotations{{}, turned}).Draw(t, "defaults"), moving)
		})
	})
	t.Run("over 64 fields", func(t *testing.T) {
		property.Check(t, func(t *rapid.T) { checkFromAnyBaseline(t, twoGroups{Vectors: aloft}, moving) })
	})
	t.Run("arrays", func(t *testing.T) {
		property.Check(t, func(t *rapid.T) { checkFromAnyBaseline(t, arrays{}, editingArrays) })
	})
}

func TestSmoothMotionOfEachKindGoesAsLowBits(t *testing.T) {
	type body struct {
		Pos  layouttest.Vec3 `rep:"position,step=1"`
		Vel  [3]float64      `rep:"vector,step=1,min=-500,max=500"`
		Tint [4]float32      `rep:"vector,step=1"`
		Yaw  float64         `rep:"angle,bits=12,degrees"`
		Turn [4]float64      `rep:"quat"`
	}
	const widthCode, heightCode, rotationCode = 3, 2, 2
	for name, c := range map[string]struct {
		height layout.Height
		move   func(*body)
		bits   int
	}{
		"on the ground":        {layout.HeightZ, func(b *body) { b.Pos.Y += 20 }, widthCode + heightCode + 6 + 6},
		"on the ground, y up":  {layout.HeightY, func(b *body) { b.Pos.Z += 20 }, widthCode + heightCode + 6 + 6},
		"up a slope":           {layout.HeightZ, func(b *body) { b.Pos.X += 20; b.Pos.Z += 3 }, widthCode + heightCode + 6 + 6 + 3},
		"straight up":          {layout.HeightY, func(b *body) { b.Pos.Y += 20 }, widthCode + heightCode + 3*6},
		"a vector":             {layout.HeightZ, func(b *body) { b.Vel[0] -= 7 }, widthCode + heightCode + 4 + 4},
		"four axes":            {layout.HeightZ, func(b *body) { b.Tint[3] += 8 }, widthCode + 4*5},
		"an angle, past north": {layout.HeightZ, func(b *body) { b.Yaw++ }, rotationCode + 6},
		"a quat":               {layout.HeightZ, func(b *body) { b.Turn[0] += 0.005 }, rotationCode + 3*4},
	} {
		s := layouttest.NewServer(t, body{Yaw: 357, Turn: [4]float64{3: 1}})
		s.Height = c.height
		s.Commit()
		for range 6 {
			c.move(&s.Value)
			s.Commit()
			bits := 0
			s.Table.WeighUpdate(new(bitio.Writer), s.Row, s.Frame-1, s.Layout.Visible(0), func(_, n int) { bits += n })
			layouttest.Want(t, name, bits, c.bits)
		}
	}
}
