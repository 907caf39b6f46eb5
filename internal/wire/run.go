package wire

import (
	"math/bits"

	"github.com/repgraph/repgraph/internal/bitio"
)

// A run is a record that holds the updates of many channels, in rising order. Each
// says only how far its channel is from the last.

// WriteRunHeader starts a run of so many updates.
func WriteRunHeader(w *bitio.Writer, count, width int) {
	WriteRecordHeader(w, RecordRun, Channel(count), width)
}

// ShortGapBits is the most that a gap below 256 takes.
const ShortGapBits = 15

// Gap returns the code of a gap of 1 or more. For one of n+1 binary digits, that is n
// zeros, a one, and the n digits below the highest. So the next channel takes one bit.
func Gap(gap uint32) bitio.Code {
	n := uint(bits.Len32(gap|1) - 1)
	return bitio.NewCode((uint64(gap)<<1^2<<n|1)<<n, 2*n+1)
}

// ReadGap reads a gap, and returns the channel that lies so far past another.
func ReadGap(r *bitio.Reader, last Channel, width int) Channel {
	n := 0
	for n < width && !r.Bool() {
		n++
	}
	number := uint64(last) + 1<<n + r.Bits(n)
	if number >= 1<<width {
		r.Fail(ErrMalformed)
	}
	return Channel(number)
}
