package send

import (
	"math/bits"
	"slices"

	"github.com/repgraph/repgraph/graph"
)

// Most channels that send in one frame send in the next, and are acked together. So the last
// send and the last ack of 64 neighbouring channels are kept as masks, and reach a channel's own
// record only when it falls out of step. Sending and acking those in step never touches them.

// A stepWord has those masks. They overrule what their channels' records say.
type stepWord struct {
	// sent has the channels to which nothing has happened since their updates in frame sentAt.
	sent   uint64
	sentAt uint32
	// acked has those whose baseline is ackedAt, unless their own is later.
	acked, ackedAt uint64
}

// inStep returns the steady channels that can take an update from a baseline.
func (word *stepWord) inStep(baseline uint64) uint64 {
	if word.ackedAt != baseline {
		return 0
	}
	return word.sent & word.acked
}

// noteSent takes some of the i'th word's channels, which have ordinary updates in a frame.
func (t *channelTable) noteSent(i int, sent uint64, frame uint32) {
	word := &t.steps[i]
	for out := word.sent &^ sent; out != 0; out &= out - 1 {
		t.channels[64*i+bits.TrailingZeros64(out)].sentAt = word.sentAt
	}
	word.sent, word.sentAt = sent, frame
}

// noteAcked takes some of them whose updates of a frame have arrived. Frames come in order.
func (t *channelTable) noteAcked(i int, acked, frame uint64) {
	word := &t.steps[i]
	if frame == word.ackedAt {
		word.acked |= acked
		return
	}
	for out := word.acked &^ acked; out != 0; out &= out - 1 {
		ch := &t.channels[64*i+bits.TrailingZeros64(out)]
		ch.baseline = max(ch.baseline, word.ackedAt)
	}
	word.acked, word.ackedAt = acked, frame
}

// upToDate returns a channel's record, which then has its true baseline and sentAt.
func (t *channelTable) upToDate(number graph.Channel) *channel {
	ch, word, bit := &t.channels[number], &t.steps[number/64], uint64(1)<<(number%64)
	if word.sent&bit != 0 {
		ch.sentAt = word.sentAt
	}
	if word.acked&bit != 0 {
		ch.baseline = max(ch.baseline, word.ackedAt)
	}
	return ch
}

// outOfStep is upToDate for a channel whose record is about to change.
func (t *channelTable) outOfStep(number graph.Channel) *channel {
	ch := t.upToDate(number)
	t.steps[number/64].sent &^= 1 << (number % 64)
	return ch
}

// cutSteps forgets the channels that the table no longer has.
func (t *channelTable) cutSteps() {
	t.steps = slices.Clone(t.steps[:(len(t.channels)+63)/64])
	if inLast := len(t.channels) % 64; inLast != 0 {
		last := &t.steps[len(t.steps)-1]
		last.sent &= 1<<inLast - 1
		last.acked &= 1<<inLast - 1
	}
}

// roughBaseline returns a channel's baseline or, if it is in step, one that it can take. That
// spares a look at its record.
func (t *channelTable) roughBaseline(number graph.Channel) uint64 {
	if word := &t.steps[number/64]; word.sent&word.acked&(1<<(number%64)) != 0 {
		return word.ackedAt
	}
	return t.upToDate(number).baseline
}
