// Package wire is the replication protocol of docs/protocol.md: each message and
// record, with its writer beside its reader. A reader's errors are those of the
// bitio.Reader that it is given.
//
// Below it, package flow makes packets of payloads and messages. Within it, package
// layout gives the bits of a value.
package wire
