// Package flow makes a connection out of a link that loses, repeats and
// reorders packets. It owns no socket, clock or goroutine, and is the same on
// server and client. docs/protocol-packets.md gives the wire format.
//
// A [Conn] carries three things:
//
//   - A payload in each packet. It is never resent, but the sender learns
//     whether it arrived.
//   - Messages, which arrive exactly once and in order.
//   - Fragmented messages, which are large, arrive exactly once in any order, and
//     can be cancelled.
//
// A frame goes like this:
//
//	for each packet received: Open, then Accept
//	Next, NextFragmented and NextDelivered, until they run dry
//	Tick, then Acked for each packet up to Settled, then Release
//	while there is something to say, or Due: Start, append a payload, Finish
//
// Every now is a time since any one epoch, and does not go back.
package flow
