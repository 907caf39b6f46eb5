// Package shardsim checks the promises of docs/cluster.md for a world of several game servers, by
// seeded simulation. Package sim checks all that a client is shown; this one checks who writes.
//
// A seed plays a small game on real game servers, gateways and clients, over a bus and a store in
// memory. Processes crash, pause, are cut off, drain, join and are upgraded. Then all heals, and the world must settle.
//
//   - The game: game.go has its classes, server.go its rules and player.go a client.
//   - The faults: mishap.go.
//   - The oracle, which knows only what the game did and what the store holds: history.go says what
//     outlives a death, and check.go compares servers and clients with that.
package shardsim
