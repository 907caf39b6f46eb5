// Package feed gives the frames of a game server to the processes that follow it, whole and
// in order, over a bus that may lose anything. It does not know what they hold.
//
// A frame is a body for each feed that has changed, and then a manifest that lists them:
//
//	Publisher ──body of feed A──▶ those that follow A
//	          ──body of feed B──▶ those that follow B
//	          ──a snapshot, or a private body──▶ one subscriber
//	          ──the manifest──▶ all
//
// So a body is encoded and sent once, however many follow it. Manifests are numbered and go out
// in every frame, which makes them a heartbeat too. From them a [Subscriber] knows exactly what it
// lacks, and asks for that again. The [Publisher] keeps its last seconds for this, and nothing for
// any one subscriber, so a slow one costs it nothing. One that is further behind has lost its
// source, and must start again.
//
// To begin following a feed, a subscriber asks for a snapshot. That comes as part of a frame,
// and the feed is live from the next.
//
// An [Endpoint] is a process's address. It also carries letters, which are single messages
// with no promise at all, and pipes, which are reliable streams between two game servers.
package feed
