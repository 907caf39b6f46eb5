package bitio_test

import (
	"bytes"
	"errors"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/property"
)

func TestBitsFillEachByteFromItsLowEnd(t *testing.T) {
	var w bitio.Writer
	w.Bool(true)
	w.Bits(0xf2, 3) // only 010 counts
	w.Uvarint(5)    // 1, then 0101
	w.Uvarint(0x1f) // 0 1, then 00011111
	if want := []byte{0b1011_0101, 0b1111_1100, 0b000}; !bytes.Equal(w.Data(), want) || w.Len() != 19 {
		t.Fatalf("got %08b in %d bits, want %08b in 19", w.Data(), w.Len(), want)
	}
}

func TestReaderGetsWhatAnySeriesOfWritesLeft(t *testing.T) {
	type item struct {
		start int
		check func(*bitio.Reader) bool
	}
	property.Check(t, func(t *rapid.T) {
		var w bitio.Writer
		var items []item
		for range rapid.IntRange(0, 40).Draw(t, "writes") {
			v, data := rapid.Uint64().Draw(t, "v"), rapid.SliceOfN(rapid.Byte(), 0, 40).Draw(t, "data")
			it := item{start: w.Len()}
			switch rapid.IntRange(0, 5).Draw(t, "kind") {
			case 0:
				n := rapid.IntRange(0, 64).Draw(t, "n")
				w.Bits(v, n)
				it.check = func(r *bitio.Reader) bool { return r.Bits(n) == v&(1<<n-1) }
			case 1:
				w.Uvarint(v)
				size := w.Len() - it.start
				it.check = func(r *bitio.Reader) bool { return r.Uvarint() == v && size == bitio.UvarintLen(v) }
			case 2:
				w.Varint(int64(v))
				it.check = func(r *bitio.Reader) bool { return r.Varint() == int64(v) }
			case 3:
				w.Bytes(data)
				it.check = func(r *bitio.Reader) bool { return bytes.Equal(r.Bytes(nil, len(data)), data) }
			case 4:
				n := rapid.IntRange(0, 8*len(data)).Draw(t, "n")
				w.Append(data, n)
				want := bytes.Clone(data[:(n+7)/8])
				if n%8 != 0 {
					want[n/8] &= 1<<(n%8) - 1
				}
				it.check = func(r *bitio.Reader) bool { return bytes.Equal(r.Take(nil, n), want) }
			default:
				if len(items) > 0 {
					keep := int(v % uint64(len(items)))
					w.Truncate(items[keep].start)
					items = items[:keep]
				}
				continue
			}
			items = append(items, it)
		}
		data := w.Data()
		if cap(data)-len(data) < 8 {
			t.Fatalf("only %d spare bytes", cap(data)-len(data))
		}
		r := bitio.NewReader(data)
		for i, it := range items {
			if r.Pos() != it.start || !it.check(r) || r.Err() != nil {
				t.Fatalf("item %d differs (error: %v)", i, r.Err())
			}
		}
		if r.Left() > 7 || r.Bits(r.Left()) != 0 {
			t.Fatal("the padding is not a few zeros")
		}
	})
}

func TestFirstErrorSticksAndLaterReadsGiveZero(t *testing.T) {
	r := bitio.NewReader([]byte{0xff})
	r.Bits(9)
	r.Fail(errors.New("later"))
	if r.Bool() || r.Uvarint() != 0 || r.Left() != 0 || !errors.Is(r.Err(), bitio.ErrShort) {
		t.Fatalf("read on after %v", r.Err())
	}
}

func TestLengthsAreCheckedBeforeAnythingIsAllocated(t *testing.T) {
	var w bitio.Writer
	w.Uvarint(1 << 30)
	for limit, want := range map[int]error{100: bitio.ErrTooLong, math.MaxInt32: bitio.ErrShort} {
		r := bitio.NewReader(w.Data())
		if b := r.Bytes(nil, limit); b != nil || !errors.Is(r.Err(), want) {
			t.Errorf("limit %d: got %d bytes and %v, want %v", limit, cap(b), r.Err(), want)
		}
	}
}

func TestEndlessVarintIsRefused(t *testing.T) {
	r := bitio.NewReader(make([]byte, 40))
	r.Uvarint()
	if !errors.Is(r.Err(), bitio.ErrVarint) {
		t.Fatalf("got %v", r.Err())
	}
}

func FuzzReader(f *testing.F) {
	f.Add([]byte{0xb5, 0xfc, 0, 1, 2, 3}, []byte{1, 66, 67, 65, 200})
	f.Add(make([]byte, 20), []byte{65, 64})
	f.Fuzz(func(t *testing.T, data, reads []byte) {
		r := bitio.NewReader(data)
		for _, read := range reads {
			switch read {
			case 65:
				r.Uvarint()
			case 66:
				r.Bytes(nil, math.MaxInt)
			case 67:
				r.Take(nil, r.Left()/2)
			default:
				r.Bits(int(int8(read)))
			}
			if r.Left() < 0 || r.Pos()+r.Left() > 8*len(data) {
				t.Fatalf("at bit %d of %d with %d left", r.Pos(), 8*len(data), r.Left())
			}
		}
	})
}

func BenchmarkBits(b *testing.B) {
	var w bitio.Writer
	for i := range b.N {
		if i%256 == 0 {
			w.Reset()
		}
		w.Bits(uint64(i), 35)
	}
}

func BenchmarkAppendUpdate(b *testing.B) {
	var w bitio.Writer
	update := make([]byte, 5, 16)
	for i := range b.N {
		if i%256 == 0 {
			w.Reset()
		}
		w.Append(update, 35)
	}
}
