// Package follow fills a store and a graph from the feeds of package export, so that they
// mirror a part of a game server's world, frame by frame.
//
// interest.go decides which feeds to follow. follower.go plays a frame of them: state.go first, for
// all its actors, then facts.go, since those name each other, and then events.go. hold.go keeps which
// feeds have an actor, and shell.go what becomes of one that none has. writer.go and dialect.go are for
// a world of several game servers, which may be of two builds. capture.go is for a match that is played again.
package follow
