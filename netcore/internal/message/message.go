// Package message holds what the socket transports' protocols have in common:
// the kinds of message, the close notice, and the limits that both sides assume.
package message

import (
	"fmt"
	"time"

	"github.com/repgraph/repgraph/netcore"
)

// Version is the version of docs/protocol-transports.md that this code speaks.
const Version = 2

// MaxData is the longest body of a [Data] message.
const MaxData = netcore.MaxPacket + netcore.MaxGrowth

const (
	// HandshakeTimeout is how long a server waits for a client's token.
	HandshakeTimeout = 10 * time.Second
	// DialTimeout is how long a dial may take if its context has no deadline.
	DialTimeout = 20 * time.Second
	// Linger is how long a side that closes a link keeps trying to tell its peer.
	Linger = time.Second
)

// A Kind is the first byte of a message.
type Kind byte

// The kinds of message.
const (
	Data Kind = iota
	Token
	Accept
	Close
	CloseAck  // only over UDP
	Challenge // only over UDP
	Response  // only over UDP
	Sent      // only over WebTransport
)

// EncodeReason returns the body of a [Close] message.
func EncodeReason(why netcore.Reason) []byte {
	return append([]byte{byte(why.Code)}, why.Clipped().Text...)
}

// DecodeReason reads the body of a [Close] message. Any body yields a reason,
// since the link ends either way.
func DecodeReason(body []byte) netcore.Reason {
	if len(body) == 0 {
		return netcore.Reason{Code: netcore.Broken, Text: "the peer closed with no reason"}
	}
	return netcore.Reason{Code: netcore.Code(body[0]), Text: string(body[1:])}.Clipped()
}

// Mismatch is the reason for ending a handshake between different versions.
func Mismatch(server, client byte) netcore.Reason {
	return netcore.Reason{
		Code: netcore.Incompatible,
		Text: fmt.Sprintf("the server speaks transport version %d and the client %d; update the older", server, client),
	}
}
