// Package replicationtest runs a game's server and clients in a test: on one
// goroutine, on a fake clock and over a network in memory. A minute of play takes
// no waiting, and a run with packet loss repeats exactly.
package replicationtest
