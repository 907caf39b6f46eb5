// Package webtransport is the transport that gives browsers datagrams: a lost
// packet delays no other. It costs several times the CPU of package udp, so
// native clients should use that.
//
// Packets travel as datagrams; the token, the verdict and the close notice on
// one stream. The wire format is in docs/protocol-transports.md.
package webtransport
