// Package loadtest joins many bots to a running server, and reports how it holds up.
//
// A bot is a real client. With a [Script] it needs none of the game's code, and most
// such bots ack the world without reading it, which makes them cheap. With
// [Config.Play] each has the whole world, and runs the game's own logic.
//
// "repgraph loadtest" is this package as a command. docs/loadtest.md describes both.
package loadtest
