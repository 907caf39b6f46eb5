package wire

import (
	"math/bits"

	"github.com/repgraph/repgraph/internal/bitio"
)

// A run is a record that holds the updates of many channels, in rising order. Each
// says only how far its channel is from the last.

// WriteRunHeader starts a run, with a count of zero.
func WriteRunHeader(w *bitio.Writer, width int) { WriteRecordHeader(w, RecordRun, 0, width) }

// SetRunCount fills in the count of the run whose header was written at a place.
func SetRunCount(w *bitio.Writer, at, count, width int) {
	w.FillIn(at+recordKindBits, uint64(count), width)
}

// Gap returns the code of a gap of 1 or more. For one of n+1 binary digits, that is n
// zeros, a one, and the n digits below the highest. So the next channel takes one bit.
func Gap(gap uint32) bitio.Code {
	n := uint(bits.Len32(gap|1)-1) & 31
	return bitio.NewCode((uint64(gap)<<1^2<<n|1)<<n, 2*n+1)
}

// ShortGap is [Gap] for one below 64, and is quicker.
func ShortGap(gap int) bitio.Code { return shortGaps[gap&63] }

// shortGaps never changes.
var shortGaps = func() (codes [64]bitio.Code) {
	for gap := range codes {
		codes[gap] = Gap(uint32(gap))
	}
	return codes
}()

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
