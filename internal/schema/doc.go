// Package schema holds what a server and its clients agree on: the classes and
// calls, their numbers on the wire, and the description that is hashed. Where the two
// differ, a [Bridge] matches them by name. A program without the game's code makes
// its schema from the description, with [StandIn].
package schema
