// Package arena is the small game that "repgraph demo" runs: players, wandering
// creatures, dormant chests and a match state, played by bots that are real
// clients.
//
// A [Game] and its [Bot]s own no socket and no clock. A [Host] steps the game in real time. An
// [Arena] has bots play in a [World], which is a host in this process, or one or more behind
// gateways in others. It then stops the world, and checks every bot against it.
package arena
