// Package relay is what the game servers and the gateways of a cluster say to each other.
// Package feed carries it. All of it may come from anywhere, so each reader checks its bounds.
//
// From a game server, in each frame:
//
//	charter.go  the schema, the policy and the clock, on the charter feed
//	key.go      which feed has which actors: a cell's, a group's, the world's or a gateway's own
//	body.go     the entries of such a feed: enters, updates and exits
//	record.go   what an entry says of one actor
//	player.go   the directives for a gateway's players, at the head of its own feed
//
// From a gateway, in letters:
//
//	uplink.go   what its players have said
//	outbox.go   how that is repeated until it has been taken
//
// The structs are encoded by package exact, so a change to any needs a new [feed.Version].
package relay
