// Package shadow is the server's copy of what it has committed. A [Table] holds a
// row for each object of one layout: its quantized values, and for each field a
// stamp, which is the frame of its last change. Opens and updates are encoded from
// rows alone, never from the game's structs.
//
// In commit.go, [Table.Commit] brings a row up to date, and encodes each field that
// has changed. In open.go, [Table.WriteOpen] joins the bits of all the fields. In
// update.go, [Table.WriteUpdate] joins those that were stamped after a baseline frame.
//
// Numbers lie in the row itself, and motion.go has those that change a little at a
// time. A field of any other kind has a cell, beside the row.
//
// There are three shortcuts. In raw_copy.go, a field whose memory has not changed is not
// encoded again. In numbers.go, the usual updates of many rows are encoded as they are
// committed. In kernel.go, positions and angles are done in assembly.
package shadow
