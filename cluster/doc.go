// Package cluster spreads a game's players over several processes, which talk through NATS.
//
// A game server runs the game and holds no sockets. Any number of gateways hold the players, mirror
// the part of the world that those can see, and send it to them by the game server's policy:
//
//	clients ◀──▶ gateway ◀──┐
//	                        ├── NATS ──▶ game server
//	clients ◀──▶ gateway ◀──┘
//
// Each process calls [Connect]. The game server then calls [Cluster.Serve], and its code stays as it
// was. A gateway is "repgraph gateway", or else [Cluster.NewGateway]. A matchmaker asks
// [Cluster.BestGateway] where to send a player, and anyone can ask for the [Cluster.Status].
//
// Package embedded has a NATS server for one machine, and package metrics has Prometheus metrics.
// docs/cluster.md says what is promised, and how to deploy.
package cluster
