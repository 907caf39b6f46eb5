// Package layout turns tagged structs into bits and back. It is the only
// package that reads or writes memory through unsafe.
//
// [Compile] reads a struct type once and gives a [Layout]: a flat list of
// fields, each with a tree of nodes that says how its value is encoded. The
// same tree drives both ends, so they cannot drift.
//
// On the server, a [Table] holds a row for each object: its quantized values,
// and for each field the frame of its last change. [Table.Commit] brings a row
// up to date. [Table.WriteOpen] and [Table.WriteUpdate] encode from rows alone.
//
// On the client, [Patches] parses opens and updates without changing anything,
// and a [Mirror] applies them to the game's struct.
//
// Commands come from clients, so [Layout.ReadCommand] also bounds its work by
// their length.
//
// docs/tags.md describes the tags, and docs/protocol-values.md the bits.
package layout
