// Package layout turns tagged structs into bits and back, a whole value at a time.
// With the packages below it, it is the only code that reads or writes memory
// through unsafe.
//
// [Compile] reads a struct type once and gives a [Layout]: a flat list of fields,
// each with a tree of nodes that says how its value is encoded. The same tree
// drives both ends, so they cannot drift.
//
// The simple path is layout.go for the fields, compile.go for their nodes, and
// encoder.go and decoder.go for the bits. Commands come from clients, so
// [Layout.ReadCommand] also bounds its work by their length.
//
// A program that has a description and not the game's types gets its layouts from [StandIns].
//
// Three packages build on this one:
//
//   - shadow is the server's side, which finds and encodes changes.
//   - mirror is the client's side, which applies them.
//   - dynamic reads values whose Go types are not at hand, as in a replay.
//
// [Node], [Scalar], [Encoder], [Decoder] and all that takes an unsafe.Pointer are
// exported for those three alone. Other code holds a value by its [Ptr].
//
// docs/tags.md describes the tags, and docs/protocol-values.md the bits.
package layout
