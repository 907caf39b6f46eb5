package udp

const (
	replayWords = 16
	// replaySpan is how far behind the highest a counter may be. One word of
	// the ring is spare, so that advancing clears whole words.
	replaySpan = (replayWords - 1) * 64
)

// A replayWindow remembers which recent counters have come.
type replayWindow struct {
	highest uint64
	seen    [replayWords]uint64 // a ring of bits, by counter
}

// admit records a counter, and reports whether it is certainly new.
func (w *replayWindow) admit(counter uint64) bool {
	if counter > w.highest {
		for i := range min(counter/64-w.highest/64, replayWords) {
			w.seen[(counter/64-i)%replayWords] = 0
		}
		w.highest = counter
	}
	word, bit := &w.seen[counter/64%replayWords], uint64(1)<<(counter%64)
	if w.highest-counter > replaySpan || *word&bit != 0 {
		return false
	}
	*word |= bit
	return true
}
