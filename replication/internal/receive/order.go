package receive

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/repgraph/repgraph/internal/wire"
)

// An Order has one client's commands run in the order of their numbers. So every
// command up to [Order.Handled] has run or never will, and none after it has. An
// unreliable one that overtakes a reliable one waits for it, and one that has been
// overtaken is dropped.
type Order struct {
	handled      uint64
	lastReliable uint64
	waiting      []wire.Command // by number
}

// maxWaiting is how many can wait; past it, the oldest is dropped.
const maxWaiting = 256

// Handled returns the number of the last command that has run.
func (o *Order) Handled() uint64 { return o.handled }

// Take gives run each command whose turn has come, now that one has arrived. It
// keeps nothing of the command's memory.
func (o *Order) Take(command wire.Command, reliable bool, run func(wire.Command)) {
	if reliable {
		o.lastReliable = command.Number
	} else if command.After > o.lastReliable {
		o.hold(command)
		return
	}
	o.runUnlessOvertaken(command, run)
	for len(o.waiting) > 0 && o.waiting[0].After <= o.lastReliable {
		next := o.waiting[0]
		o.waiting = slices.Delete(o.waiting, 0, 1)
		o.runUnlessOvertaken(next, run)
	}
}

func (o *Order) runUnlessOvertaken(command wire.Command, run func(wire.Command)) {
	if command.Number > o.handled {
		run(command)
		o.handled = command.Number
	}
}

func (o *Order) hold(command wire.Command) {
	at, found := slices.BinarySearchFunc(o.waiting, command.Number, func(held wire.Command, number uint64) int {
		return cmp.Compare(held.Number, number)
	})
	if found {
		return
	}
	command.Args = bytes.Clone(command.Args)
	o.waiting = slices.Insert(o.waiting, at, command)
	if len(o.waiting) > maxWaiting {
		o.waiting = slices.Delete(o.waiting, 0, 1)
	}
}
