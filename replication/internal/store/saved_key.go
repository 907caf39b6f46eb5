package store

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/repgraph/repgraph/internal/layout"
)

// A SavedKey is an object's key as Go would print it. A restore cannot make a value of the
// game's own type, so this stands in for one until [Class.Find] is given the real key.
type SavedKey struct{ Type, Value string }

// SaveKey returns the zero SavedKey for nil, and for a key that means nothing to another process.
func SaveKey(key any) SavedKey {
	if saved, ok := key.(SavedKey); ok || key == nil || holdsAddress(reflect.ValueOf(key)) {
		return saved
	}
	return SavedKey{fmt.Sprintf("%T", key), fmt.Sprintf("%#v", key)}
}

func holdsAddress(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.UnsafePointer, reflect.Chan:
		return true
	case reflect.Interface:
		return holdsAddress(v.Elem())
	case reflect.Array:
		return v.Len() > 0 && holdsAddress(v.Index(0))
	case reflect.Struct:
		for _, field := range v.Fields() {
			if holdsAddress(field) {
				return true
			}
		}
	}
	return false
}

// Restored returns the key itself if it is a string or one of Go's integers, and otherwise k.
func (k SavedKey) Restored() any {
	if text, err := strconv.Unquote(k.Value); err == nil && k.Type == "string" {
		return text
	}
	integers := []any{0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0), layout.ID(0)}
	i := slices.IndexFunc(integers, func(zero any) bool { return reflect.TypeOf(zero).String() == k.Type })
	if i < 0 {
		return k
	}
	key := reflect.New(reflect.TypeOf(integers[i]))
	if _, err := fmt.Sscan(k.Value, key.Interface()); err != nil {
		return k
	}
	return key.Elem().Interface()
}

// RestoreKey is [Object.SetKey] for a key from a save.
func (o *Object) RestoreKey(key SavedKey) error {
	err := o.SetKey(key.Restored())
	o.class.hasSavedKeys = o.class.hasSavedKeys || o.HasSavedKey()
	return err
}

// HasSavedKey reports whether the object's key is a stand-in.
func (o *Object) HasSavedKey() bool {
	_, ok := o.Key().(SavedKey)
	return ok
}

// findBySavedKey gives the object that it finds its real key.
func (c *Class) findBySavedKey(key any) *Object {
	saved := SaveKey(key)
	o := c.byKey[saved]
	if o != nil {
		delete(c.byKey, saved)
		c.byKey[key] = o
		c.keys.set(o.row, key)
	}
	return o
}
