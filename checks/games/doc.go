// Package games has only tests: small games, written on the public API with
// default settings, each with the result that a user would expect.
package games
