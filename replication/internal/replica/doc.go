// Package replica is a client: it applies what a server sends, keeps a copy of
// each relevant actor, and tells the game. It knows nothing of the server's store,
// its sender or its graph.
//
// A packet's path is four files. inbox.go takes it and decides whether to apply
// it, decoder.go parses all of it and changes nothing, world.go applies its records
// to the objects, and notifier.go then calls the game's callbacks. Commands leave
// by uplink.go.
//
// What the game draws is a little in the past. timeline.go says when that is, by the
// estimate of clock.go. An object's states are kept in track.go, their timing in
// course.go, and drawn.go knows which objects are there.
//
// The TypeScript client has these files under the same names.
package replica
