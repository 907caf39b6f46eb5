// Package benchmarks times repgraph on standard workloads, through its public API.
//
// A frame's time covers writing the world's changes with Edit, taking in every
// client's acks after a round trip, and the whole frame through to finished
// packets for every connection. A round trip takes 100 ms, or from 33 to 267 in
// the workloads game and fleet. The time leaves out the world's own simulation,
// the clients' work, encryption and sockets. Bytes include packet headers. A
// result is returned only if a sample of real clients held the right world.
// docs/performance.md has the figures.
package benchmarks
