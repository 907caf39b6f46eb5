// Package export turns a game server's world into the feeds that its gateways follow.
//
// It hears of changes from the store's feed and from the graph. Once a frame is committed, it
// encodes each change once, and copies that into the feeds that have the actor. So its work follows
// change, and does not grow with the number of gateways.
//
// exporter.go is the frame. filing.go decides which feeds have an actor, outlet.go keeps one feed,
// record.go encodes, and node.go passes on what nodes are told. border.go is for a world of several game
// servers, and capture.go for a replay that holds a whole match. The other end is package follow.
package export
