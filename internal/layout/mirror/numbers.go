package mirror

import (
	"math/bits"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// This file is a shortcut for a value that no game edits, as on a gateway, where nobody asks what has
// changed either. Its numbers then need no patch and no second copy.

// UseRoom has a new mirror keep the steps of its motion fields in room, if they fit. That saves a cache miss.
func (m *Mirror) UseRoom(room []layout.Steps) { m.steps = room[:0] }

// ApplyNumbers reads an update straight into value, if it has nothing but numbers. Otherwise it reports
// false, and has only moved the reader. If the reader fails, some of the fields are wrong.
// [Mirror.Received] and [Mirror.Sample] lack those numbers until the next [Mirror.Apply].
func (m *Mirror) ApplyNumbers(r *bitio.Reader, value layout.Ptr, height layout.Height) (applied bool) {
	l := m.layout
	if !m.opened || len(l.Groups) != 1 {
		return false
	}
	fields := l.Groups[0].ReadSet(r)
	if fields&^l.Groups[0].Numbers != 0 {
		return false
	}
	for ; fields != 0; fields &= fields - 1 {
		f := &l.Fields[bits.TrailingZeros64(fields)]
		if f.Form.IsMotion() {
			move, steps := f.ReadMove(r, height), &m.steps[f.Motion]
			move.ApplyTo(steps)
			f.StoreSteps(f.In(value.Addr()), steps)
		} else {
			f.Node.Scalar.Read(r, f.In(value.Addr()))
		}
	}
	m.lacksNumbers = true
	return true
}

// takeNumbers makes up for [Mirror.ApplyNumbers].
func (m *Mirror) takeNumbers(value layout.Ptr) {
	for fields := m.layout.Groups[0].Numbers; fields != 0; fields &= fields - 1 {
		f := &m.layout.Fields[bits.TrailingZeros64(fields)]
		f.Node.Assign(f.In(m.received), f.In(value.Addr()))
	}
	m.lacksNumbers = false
}
