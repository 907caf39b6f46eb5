package sim

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/repgraph/repgraph/replication"
)

// scribble gives a field, or a part of one, a random new value. Values are often
// few, so that they return to what they were and to their defaults.
func (r *run) scribble(v reflect.Value, f *field) {
	switch x := v.Addr().Interface().(type) {
	case *secret:
		*x = newSecret(r.dice)
		r.secrets[x.bits()] = fmt.Sprintf("%s of frame %d", f.name, r.frame)
	case *replication.ID:
		*x = 0
		if o := r.anyObject(); o != nil && r.has(References) && r.chance(0.9) {
			*x = o.id
		}
	case *replication.Ref[walker]:
		if a := pickIf(r.dice, r.actors, func(a *actor) bool { return a.class == r.walkers && a.usable() }); a != nil && r.has(References) {
			typed, _ := r.walkerClass.Of(a.handle)
			*x = typed.Ref()
		}
	case *[]byte:
		*x = r.bytes(r.IntN(12))
		if r.has(LargeState) && r.chance(0.4) {
			*x = r.bytes(r.between(150, pick(r.dice, 1300, 1300, 5000)))
		}
	case *string:
		*x = "a crate of many things"[:r.IntN(int(min(f.limit, 22))+1)]
		if f.symbol && r.chance(0.8) {
			*x = fmt.Sprint("assets/", r.IntN(pick(r.dice, 3, 1000)))
		}
	case *quat:
		*x = pick(r.dice, quat{}, quat{0, 0, 0, 1}, quat{1, 0, 0, 0}, quat{0.5, 0.5, 0.5, 0.5})
	case *attitude:
		*x = attitudeAt(r.IntN(notches))
	case *time.Time:
		*x = time.Unix(int64(r.Uint32()), 0).UTC()
	case *path:
		keep := max(len(x.Points)-r.IntN(3), 0)
		x.Points = slices.Concat(x.Points[:keep], r.bytes(r.IntN(8)))
	case *items:
		r.scribbleList(x)
	default:
		r.scribbleKind(v, f)
	}
}

func (r *run) scribbleKind(v reflect.Value, f *field) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(r.flip())
	case reflect.Int16, reflect.Int32, reflect.Int64:
		limit := int(cmp.Or(f.limit, pick(r.dice, 2.0, 1<<30)))
		v.SetInt(int64(r.between(-limit, limit)))
	case reflect.Float32, reflect.Float64:
		v.SetFloat(r.lattice(60) + r.noise())
		if f.notch != 0 {
			v.SetFloat(float64(r.IntN(int(360/f.notch))) * f.notch)
		}
	case reflect.Array:
		r.scribble(v.Index(r.IntN(v.Len())), f)
	case reflect.Struct:
		r.scribble(v.Field(r.IntN(v.NumField())), f)
	case reflect.Pointer:
		v.SetZero()
		if r.flip() {
			v.Set(r.scribbled(v.Type().Elem(), f).Addr())
		}
	case reflect.Slice:
		r.scribbleSlice(v, f)
	case reflect.Map:
		r.scribbleMap(v, f)
	default:
		v.SetUint(uint64(r.between(0, int(cmp.Or(f.limit, pick(r.dice, 3.0, 255))))))
	}
}

// noise keeps a number off the lattice, but well clear of a tie in rounding.
func (r *run) noise() float64 { return pick(r.dice, 0.03, -0.03) }

func (r *run) scribbled(t reflect.Type, f *field) reflect.Value {
	v := reflect.New(t).Elem()
	r.scribble(v, f)
	return v
}

// edits returns how many elements of a collection to touch at once.
func (r *run) edits() int {
	switch {
	case !r.has(Collections):
		return 0
	case r.chance(0.04):
		return r.between(20, 150) // more than the server remembers removing
	}
	return r.between(1, 3)
}

func (r *run) scribbleSlice(v reflect.Value, f *field) {
	for range r.edits() {
		switch n, choice := v.Len(), r.IntN(8); {
		case n == 0 || choice < 3:
			v.Set(reflect.Append(v, r.scribbled(v.Type().Elem(), f)))
		case choice < 6:
			r.scribble(v.Index(r.IntN(n)), f)
		case choice == 6:
			v.Set(v.Slice(1, n))
		default:
			v.SetLen(r.IntN(n))
		}
	}
}

func (r *run) scribbleMap(v reflect.Value, f *field) {
	if v.IsNil() {
		v.Set(reflect.MakeMap(v.Type()))
	}
	for range r.edits() {
		var element reflect.Value // left invalid, it deletes
		if r.chance(0.6) {
			element = r.scribbled(v.Type().Elem(), f)
		}
		v.SetMapIndex(reflect.ValueOf(uint8(r.IntN(8))), element)
	}
}

func (r *run) scribbleList(list *items) {
	edits := r.edits()
	if r.chance(0.1) {
		list.Clear()
	}
	for range edits {
		if key := uint16(r.IntN(4 * edits)); r.chance(0.7) {
			list.Set(key, item{uint16(r.IntN(3)), uint16(r.Uint32())})
		} else {
			list.Delete(key)
		}
	}
}

// newState returns a random state of a class, somewhere in the world.
func (r *run) newState(c *class) reflect.Value {
	state := reflect.New(c.typ).Elem()
	for i := range c.fields {
		switch f := &c.fields[i]; {
		case i == c.position:
			r.writePosition(state.Field(i), r.anywhere())
		case f.name != "Handled" && (f.secret || r.flip()):
			r.scribble(state.Field(i), f)
		}
	}
	return state
}
