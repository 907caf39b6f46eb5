// Package replay records what a server replicates, and plays it back.
//
// [Record] writes the world as a connection that sees every actor gets it, or as
// one player does. A [Player] is a transport: an ordinary client that is given
// one calls the game's usual callbacks, with pause, speed and seek.
//
// With [Config.Capture], it also holds all that decided who was sent what, and
// "repgraph bench --replay" tries other policies on the match. [KeepLast] keeps
// only the last few seconds, from which to cut a kill-cam.
//
// A replay carries its schema, so it still plays after the game's structs have
// changed, and "repgraph replay" reads it with no game code. docs/replays.md
// gives the rules and the format.
package replay
