package exact

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/repgraph/repgraph/internal/layout"
)

// ErrMalformed is the cause of the error for bytes that are no value of their type.
var ErrMalformed = errors.New("its bytes are malformed")

// An Input is bytes that are read from the front. Once a read has failed, it is
// empty, and each later read gives zero.
type Input struct {
	Rest   []byte
	failed bool
}

// Err returns [ErrMalformed] if a read has failed.
func (in *Input) Err() error {
	if in.failed {
		return ErrMalformed
	}
	return nil
}

// end is Err for an input that should have been read to its end.
func (in *Input) end() error {
	in.require(len(in.Rest) == 0)
	return in.Err()
}

func (in *Input) require(condition bool) {
	if !condition {
		in.Rest, in.failed = nil, true
	}
}

func (in *Input) take(size uint64) []byte {
	in.require(size <= uint64(len(in.Rest)))
	if in.failed {
		return nil
	}
	taken := in.Rest[:size:size]
	in.Rest = in.Rest[size:]
	return taken
}

// fixed reads a little-endian number of at most 8 bytes.
func (in *Input) fixed(size int) uint64 {
	var padded [8]byte
	copy(padded[:], in.take(uint64(size)))
	return binary.LittleEndian.Uint64(padded[:])
}

// Uvarint reads an unsigned number.
func (in *Input) Uvarint() uint64 {
	v, size := binary.Uvarint(in.Rest)
	in.require(size > 0)
	in.take(uint64(size))
	return v
}

func (in *Input) varint() int64 {
	v := in.Uvarint()
	return int64(v>>1) ^ -int64(v&1)
}

// Bytes reads what [AppendBytes] wrote. The result is a part of the input.
func (in *Input) Bytes() []byte { return in.take(in.Uvarint()) }

func (in *Input) flag() bool {
	v := in.fixed(1)
	in.require(v <= 1)
	return v == 1
}

// pad reads the byte of a value that holds nothing.
func (in *Input) pad() { in.require(in.fixed(1) == 0) }

func (in *Input) ref() layout.ID { return layout.ID(in.Uvarint()) }

func (in *Input) number(t *Type) number {
	switch {
	case t.Kind == Float || t.isByte():
		return number{t, in.fixed(t.Bits / 8)}
	case t.Kind == Int:
		return number{t, uint64(in.varint())}
	}
	return number{t, in.Uvarint()}
}

func (in *Input) time() time.Time {
	const day = 24 * 60 * 60
	seconds, nanoseconds, offset, zone := in.varint(), in.Uvarint(), in.varint(), in.Bytes()
	in.require(nanoseconds < uint64(time.Second) && -1000*day < offset && offset < 1000*day)
	t := time.Unix(seconds, int64(nanoseconds))
	switch {
	case string(zone) == "UTC" && offset == 0:
		return t.UTC()
	case string(zone) == "Local":
		return t
	}
	return t.In(time.FixedZone(string(zone), int(offset)))
}

// count reads how many elements an optional value, an array, a slice or a map has.
// It is never more than the bytes that are left.
func (in *Input) count(t *Type) (count int, isNil bool) {
	n := uint64(t.Length)
	if t.Kind != Array {
		n = in.Uvarint()
		isNil = n == 0
	}
	switch {
	case t.Kind == Optional:
		in.require(n <= 1)
	case t.Kind == Array && n == 0:
		in.pad()
	case t.Kind != Array && !isNil:
		n--
	}
	in.require(n <= uint64(len(in.Rest)))
	if in.failed {
		return 0, true
	}
	return int(n), isNil
}

// skip passes over a value.
func (in *Input) skip(t *Type) {
	switch t.Kind {
	case Bool:
		in.flag()
	case Int, Uint, Float:
		in.number(t)
	case Ref:
		in.ref()
	case Time:
		in.time()
	case String, Binary, Custom:
		in.Bytes()
	case Struct:
		if len(t.Fields) == 0 {
			in.pad()
		}
		for i := 0; i < len(t.Fields) && !in.failed; i++ {
			in.skip(t.Fields[i].Type)
		}
	default:
		for count, _ := in.count(t); count > 0 && !in.failed; count-- {
			if t.Kind == Map {
				in.skip(t.Key)
			}
			in.skip(t.Elem)
		}
	}
}

// skipZero passes over a value, and reports whether it was zero.
func (in *Input) skipZero(t *Type) (wasZero bool) {
	before := in.Rest
	in.skip(t)
	for _, b := range before[:len(before)-len(in.Rest)] {
		if b != 0 {
			return false
		}
	}
	return true
}

// CheckValue returns an error unless some bytes are one value of the type.
func (t *Type) CheckValue(data []byte) error {
	in := Input{Rest: data}
	in.skip(t)
	return in.end()
}
