// Package benchmarks times repgraph on standard workloads, through its public API.
//
// A frame's time covers writing the world's changes with Edit, taking in every
// client's acks after a round trip of 100 ms, and the whole frame through to
// finished packets for every connection. It leaves out the world's own
// simulation, the clients' work, encryption and sockets. Bytes include packet
// headers. A result is returned only if a sample of real clients held the right
// world. docs/performance.md has the figures.
package benchmarks
