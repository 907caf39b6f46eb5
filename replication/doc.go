// Package replication keeps each client's copy of a world right over a lossy
// network.
//
// A [Schema] declares the game's classes, as tagged structs, and its calls. A
// [Server] holds the actors; the game changes one through [Actor.Edit], and the
// change is quantized and encoded once, however many clients get it. A [Driver],
// by default a graph built from a policy, says who gets what and when. A [Client]
// holds a [Replica] of each actor that is relevant to it, and reports enters,
// changes and leaves.
//
// Neither side owns a socket, a clock or a goroutine. A frame is Receive, the
// game's own code, then Send; Run is a loop around those three. Everything,
// callbacks included, happens on the goroutine that calls them, and other
// goroutines hand it work through Do.
//
// A policy routes whole classes. For one actor or one client, use the methods of
// [AnyActor] and [Conn], such as [AnyActor.SetHidden] and [Conn.JoinTeam].
//
// The manual is in the repository's docs directory. Start with tutorial.md and
// concepts.md.
package replication
