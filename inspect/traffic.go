package inspect

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/introspect"
)

// A sampleSize is about how many connections a frame are looked at, and at most
// how many of the enters, and of the updates, of each.
type sampleSize struct{ conns, items int }

const (
	// Classes and fields past these limits are counted under otherName.
	maxClasses = 256
	maxFields  = 4096
	otherName  = "(other)"
)

// traffic estimates where a world's bytes go. In each frame it weighs a few of
// the items of a few plans, picked at random, and lets each stand for those that
// were passed over. So its cost is the same in any world, and it has no bias.
type traffic struct {
	world *world
	dice  rand.PCG // never seeded: picks must be even, but need not be secret

	// These are set before the workers start.
	mask, pick uint32 // a connection is chosen by the low bits of its index
	items      int
	offset     uint32

	mu      sync.Mutex
	total   float64
	classes map[string]bool
	index   map[fieldKey]int
	fields  []fieldBytes
}

type fieldKey struct {
	Class string `json:"class"`
	Field string `json:"field"`
}

type fieldBytes struct {
	fieldKey
	Bytes float64 `json:"bytes"`
}

func (t *traffic) init(w *world) {
	t.world, t.classes, t.index = w, map[string]bool{}, map[fieldKey]int{}
}

func (t *traffic) choose(conns int, watched bool) {
	size := sampleSize{conns: 1, items: 4}
	if watched {
		size = sampleSize{conns: 32, items: 16}
	}
	t.mask = 1<<bits.Len(uint(max(conns-1, 0)/size.conns)) - 1
	roll := t.dice.Uint64()
	t.pick, t.offset, t.items = uint32(roll)&t.mask, uint32(roll>>32), size.items
}

func (t *traffic) chosen(c graph.Conn) bool { return c.Index&t.mask == t.pick }

func (t *traffic) sample(p *graph.Plan) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, step := t.stride(len(p.Enters)); i < len(p.Enters); i += step {
		t.weigh(p, p.Enters[i].Actor, p.Enters[i].Channel, true, step)
	}
	for i, step := t.stride(len(p.Updates)); i < len(p.Updates); i += step {
		t.weigh(p, p.Updates[i].Actor, p.Updates[i].Channel, false, step)
	}
}

// stride gives each of n items the same chance, one in step.
func (t *traffic) stride(n int) (first, step int) {
	step = max(n-1, 0)/t.items + 1
	return int(t.offset % uint32(step)), step
}

func (t *traffic) weigh(p *graph.Plan, a graph.Actor, number graph.Channel, enters bool, step int) {
	g, weight := t.world.graph, float64(step)*float64(t.mask+1)
	class := g.Class(a)
	if s := t.world.server; s != nil {
		s.Tools(introspect.Key{}).Weigh(p, a, number, func(field string, bits int) { t.add(fieldKey{class, field}, weight*float64(bits)/8) })
		return
	}
	// A bare graph knows only the costs that it was told.
	switch enter, update := g.Cost(a); {
	case slices.Contains(p.Unsent, number):
	case enters:
		t.add(fieldKey{class, "(enters)"}, weight*float64(enter))
	default:
		t.add(fieldKey{class, "(updates)"}, weight*float64(update))
	}
}

func (t *traffic) add(key fieldKey, bytes float64) {
	i, ok := t.index[key]
	if !ok {
		i = t.open(key)
	}
	t.fields[i].Bytes += bytes
	t.total += bytes
}

// open finds the account for a field that has none of its own, or makes one.
func (t *traffic) open(key fieldKey) int {
	key.Class = strings.ToValidUTF8(key.Class, "\uFFFD") // as a label must be
	if !t.classes[key.Class] && len(t.classes) >= maxClasses {
		key = fieldKey{otherName, otherName}
	}
	if _, ok := t.index[key]; !ok && len(t.fields) >= maxFields {
		key.Field = otherName
	}
	i, ok := t.index[key]
	if !ok {
		i, t.fields = len(t.fields), append(t.fields, fieldBytes{fieldKey: key})
		t.index[key], t.classes[key.Class] = i, true
	}
	return i
}

func (t *traffic) sum() float64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.total
}

// byField returns the bytes since the world was added.
func (t *traffic) byField() []fieldBytes {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.fields)
}

func (t *traffic) byClass() map[string]float64 {
	classes := map[string]float64{}
	for _, f := range t.byField() {
		classes[f.Class] += f.Bytes
	}
	return classes
}
