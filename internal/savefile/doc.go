// Package savefile writes and reads saves, with no need of a game's Go types.
//
// A [Draft] collects a save's parts in any order, and writes them in the one order that
// the format allows. [Read] checks all of a save before it returns any. records.go has
// the structs that a save holds, frame.go the checksums around them, and disk.go the
// way that a file is replaced. docs/save-format.md describes the format.
package savefile
