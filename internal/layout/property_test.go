package layout_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/property"
)

func word(r *rand.Rand) string { return []string{"", "a", "axe", "héllo", "long-sword"}[r.IntN(5)] }

func randomItem(r *rand.Rand) item { return item{uint16(r.IntN(3)), uint16(r.IntN(3))} }

func randomStats(r *rand.Rand) Stats { return Stats{int8(r.IntN(64) - 3), word(r)} }

func randomRef(r *rand.Rand) ref { return ref{layout.ID(r.Uint64() >> (11 + r.IntN(54)))} }

func randomParcel(r *rand.Rand) parcel {
	p := parcel{Weight: r.Float32() * 9, Model: word(r), Owner: randomRef(r)}
	for range r.IntN(3) {
		p.Tags, p.Extra = append(p.Tags, word(r)), new(randomItem(r))
		p.Counts = map[string]uint8{word(r): 1, word(r): 2}
		p.Inner.keyed.Set(r.Int32N(9)-4, r.IntN(2) == 0)
	}
	return p
}

func editSlice[T any](r *rand.Rand, s []T, v T) []T {
	i := r.IntN(len(s) + 1)
	switch {
	case r.IntN(2) == 0 || i == len(s):
		return slices.Insert(s, i, v)
	case r.IntN(8) == 0:
		return s[:i]
	case r.IntN(2) == 0:
		return slices.Delete(s, i, i+1)
	}
	s[i] = v
	return s
}

func editMap[K comparable, V any](r *rand.Rand, m map[K]V, key K, v V) map[K]V {
	if m == nil || r.IntN(20) == 0 {
		m = map[K]V{}
	}
	m[key] = v
	if r.IntN(3) == 0 {
		delete(m, key)
	}
	return m
}

func editList[V any](r *rand.Rand, l *list[V], v V) {
	switch key, choice := r.Int32N(8)-2, r.IntN(40); {
	case choice == 0:
		l.keyed.Clear()
	case choice == 1:
		*l = list[V]{}
	case choice == 2: // enough keys that their removals will be forgotten
		for k := range int32(80) {
			l.keyed.Set(100+k, v)
		}
	case choice < 8:
		for k := range int32(80) {
			l.keyed.Delete(100 + k)
		}
	case choice < 18:
		l.keyed.Delete(key)
	default:
		l.keyed.Set(key, v)
	}
}

// edit changes about one field in four.
func (e *everything) edit(r *rand.Rand) {
	stride := math.Pow(10, float64(r.IntN(5)-2))
	for _, change := range []func(){
		func() { e.Pos.X += r.NormFloat64() * stride },
		func() { e.Pos.Y, e.Pos.Z = e.Pos.Y-0.2, e.Pos.Z+0.03 },
		func() { e.Alive = !e.Alive },
		func() { e.Small, e.Mid = int8(r.Int()), r.Uint32() },
		func() { e.Big, e.Huge = int64(r.Uint64())>>r.IntN(64), r.Uint64()>>r.IntN(64) },
		func() { e.Rank = uint16(1 + r.IntN(9)) },
		func() { e.Raw32, e.Raw64 = float32(r.NormFloat64()), r.NormFloat64()*1e200 },
		func() { e.Speed, e.Far = r.Float64()*20-10, float32(r.NormFloat64()*1000) },
		func() { e.Yaw = r.NormFloat64() * 500 },
		func() { e.Vel[r.IntN(2)] = r.Float32()*8 - 4 },
		func() { e.Name = strings.Clone(word(r)) },
		func() { e.Data = editSlice(r, e.Data, byte(r.Int())) },
		func() { e.Model, e.Pet = word(r), randomRef(r) },
		func() { e.Grid[r.IntN(2)][r.IntN(2)] = int16(r.Int()) },
		func() { e.Stats, e.Secret, e.Whole = randomStats(r), randomStats(r), randomStats(r) },
		func() { e.Maybe = []*Stats{nil, {}, new(randomStats(r))}[r.IntN(3)] },
		func() { e.Scores = editSlice(r, e.Scores, r.Int32N(3)) },
		func() {
			e.Hidden, e.Frozen = editSlice(r, e.Hidden, randomItem(r)), editSlice(r, e.Frozen, randomItem(r))
		},
		func() { e.ByName = editMap(r, e.ByName, word(r), randomParcel(r)) },
		func() { e.Friends = editMap(r, e.Friends, ref{layout.ID(r.IntN(5))}, struct{}{}) },
		func() { editList(r, &e.Items, randomItem(r)) },
		func() { editList(r, &e.Items, randomItem(r)) },
		func() { editList(r, &e.Parcels, randomParcel(r)) },
		func() { e.Tint = colour{r.Uint32N(3)} },
		func() { e.Log.text = append(e.Log.text[:max(0, len(e.Log.text)-r.IntN(3))], word(r)...) },
		func() { e.When = time.Unix(r.Int64N(1<<32), r.Int64N(1e9)).UTC() },
	} {
		if r.IntN(4) == 0 {
			change()
		}
	}
}

