// Package udp is the transport for native clients: encrypted datagrams of at
// most 1,200 bytes.
//
// A Noise handshake gives each link fresh keys, and every packet is sealed
// with AES-GCM and accepted only once. Beyond loopback, a client shows its token
// only to a server that holds the [PublicKey] that it pins. The server keeps
// nothing for an address until the address has proved that it is real, and
// never sends an unproven one more bytes than came from it. A link survives a
// change of the client's address.
//
// Sealing and system calls happen on the transport's own goroutines. Packets
// leave on Flush. On Linux a listener has a socket for each core, all on its one
// port, and each reads and writes in batches.
//
// The wire format is in docs/protocol-transports.md.
package udp
