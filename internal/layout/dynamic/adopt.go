package dynamic

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/convert"
)

// Each function here returns an [adoptFunc] for one family of types.

func misfit(what any, to *layout.Node) error {
	return fmt.Errorf("%v does not fit %v; widen the field, give a migration, or let it go with Schema.Drop", what, to.Type)
}

func adoptPlain(to *layout.Node) adoptFunc {
	return func(p unsafe.Pointer, loose any) error {
		switch v := loose.(type) {
		case bool:
			*(*bool)(p) = v
		case string:
			*(*string)(p) = v
		case layout.ID:
			*(*layout.ID)(p) = v
		case []byte:
			if to.Kind == layout.KindCustom {
				return to.ReadState(p, slices.Clip(v))
			}
			if len(v) > 0 {
				*(*[]byte)(p) = bytes.Clone(v)
			}
		}
		return nil
	}
}

// adoptNumber goes by what the Go type holds, whatever the range in its tag.
func adoptNumber(from, to *layout.Node) adoptFunc {
	return func(p unsafe.Pointer, loose any) error {
		var room convert.Room
		switch v := reflect.ValueOf(loose); {
		case v.CanFloat():
			layout.StoreFloat(room.Addr(), 0, from.Scalar.Wide(), v.Float())
		case v.CanInt():
			room[0] = uint64(v.Int())
		default:
			room[0] = v.Uint()
		}
		switch {
		case convert.StoreNumber(to, p, from, &room):
			return nil
		case to.Scalar.OverflowsInt:
			return layout.OverflowError(loose)
		}
		return misfit(loose, to)
	}
}

func adoptAxes(from, to *layout.Node) adoptFunc {
	places, wide := convert.MatchAxes(from, to), to.Size == 8*uintptr(to.Length)
	return func(p unsafe.Pointer, loose any) error {
		floats, _ := loose.([]any)
		if named, ok := loose.(map[string]any); ok {
			for _, axis := range from.Axes {
				floats = append(floats, named[axis])
			}
		}
		for i, axis := range floats {
			v := reflect.ValueOf(axis).Float()
			if places[i] < 0 && v != 0 || places[i] >= 0 && !convert.StoreFloat(p, places[i], wide, v) {
				return misfit(floats, to)
			}
		}
		if to.Kind == layout.KindPosition {
			if _, fits := to.QuantizePoint(p); !fits {
				return misfit(floats, to)
			}
		}
		return nil
	}
}

func adoptOptional(to *layout.Node, elem adoptFunc) adoptFunc {
	return func(p unsafe.Pointer, loose any) error {
		target := to.Elem.Alloc()
		*(*unsafe.Pointer)(p) = target
		return elem(target, loose)
	}
}

func adoptSequence(to *layout.Node, elem adoptFunc) adoptFunc {
	return func(p unsafe.Pointer, loose any) error {
		elements, _ := loose.([]any)
		if to.Kind == layout.KindSlice && len(elements) > 0 {
			to.Value(p).Set(reflect.MakeSlice(to.Type, len(elements), len(elements)))
		}
		first, count := to.Elements(p)
		for i, element := range elements {
			if i < count {
				if err := elem(to.Elem.Index(first, i), element); err != nil {
					return err
				}
			} else if !isZero(element) {
				return misfit(fmt.Sprint("its element ", i), to)
			}
		}
		return nil
	}
}

func adoptDictionary(to *layout.Node, key, elem adoptFunc) adoptFunc {
	return func(p unsafe.Pointer, loose any) error {
		elements, _ := loose.(looseDictionary)
		k, v := to.Key.Alloc(), to.Elem.Alloc()
		for looseKey, looseValue := range elements {
			if err := key(k, looseKey); err != nil {
				return err
			}
			if err := elem(v, looseValue); err != nil {
				return err
			}
			to.Dict.Store(p, k, v)
		}
		return nil
	}
}

// isZero reports whether nothing is lost with a loose value.
func isZero(loose any) bool {
	holds := func(part any) bool { return !isZero(part) }
	switch v := loose.(type) {
	case nil:
		return true
	case []byte:
		return len(v) == 0
	case looseDictionary:
		return len(v) == 0
	case []any:
		return !slices.ContainsFunc(v, holds)
	case map[string]any:
		return !slices.ContainsFunc(slices.Collect(maps.Values(v)), holds)
	}
	return reflect.ValueOf(loose).IsZero()
}
