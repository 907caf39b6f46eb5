// Package websocket is the transport that reaches every browser and passes
// every proxy. It runs over TCP, so one lost segment delays all later packets:
// prefer UDP or WebTransport where they work.
//
// [Listen] serves a port of its own, and [NewHandler] joins an HTTP server that
// you already run. The wire format is in docs/protocol-transports.md.
package websocket
