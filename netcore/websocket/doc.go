// Package websocket is the transport that reaches every browser and passes
// every proxy. It runs over TCP, so one lost segment delays all later packets:
// prefer UDP or WebTransport where they work.
//
// [Listen] serves a port of its own, and [NewHandler] joins an HTTP server that
// you already run. The wire format is in docs/protocol-transports.md.
//
// Under js/wasm, [Dial] uses the browser's WebSocket. Dial and [Client.Close]
// wait for its events, so call them from a goroutine, not from a js.Func.
package websocket
