// Package capture notes all that it takes to play a match again without the game's code, and
// has the parts of playing it that need no server.
//
// The actors are package export's to write and package follow's to play, as they are for a gateway.
// This package adds the players, their links and the predicates' answers. frame.go is what a replay stores
// of each frame, and capture.go collects that. In playing, client.go stands in for a player's client and its
// link, and answers.go for the predicates.
package capture
