package sim

import (
	"encoding/binary"
	"math"
	"reflect"
	"time"
)

// mix folds a number into a hash.
func mix(h, x uint64) uint64 {
	h = (h ^ x + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
	return (h ^ h>>29) * 0x94d049bb133111eb
}

func mixBytes(h uint64, b []byte) uint64 {
	for h = mix(h, uint64(len(b))); len(b) >= 8; b = b[8:] {
		h = mix(h, binary.LittleEndian.Uint64(b))
	}
	for _, x := range b {
		h = mix(h, uint64(x))
	}
	return h ^ h>>32
}

// fingerprint stands for an addressable value, with its floats rounded to step
// unless that is zero. A secret's fingerprint is its own bits.
func fingerprint(v reflect.Value, step float64) (h uint64) {
	switch v.Kind() {
	case reflect.Bool:
		if v.Bool() {
			return 1
		}
	case reflect.Int16, reflect.Int32, reflect.Int64:
		return uint64(v.Int())
	case reflect.Float32, reflect.Float64:
		return math.Float64bits(rounded(v.Float(), step))
	case reflect.String:
		return mixBytes(0, []byte(v.String()))
	case reflect.Pointer:
		if !v.IsNil() {
			return mix(1, fingerprint(v.Elem(), step))
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			element := reflect.New(value.Type()).Elem()
			element.Set(value)
			h += mix(mix(0, key.Uint()), fingerprint(element, step))
		}
	case reflect.Array, reflect.Slice, reflect.Struct:
		return fingerprintParts(v, step)
	default:
		return v.Uint()
	}
	return h
}

func fingerprintParts(v reflect.Value, step float64) (h uint64) {
	switch x := v.Addr().Interface().(type) {
	case *secret:
		return x.bits()
	case *[]byte:
		return mixBytes(0, *x)
	case *time.Time:
		return uint64(x.Unix())
	case *quat: // it arrives close, and perhaps negated
		for _, part := range x {
			h = mix(h, uint64(math.Round(8*math.Abs(float64(part)))))
		}
	case *attitude:
		return x.fingerprint()
	case *items:
		for key, it := range x.All() {
			h = mix(h, uint64(key)<<32|uint64(it.Kind)<<16|uint64(it.Count))
		}
	default:
		if v.Kind() == reflect.Struct {
			for i := range v.NumField() {
				h = mix(h, fingerprint(v.Field(i), step))
			}
			return h
		}
		for i := range v.Len() {
			h = mix(h, fingerprint(v.Index(i), step))
		}
	}
	return h
}

func rounded(x, step float64) float64 {
	if step != 0 {
		x = math.Round(x/step) * step
	}
	if x == 0 {
		return 0 // and not its negative
	}
	return x
}

// committed returns the fingerprints that a server's state should have on a client.
func (c *class) committed(state reflect.Value) []uint64 {
	prints := make([]uint64, len(c.fields))
	for i := range prints {
		prints[i] = fingerprint(state.Field(i), c.fields[i].step)
	}
	return prints
}
