// Package graph decides, every frame, which actors each connection must hear
// about. It knows nothing of state or packets: a server tells it where actors
// are and which have changed, and reads back a [Plan] for each connection.
//
// # A frame
//
// Between frames the game spawns, moves and changes actors. [Graph.Step] lets
// each [Node] bring its lists up to date, and then, for every connection:
//
//  1. asks the nodes which lists the connection gets (view.go),
//  2. culls the lists' blocks, 64 actors at a time (watch.go, shell.go),
//  3. opens and closes channels for what came and went (hold.go, leave.go),
//  4. collects the changes that are due (owed.go), and
//  5. fits them to the connection's budget (budget.go).
//
// Work follows change: a block that has not changed, seen by a viewer that has
// not moved, costs one bit test.
//
// # Goroutines
//
// A Graph belongs to the goroutine that steps it. Only [Node.Gather], [Pacer]
// and the function given to Step run on its workers.
package graph
