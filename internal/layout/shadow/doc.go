// Package shadow is the server's copy of what it has committed. A [Table] holds a
// row for each object of one layout: its quantized values, and for each field a
// stamp, which is the frame of its last change. Opens and updates are encoded from
// rows alone, never from the game's structs.
//
// The simple path is three files. In commit.go, [Table.Commit] brings a row up to
// date. In open.go, [Table.WriteOpen] writes all of it. In simple_update.go, an
// update is the fields that were stamped after a baseline frame.
//
// Each fast path gives the same results as that. The caller chooses two of them:
//
//   - batch.go commits and encodes many rows of a small layout at once.
//   - numeric.go commits positions and numbers on several goroutines.
//
// The table chooses the others, unless [Table.DisableFastPaths] forbids them:
//
//   - raw_copy.go skips the fields whose memory has not changed.
//   - update.go packs an update's short fields in a register.
//   - The assembly files commit short moves and scan stamps.
package shadow
