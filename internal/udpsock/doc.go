// Package udpsock moves datagrams through the system's UDP sockets, and knows
// nothing of what they hold.
//
// [Plain] is a socket of package net, which moves one datagram at a time. On
// Linux, [Share] makes several sockets of one port, each of which moves a batch
// in one system call, and [Bundling] makes one that sends to a single peer for less still.
package udpsock
