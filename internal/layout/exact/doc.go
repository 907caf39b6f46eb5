// Package exact encodes Go values for saves: every bit of every field, whether it
// replicates or not.
//
// [Compile] gives a Go type's [Codec], which writes values and describes them as a
// [Type]. A save holds that description, so a [Reader] can read its values into a Go
// type that has changed since, and [WriteJSON] can show them with no Go type at all.
//
// Each value takes at least one byte, so the work of reading is bounded by the input.
// docs/save-format.md gives the bytes.
package exact
