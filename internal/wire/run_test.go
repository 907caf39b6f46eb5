package wire_test

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/property"
	"github.com/repgraph/repgraph/internal/wire"
)

func TestGapIsZerosAOneAndItsLowerDigits(t *testing.T) {
	for gap, want := range map[uint32]bitio.Code{
		1:   bitio.NewCode(0b1, 1),
		2:   bitio.NewCode(0b0_10, 3),
		3:   bitio.NewCode(0b1_10, 3),
		6:   bitio.NewCode(0b10_100, 5),
		255: bitio.NewCode(0b1111111_10000000, 15),
	} {
		if got := wire.Gap(gap); got != want {
			t.Errorf("a gap of %d is %b in %d bits, want %b in %d", gap, got.Bits(), got.Len(), want.Bits(), want.Len())
		}
	}
}

func TestRunGivesBackItsChannelsAtAnyWidth(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, wire.MaxChannelBits).Draw(t, "width")
		channels := rapid.SliceOfNDistinct(rapid.Uint32Range(1, 1<<width-1), 1, -1, rapid.ID).Draw(t, "channels")
		slices.Sort(channels)
		var w bitio.Writer
		wire.WriteRunHeader(&w, width)
		last := uint32(0)
		for _, number := range channels {
			w.Code(wire.Gap(number - last))
			if last == 0 && w.Len() > wire.MaxRecordHeaderBits {
				t.Fatalf("%d bits come before the first update", w.Len())
			}
			last = number
		}
		wire.SetRunCount(&w, 0, len(channels), width)

		r := bitio.NewReader(w.Data())
		kind, count := wire.ReadRecordHeader(r, width)
		var got []uint32
		for number := wire.Channel(0); count > 0; count-- {
			number = wire.ReadGap(r, number, width)
			got = append(got, uint32(number))
		}
		if kind != wire.RecordRun || !slices.Equal(got, channels) || r.Err() != nil || r.Pos() != w.Len() {
			t.Fatalf("got kind %d and channels %v, in %d of %d bits (error: %v)", kind, got, r.Pos(), w.Len(), r.Err())
		}
	})
}

func TestGapPastTheWidthIsMalformed(t *testing.T) {
	for _, c := range []struct {
		last wire.Channel
		gap  uint32
	}{{0, 16}, {15, 1}, {8, 8}, {1, 1 << 22}} {
		var w bitio.Writer
		w.Code(wire.Gap(c.gap))
		w.Bits(0, 16)
		r := bitio.NewReader(w.Data())
		if wire.ReadGap(r, c.last, 4); !errors.Is(r.Err(), wire.ErrMalformed) {
			t.Errorf("a gap of %d after channel %d gave the error %v", c.gap, c.last, r.Err())
		}
	}
}

func FuzzGap(f *testing.F) {
	f.Add([]byte{}, uint32(0), uint8(0))
	f.Add([]byte{0b1_10}, uint32(4), uint8(2))
	f.Add([]byte{0, 0, 0x20, 0xff, 0xff, 0xff}, uint32(1), uint8(21))
	f.Add(make([]byte, 16), uint32(1<<32-1), uint8(21))
	f.Fuzz(func(t *testing.T, data []byte, last uint32, anyWidth uint8) {
		r, width := bitio.NewReader(data), 1+int(anyWidth)%wire.MaxChannelBits
		number := uint32(wire.ReadGap(r, wire.Channel(last), width))
		if r.Err() != nil {
			return
		}
		if number <= last || number >= 1<<width {
			t.Fatalf("channel %d follows %d, at a width of %d", number, last, width)
		}
		if code := wire.Gap(number - last); bitio.NewCode(bitio.NewReader(data).Bits(r.Pos()), uint(r.Pos())) != code {
			t.Fatalf("%x was read as the gap that is written %b", data, code.Bits())
		}
	})
}
