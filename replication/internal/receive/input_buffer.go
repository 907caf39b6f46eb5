package receive

import (
	"cmp"
	"slices"

	"github.com/repgraph/repgraph/internal/wire"
)

// An inputBuffer holds one client's inputs of one declaration until their frames come.
// Each is for a frame, so a client that sends more of them, or sooner, gains nothing.
type inputBuffer struct {
	call int
	// latest is the newest whose frame has come. Its Frame is zero if there is none.
	latest    wire.Input
	discarded bool         // that one is of no use
	waiting   []wire.Input // by frame
	spare     [][]byte
}

// add keeps a copy of an input, unless it has one for that frame or has gone past it.
// The caller bounds the frame.
func (b *inputBuffer) add(in wire.Input) {
	at, found := slices.BinarySearchFunc(b.waiting, in.Frame, func(held wire.Input, frame uint64) int {
		return cmp.Compare(held.Frame, frame)
	})
	if found || in.Frame <= b.latest.Frame {
		return
	}
	var args []byte
	if n := len(b.spare); n > 0 {
		args, b.spare = b.spare[n-1], b.spare[:n-1]
	}
	in.Args = append(args, in.Args...)
	b.waiting = slices.Insert(b.waiting, at, in)
}

// advance returns the input for a frame or, if that has not come, the newest before it.
// Its Frame is zero if there is none, and its arguments last until the next call.
func (b *inputBuffer) advance(frame uint64) wire.Input {
	due := 0
	for ; due < len(b.waiting) && b.waiting[due].Frame <= frame; due++ {
		b.spare = append(b.spare, b.latest.Args[:0])
		b.latest, b.discarded = b.waiting[due], false
	}
	b.waiting = slices.Delete(b.waiting, 0, due)
	if b.discarded {
		return wire.Input{}
	}
	return b.latest
}