func randomEverything(r *rand.Rand) everything {
	e := everything{Rank: 1}
	for range r.IntN(12) {
		e.edit(r)
	}
	return e
}

// text prints a value, with its stepped floats rounded by the rules of
// docs/tags.md if round is set. It shares no code with the package.
func (e everything) text(round bool) string {
	step := func(v, per float64) float64 {
		if round {
			return math.RoundToEven(v*per)/per + 0 // adding 0 turns -0 into 0
		}
		return v
	}
	parcelText := func(p parcel) string {
		return fmt.Sprint(step(float64(p.Weight), 2), p.Model, p.Tags, p.Owner, p.Extra, p.Counts, maps.Collect(p.Inner.keyed.All()))
	}
	parcels := map[any]string{}
	for k, p := range e.ByName {
		parcels[k] = parcelText(p)
	}
	for k, p := range e.Parcels.keyed.All() {
		parcels[k] = parcelText(p)
	}
	if round {
		e.Yaw = float64(int(math.RoundToEven(e.Yaw/45))&7) * 45
	}
	e.Pos = vec3{step(e.Pos.X, 100), step(e.Pos.Y, 100), step(e.Pos.Z, 100)}
	e.Speed, e.Far = step(e.Speed, 4), float32(step(float64(e.Far), 2))
	e.Vel = [2]float32{float32(step(float64(e.Vel[0]), 2)), float32(step(float64(e.Vel[1]), 2))}
	rest := fmt.Sprint(e.Maybe, parcels, maps.Collect(e.Items.keyed.All()))
	e.Maybe, e.ByName, e.Parcels, e.Items = nil, nil, list[parcel]{}, list[item]{}
	return fmt.Sprintf("%+v %s", e, rest)
}

// seenBy returns the text of what a connection should hold.
func (e everything) seenBy(traits layout.Traits) string {
	if traits&layout.Owner == 0 {
		e.Secret, e.Hidden = Stats{}, nil
	}
	return e.text(true)
}

func seeded(t *rapid.T) *rand.Rand { return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)) }

func TestDecodedValueEqualsQuantizedInput(t *testing.T) {
	l := compile[everything](t)
	property.Check(t, func(t *rapid.T) {
		r := seeded(t)
		in, out := randomEverything(r), randomEverything(r)
		var table layout.Symbols
		var names layout.Names
		sent := &sentNames{all: &symbols{}}
		if rapid.Bool().Draw(t, "symbols") {
			table, names = sent.all, sent
		}
		var w bitio.Writer
		if err := l.Write(&w, layout.PtrTo(&in), table, &sent.uses); err != nil {
			t.Fatal(err)
		}
		if err := l.Read(bitio.NewReader(w.Data()), layout.PtrTo(&out), names); err != nil {
			t.Fatal(err)
		}
		if got, want := out.text(false), in.text(true); got != want {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
	})
}

func TestEditsConvergeFromAnyBaseAndAnyStateSince(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		r := seeded(t)
		s := newServer(t, randomEverything(r))
		s.frame = rapid.SampledFrom([]uint64{0, 1<<32 - 9, 1 << 60}).Draw(t, "start")
		s.commit()
		c := s.join()
		c.changes.KeepOld = rapid.Bool().Draw(t, "keepOld")
		acked, delivery := s.frame, rapid.IntRange(1, 8).Draw(t, "one in")
		for range rapid.IntRange(1, 40).Draw(t, "frames") {
			s.value.edit(r)
			if r.IntN(6) == 0 { // a commit that another follows in the same frame
				s.table.Commit(s.row, layout.PtrTo(&s.value), s.frame+1)
				s.value.edit(r)
			}
			s.commit()
			if field, differs := s.table.Differs(s.row, layout.PtrTo(&s.value)); differs || s.reports != nil {
				t.Fatalf("after a commit, %q differs, with reports %q", field, s.reports)
			}
			base := acked + r.Uint64N(c.frame-acked+1)
			m := s.update(base)
			for _, other := range []uint64{m.span.From, m.span.To} {
				if !m.span.Contains(base) || !m.same(s.update(other)) {
					t.Fatalf("bases %d and %d of span %v give different bits", base, other, m.span)
				}
			}
			if r.IntN(15) == 0 {
				s.traits ^= layout.Owner
				m, acked = s.open(), s.frame
			} else if r.IntN(delivery) != 0 {
				continue
			}
			c.receive(m)
			if got, want := c.value.text(false), s.value.seenBy(s.traits); got != want {
				t.Fatalf("frame %d, base %d:\ngot  %s\nwant %s", s.frame, base, got, want)
			}
		}
	})
}

