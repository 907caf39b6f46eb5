// Package arena is the small game that "repgraph demo" runs: players, wandering
// creatures, dormant chests and a match state, played by bots that are real
// clients.
//
// A [Game] and its [Bot]s own no socket and no clock. An [Arena] runs them over
// loopback in real time, then stops the world and checks every bot against it.
package arena
