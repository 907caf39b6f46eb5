package graph

import (
	"iter"
	"math/bits"
	"runtime"
)

// lowestSlot returns the lowest set bit of a mask that has one.
func lowestSlot(mask uint64) int {
	if runtime.GOARCH == "amd64" {
		// The instruction for trailing zeros waits for the old value of its
		// destination, which can chain a loop's loads end to end.
		return int(slotByHash[mask&-mask*deBruijn>>58] & 63)
	}
	return bits.TrailingZeros64(mask) & 63
}

// Multiplying by deBruijn gives each single bit another top six bits.
const deBruijn = 0x03f79d71b4ca8b09

var slotByHash = func() (slots [64]uint8) {
	for slot := range uint8(64) {
		slots[uint64(deBruijn)<<slot>>58] = slot
	}
	return slots
}()

// slotsOf yields the set bits of a mask.
func slotsOf(mask uint64) iter.Seq[uint8] {
	return func(yield func(uint8) bool) {
		for ; mask != 0; mask &= mask - 1 {
			if !yield(uint8(lowestSlot(mask))) {
				return
			}
		}
	}
}

func setBit(mask *uint64, slot uint8, on bool) {
	*mask &^= 1 << slot
	if on {
		*mask |= 1 << slot
	}
}
