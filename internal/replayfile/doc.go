// Package replayfile is the file format of replays, as docs/replay-format.md gives it.
//
// A server fills a [Frame] with records, a [Writer] puts frames in a file with
// checkpoints between them, and a [Reader] plays them into a [World]. None of it
// needs the game's types: the file's own [Schema] says how to read it.
package replayfile