func TestChangesListExactlyWhatDiffersFromAShallowCopy(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		r := seeded(t)
		s := newServer(t, randomEverything(r))
		s.commit()
		c := s.join()
		c.changes.KeepOld = true
		for range 8 {
			var deep everything
			shallow := c.value
			if err := s.layout.Copy(layout.PtrTo(&deep), layout.PtrTo(&c.value)); err != nil {
				t.Fatal(err)
			}
			s.value.edit(r)
			s.commit()
			c.receive([]message{s.open(), s.update(c.frame), s.update(0)}[r.IntN(3)])

			var differing []string
			for i, f := range s.layout.Fields {
				if !s.layout.Equal(i, layout.PtrTo(&deep), layout.PtrTo(&c.value)) {
					differing = append(differing, f.Name)
				}
			}
			if want := strings.Join(differing, " "); c.changed() != want {
				t.Fatalf("changes are %q, want %q", c.changed(), want)
			}
			shallow.Items, shallow.Parcels = deep.Items, deep.Parcels
			if shallow.text(false) != deep.text(false) {
				t.Fatalf("the old value became\n%s\nfrom\n%s", shallow.text(false), deep.text(false))
			}
		}
	})
}

func TestLowBitsFixThePositionFromEveryBaseAndState(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		r := seeded(t)
		s := newServer(t, walker{})
		type past struct {
			frame uint64
			open  message
		}
		var states []past
		speed := 1.0
		for range 30 {
			if r.IntN(6) == 0 {
				speed = float64(int(1) << r.IntN(14))
			}
			s.value.Pos.X += (speed - float64(r.IntN(2))) / 100
			s.frame += []uint64{0, 0, 0, 0, 3, 20, 70}[r.IntN(7)]
			s.commit()
			states = append(states, past{s.frame, s.open()})

			held := states[len(states)-1-r.IntN(min(len(states), 8))]
			base := held.frame - min(held.frame, r.Uint64N(3))
			m := s.update(base)
			c := &client[walker]{server: s}
			c.receive(held.open)
			c.receive(m)
			if want := math.RoundToEven(s.value.Pos.X*100) / 100; c.value.Pos.X != want {
				t.Fatalf("from frame %d with base %d: got %v, want %v", held.frame, base, c.value.Pos.X, want)
			}
			if !m.span.Contains(base) || !m.same(s.update(m.span.From)) || !m.same(s.update(m.span.To)) {
				t.Fatalf("span %v of base %d is wrong", m.span, base)
			}
		}
	})
}

func TestQuaternionKeepsItsRotation(t *testing.T) {
	type body struct {
		Turn [4]float64 `rep:"quat,bits=12"`
	}
	property.Check(t, func(t *rapid.T) {
		r := seeded(t)
		s := newServer(t, body{})
		for i := range s.value.Turn {
			s.value.Turn[i] = r.NormFloat64()
		}
		s.commit()
		dot, length := 0.0, 0.0
		for i, c := range s.join().value.Turn {
			dot, length = dot+c*s.value.Turn[i], math.Hypot(length, s.value.Turn[i])
		}
		if angle := 2 * math.Acos(min(1, math.Abs(dot)/length)); angle > 0.0013 {
			t.Fatalf("%v is off by %v radians", s.value.Turn, angle)
		}
	})
}

func TestAnyNumberOfFieldsReplicates(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		r := seeded(t)
		fields := make([]reflect.StructField, rapid.SampledFrom([]int{0, 1, 3, 8, 9, 64, 65, 300}).Draw(t, "fields"))
		for i := range fields {
			fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: reflect.TypeFor[uint8]()}
		}
		l, err := layout.Compile(reflect.StructOf(fields))
		if err != nil {
			t.Fatal(err)
		}
		table, in, out := layout.NewTable(l, nil, nil), reflect.New(l.Type), reflect.New(l.Type)
		row := table.Add()
		var mirror layout.Mirror
		var patches layout.Patches
		for frame := uint64(1); frame < 5; frame++ {
			for range r.IntN(len(fields)+1) >> r.IntN(6) {
				l.Value(r.IntN(len(fields)), layout.PtrOf(in)).SetUint(r.Uint64N(256))
			}
			table.Commit(row, layout.PtrOf(in), frame)
			var w bitio.Writer
			read := patches.ReadUpdate
			if frame == 1 {
				table.WriteOpen(&w, row, layout.ZeroRow, l.Visible(0), nil)
				read = patches.ReadOpen
			} else {
				table.WriteUpdate(&w, row, frame-1, l.Visible(0), nil)
			}
			p, err := read(bitio.NewReader(w.Data()), l, nil)
			if err == nil {
				err = mirror.Apply(p, layout.PtrOf(out), layout.Ptr{}, nil)
			}
			if err != nil || !in.Elem().Equal(out.Elem()) {
				t.Fatalf("got %v (error: %v), want %v", out, err, in)
			}
		}
	})
}
