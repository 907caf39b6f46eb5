// Package netcore is the boundary between repgraph and the network.
//
// A [Transport] yields a [Link] for each peer. A link carries packets of up to
// [MaxPacket] bytes and may lose, repeat and reorder them; it ends with a
// [Reason] that both sides see. Each transport lives in a subpackage, so its
// dependencies reach only the programs that import it, and a game may bring
// its own.
//
// Acks, resends, fragments, time-outs and congestion control run above the
// link, alike for every transport. [Stats] reports what they measure, and
// docs/protocol-packets.md gives their wire format.
package netcore
