// Package viewers keeps who sees each actor. All that it knows comes through [Tally.Note], so it
// does not matter whether the graph that plans for a connection is in this process.
package viewers
