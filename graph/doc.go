// Package graph decides, every frame, which actors each connection must hear
// about. It knows nothing of state or packets: a server tells it where actors
// are and which have changed, and reads back a [Plan] for each connection.
//
// # The files
//
//	actor*     actors, with their classes, positions, owners, carriers and settings, and revisions of classes
//	conn*      connections, with their viewers and groups
//	veto*      what keeps an actor from a connection, whatever the nodes say
//	facts*     what saves and clusters hold of actors and connections
//	node*      the Node interface, gathering and filters
//	list*      the lists that nodes keep actors in, as blocks of 64
//	cull*      the distance test, and what a connection remembers of each block
//	channel*   one actor on one connection; channel.go has the state machine
//	schedule*  when a change is due, and what goes first in a short budget
//	query*     the game's questions: what is near a point, and who sees an actor
//	step*      the frame, and the workers that share it
//
// # A frame
//
// Between frames the game spawns, moves and changes actors. A change marks the
// actor's slot in each of its lists as dirty (schedule_change.go). [Graph.Step]
// (step.go) lets each [Node] bring its lists up to date. Then, for every
// connection, a worker (serve, in step_worker.go):
//
//  1. asks the nodes which lists the connection gets (node_gather.go),
//  2. culls the lists' blocks (cull.go), and finds what came and went (cull_watch.go),
//  3. opens and closes channels for those (channel_hold.go, channel_leave.go),
//  4. collects the changes that are due (schedule_update.go, schedule_pace.go),
//  5. fits them to the connection's budget (schedule_budget.go), and
//  6. hands the plan over, and notes what was sent (step_deliver.go).
//
// Work follows change: a block that has not changed, seen by a viewer that has
// not moved, costs one bit test. Package internal/fastpath lists such shortcuts,
// each with the simple path that it stands for. A first reading can skip
// cull_shell.go, step_rest.go and step_prefetch.go, which hold nothing else.
//
// # Goroutines
//
// A Graph belongs to the goroutine that steps it. Only [Node.Gather], [Pacer]
// and the function given to Step run on its workers.
package graph
