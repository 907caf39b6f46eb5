// Package service is the relevancy engine behind gRPC, as docs/service.md and
// proto/repgraph/v1/relevancy.proto describe it. It uses only the public API of
// graph and policy.
//
// A stream (stream.go) owns a world (world.go), which is a graph and the game's
// IDs for what is in it. Each batch is a transaction (transaction.go): all of
// its tables (table_*.go) are checked, and only then applied. The graph's plans
// are gathered for each connection (connection.go) and packed into one reply.
package service
