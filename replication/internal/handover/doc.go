// Package handover is how actors and players pass between the game servers of one world, so that each
// has one writer and none is doubled or lost, whichever servers die and whenever.
//
// # A handover
//
// The source saves a family of actors with their players, forgets them, and sends the [Offer] down a
// pipe. It never takes them back, however long the answer takes. Each offer has an epoch, from a clock
// that every offer, arrival and checkpoint advances. So of two copies of one actor, the later has the higher.
//
// # A recovery
//
// Servers take their checkpoints each in its own time. A dead server's may hold actors that have since
// moved on, and lack some that have since arrived. So every server keeps a [Ledger], and that is in its
// checkpoints too:
//
//   - the offers that it has made, until the target is sure to have a checkpoint with them
//   - a receipt for each that it has taken, until no checkpoint can have an earlier copy
//
// When a server learns of a death, it first closes its pipe to the dead, and then reports its receipts and
// its offers to the dead to the heir. The heir has those, and the checkpoints of all the dead. Of each actor
// it restores the copy with the highest epoch, unless a receipt shows that one as high has arrived somewhere:
// then the actor lives on there, or has moved on, or was destroyed. That choice is [Choose].
//
// The map's rounds say when a ledger can forget. A round ends when every server has a checkpoint that it
// began in that round, and none ends while a death is unresolved.
package handover
