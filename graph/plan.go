package graph

import (
	"fmt"

	"github.com/repgraph/repgraph/internal/fastpath"
)

// A Plan is what one connection should be told in one frame: its leaves, then
// its enters, then its updates. It and its slices are reused once the function
// that was given it returns.
type Plan struct {
	_ struct{}

	Conn Conn
	// Viewpoints are where the connection's viewers are. They must not be changed.
	Viewpoints []Viewpoint
	Frame      Frame
	// Worker numbers the goroutine that has the plan, from 0.
	Worker int
	next   *Plan

	// Leaves must all be delivered. Enters and Updates are cut to the budget by
	// their costs and, when not all fitted, are in order of priority.
	Leaves  []Leave
	Enters  []Enter
	Updates []Update
	// Calls lists the actors given to [Graph.Call] that reach this connection.
	Calls []Call
	// Complete says that all that was relevant when the connection was admitted
	// has been in a plan before this one, or is held back by its channel limit.
	Complete bool
	// Renewing says that the connection's view has changed as a whole, as at a jump, and that
	// not all of the new one has been in a plan before this. See [Graph.RenewView].
	Renewing bool
	// Budget is the bytes that the connection may be sent, or [Unlimited]; and
	// EnterBudget the part of it that enters may take. The item that exhausts a
	// budget may overrun it, and later budgets make up for that.
	Budget, EnterBudget int

	// The rest is for the receiver of the plan to change, if it knows better.

	// Unsent lists the enters and updates that were not sent. They stay owed.
	Unsent []Channel
	// Spent is all the bytes sent, and SpentOnEnters those of the enters. They
	// start as the sums of the costs, if there is a budget; though when all fits,
	// an update may be counted at the cost of a dearer one in the same list.
	Spent, SpentOnEnters int
	// PathRate is the bytes a second that the network will carry, if that is
	// known. It caps the next budget.
	PathRate int
}

// Next is for repgraph's own server, which prefetches for the plans to come. It
// returns the plan that this worker will hand over after this one, or nil.
func (p *Plan) Next(fastpath.Key) *Plan { return p.next }

// An Enter tells a connection of an actor, with its whole state.
type Enter struct {
	_ struct{}

	Actor   Actor
	Channel Channel
	// After, if not zero, is a channel that must reach the client no later.
	After Channel
}

// An Update tells a connection of an actor's changes.
type Update struct {
	Actor   Actor
	Channel Channel
	// Waited is how many frames before this one the oldest of them may have been
	// made. All earlier changes have been in earlier plans.
	Waited uint32
}

// A Leave tells a connection that an actor is gone from it.
type Leave struct {
	_ struct{}

	Actor   Actor
	Channel Channel
	Reason  Reason
	// Kept says that the client keeps a stale copy, on the same channel. An
	// Enter or a last Leave may follow.
	Kept bool
	// Unseen says that a torn-off actor has not entered, so this is both its
	// enter and its leave.
	Unseen bool
	// After, with [ConnConfig.OrdersTearOffs], is as in [Enter], for an actor that is torn off. If that channel has yet
	// to enter, it does so in this plan's Calls.
	After Channel
}

// A Call says that calls on an actor reach a connection in this frame.
type Call struct {
	_ struct{}

	Actor   Actor
	Channel Channel
	// Enters says that this is also the actor's enter, which is then in no other
	// list and must be delivered. After is as in [Enter].
	Enters bool
	After  Channel
}

// A Reason says why an actor left a connection.
type Reason uint8

// The reasons for a leave. Their values are part of the protocol.
const (
	Destroyed     Reason = iota + 1 // the game destroyed it
	Relevancy                       // it is out of range, or vetoed
	LevelUnloaded                   // its level was unloaded
	TornOff                         // the client's copy is now its own
	Disconnected                    // the connection ended; never in a plan
)

var reasonNames = [...]string{"destroyed", "relevancy", "level unloaded", "torn off", "disconnected"}

func (r Reason) String() string {
	if r < Destroyed || r > Disconnected {
		return fmt.Sprintf("reason %d", uint8(r))
	}
	return reasonNames[r-1]
}
