package layouttest

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/repgraph/repgraph/internal/layout"
)

func word(r *rand.Rand) string { return []string{"", "a", "axe", "héllo", "long-sword"}[r.IntN(5)] }

func randomItem(r *rand.Rand) Item { return Item{uint16(r.IntN(3)), uint16(r.IntN(3))} }

func randomStats(r *rand.Rand) Stats { return Stats{int8(r.IntN(64) - 3), word(r)} }

func randomRef(r *rand.Rand) Ref { return RefTo(layout.ID(r.Uint64() >> (11 + r.IntN(54)))) }

func randomCargo(r *rand.Rand) Cargo {
	p := Cargo{Weight: r.Float32() * 9, Model: word(r), Owner: randomRef(r)}
	for range r.IntN(3) {
		p.Tags, p.Extra = append(p.Tags, word(r)), new(randomItem(r))
		p.Counts = map[string]uint8{word(r): 1, word(r): 2}
		p.Inner.Keyed.Set(r.Int32N(9)-4, r.IntN(2) == 0)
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

func editList[V any](r *rand.Rand, l *List[V], v V) {
	switch key, choice := r.Int32N(8)-2, r.IntN(40); {
	case choice == 0:
		l.Keyed.Clear()
	case choice == 1:
		*l = List[V]{}
	case choice == 2: // enough keys that their removals will be forgotten
		for k := range int32(80) {
			l.Keyed.Set(100+k, v)
		}
	case choice < 8:
		for k := range int32(80) {
			l.Keyed.Delete(100 + k)
		}
	case choice < 18:
		l.Keyed.Delete(key)
	default:
		l.Keyed.Set(key, v)
	}
}

// Edit changes about one field in four.
func (e *Everything) Edit(r *rand.Rand) {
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
		func() { e.ByName = editMap(r, e.ByName, word(r), randomCargo(r)) },
		func() { e.Friends = editMap(r, e.Friends, RefTo(layout.ID(r.IntN(5))), struct{}{}) },
		func() { editList(r, &e.Items, randomItem(r)) },
		func() { editList(r, &e.Items, randomItem(r)) },
		func() { editList(r, &e.Cargoes, randomCargo(r)) },
		func() { e.Tint = Colour{r.Uint32N(3)} },
		func() { e.Log.Text = append(e.Log.Text[:max(0, len(e.Log.Text)-r.IntN(3))], word(r)...) },
		func() { e.When = time.Unix(r.Int64N(1<<32), r.Int64N(1e9)).UTC() },
	} {
		if r.IntN(4) == 0 {
			change()
		}
	}
}

// RandomEverything returns a good value.
func RandomEverything(r *rand.Rand) Everything {
	e := Everything{Rank: 1}
	for range r.IntN(12) {
		e.Edit(r)
	}
	return e
}

// Text prints a value, with its stepped floats rounded by the rules of
// docs/tags.md if round is set. It shares no code with the package.
func (e Everything) Text(round bool) string {
	step := func(v, per float64) float64 {
		if round {
			return math.RoundToEven(v*per)/per + 0 // adding 0 turns -0 into 0
		}
		return v
	}
	cargoText := func(p Cargo) string {
		return fmt.Sprint(step(float64(p.Weight), 2), p.Model, p.Tags, p.Owner, p.Extra, p.Counts, maps.Collect(p.Inner.Keyed.All()))
	}
	cargoes := map[any]string{}
	for k, p := range e.ByName {
		cargoes[k] = cargoText(p)
	}
	for k, p := range e.Cargoes.Keyed.All() {
		cargoes[k] = cargoText(p)
	}
	if round {
		e.Yaw = float64(int(math.RoundToEven(e.Yaw/45))&7) * 45
	}
	e.Pos = Vec3{step(e.Pos.X, 100), step(e.Pos.Y, 100), step(e.Pos.Z, 100)}
	e.Speed, e.Far = step(e.Speed, 4), float32(step(float64(e.Far), 2))
	e.Vel = [2]float32{float32(step(float64(e.Vel[0]), 2)), float32(step(float64(e.Vel[1]), 2))}
	rest := fmt.Sprint(e.Maybe, cargoes, maps.Collect(e.Items.Keyed.All()))
	e.Maybe, e.ByName, e.Cargoes, e.Items = nil, nil, List[Cargo]{}, List[Item]{}
	return fmt.Sprintf("%+v %s", e, rest)
}

// SeenBy returns the text of what a connection should hold.
func (e Everything) SeenBy(traits layout.Traits) string {
	if traits&layout.Owner == 0 {
		e.Secret, e.Hidden = Stats{}, nil
	}
	return e.Text(true)
}

// Seeded returns a generator that follows the property check's seed.
func Seeded(t *rapid.T) *rand.Rand { return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)) }

// BusyServer returns a server whose object has had 20 frames of edits.
func BusyServer(t Failer) *Server[Everything] {
	s := NewServer(t, Everything{Rank: 1})
	for r := rand.New(rand.NewPCG(5, 6)); s.Frame < 20; s.Commit() {
		s.Value.Edit(r)
	}
	return s
}
