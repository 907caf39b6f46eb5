// Package hub joins a socket transport's goroutines to the frame loop. Each
// link has its own bounded queue each way, so neither side waits for the
// other, and one peer's excess costs only that peer.
package hub
