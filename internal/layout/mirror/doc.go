// Package mirror is the client's side of a layout. It applies the opens and updates
// that package shadow wrote to the game's structs.
//
// The simple path is two files, and there is no other. In patch.go, [Patches]
// parses and checks a record without changing anything, so that a bad packet has no
// effect. In mirror.go, [Mirror.Apply] stores in the game's struct what differs from
// the state last received, and lists that in [Changes].
//
// A [Bridge] parses the records of a server whose class differs from the client's.
//
// merger.go applies a collection by element, and pose.go interpolates.
package mirror
