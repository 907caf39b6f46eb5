// Package predict lets a client see the result of its own inputs at once.
//
// The game has one step function, which the server runs on each frame's input. [New] runs it
// on the client too, ahead of the server, and starts again from the server's state whenever
// the two disagree. [Spawns] does the same for what the player launches.
//
// docs/prediction.md is the manual.
package predict
