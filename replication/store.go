package replication

import (
	"reflect"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/shadow"
)

// A store holds one server's objects of one class.
type store struct {
	table *shadow.Table
	// public is the fields in an update to a connection that is nothing special
	// to the actor; conditional says whether any connection can see others.
	public      layout.Mask
	conditional bool
	positioned  bool
	world       *world

	def      *classDef
	number   int
	defaults shadow.Row
	objects  []*object
	free     []*object
	byKey    map[any]*object
	hooks    []func(*object)
}

func newStore(s *Server, def *classDef, number int) *store {
	st := &store{
		def: def, number: number, world: &s.world,
		public: def.layout.Visible(layout.Simulated), positioned: def.layout.HasPosition() && !def.subobject,
	}
	st.table = shadow.NewTable(def.layout, &s.world.symbols, func(field string, err error) {
		s.fault(s.world.committing, field, err)
	})
	for t := range layout.Traits(allTraits) {
		st.conditional = st.conditional || !def.layout.Visible(t&^layout.Initial).Equal(st.public)
	}
	if def.layout.HasHandled() {
		st.addHook(keepHandled)
	}
	if !def.defaults.Elem().IsZero() {
		st.defaults = st.table.Add()
		st.table.Commit(st.defaults, layout.PtrOf(def.defaults), 1)
	}
	return st
}

// addHook has f called with each edited object before it is committed.
func (st *store) addHook(f func(*object)) { st.hooks, st.world.hooked = append(st.hooks, f), true }

// refill adds free objects, each next to its state, where both stay for good.
func refill[T any](st *store) {
	const slabBytes = 128 << 10
	type slot struct {
		object
		value T
	}
	most := max(slabBytes/int(reflect.TypeFor[slot]().Size()), 1)
	slab := make([]slot, min(max(len(st.objects), 4), most))
	for i := len(slab) - 1; i >= 0; i-- {
		slab[i].store, slab[i].state = st, layout.PtrTo(&slab[i].value)
		st.free = append(st.free, &slab[i].object)
	}
}

func (st *store) take() *object {
	o := st.free[len(st.free)-1]
	st.free = st.free[:len(st.free)-1]
	o.row, o.place, o.flags = st.table.Add(), uint32(len(st.objects)), 0
	st.objects = append(st.objects, o)
	return o
}

// give takes back an object that nothing refers to any more.
func (st *store) give(o *object) {
	last := st.objects[len(st.objects)-1]
	st.objects[o.place], last.place = last, o.place
	st.objects = st.objects[:len(st.objects)-1]

	st.table.Free(o.row)
	if st.def.layout.HasSymbols() {
		st.world.symbols.churn += symbolOverhead
	}
	if o.extras != nil && o.extras.placed != nil {
		st.table.Free(o.extras.placed.baseline)
	}
	_ = st.def.layout.Copy(o.state, layout.PtrOf(st.def.defaults)) // lets go of what the state pointed to; the copy is never read
	*o = object{store: st, state: o.state, generation: o.generation, flags: dying}
	if o.generation != lastGeneration {
		st.free = append(st.free, o)
	}
}

// validKey reports whether a map can hold a key, and find it again as it cannot a NaN.
func validKey(key any) bool {
	v := reflect.ValueOf(key)
	return key != nil && v.Comparable() && v.Equal(v)
}
