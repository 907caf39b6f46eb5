// Package cellmap keeps the facts that the game servers of one world share: who they are, which has
// died, and which has each cell. It keeps them in a [kv.Store], and never in the way of a frame.
//
// There are two kinds of key. The [Map] is one. Each server has a [Lease], which it writes twice a second,
// and which names its last checkpoint. Every write is a compare-and-set.
//
// Each server runs an [Agent]. The one with the lowest ID of those that hear each other also acts as
// coordinator, and two at once are harmless. A coordinator that sees a lease stand still marks it dead,
// by a compare-and-set of that lease. So either the server's write or its death comes first, and a dead
// server's last checkpoint never changes. Time only decides when to try that; nothing is safe by it.
//
// The map says where actors should be, and grants nothing. An actor is a server's only by a handover or
// a recovery, which are in package handover. So a map that is out of date costs only a detour.
package cellmap
