// Package saving stands between a server's world and the records of a save.
//
// A [Capture] turns actors, with what the store and the graph know of them, into a draft.
// [Load] turns a save into Go values, and finds all that would keep them from a world
// before any is put there. ids.go keeps a restored server from reusing an ID.
package saving
