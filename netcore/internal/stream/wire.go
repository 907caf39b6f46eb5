// Package stream runs links over connections that bring their own encryption
// and a reliable channel, as WebSocket and WebTransport do: the exchange of
// token and verdict, the flow of packets, and the close notice.
package stream

import (
	"errors"
	"net/netip"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// MaxMessage is the longest message: a kind, a version and a token.
const MaxMessage = 2 + netcore.MaxToken

// The ways in which a peer can break the framing.
var (
	ErrMalformed = errors.New("a malformed message")
	ErrOversized = errors.New("an oversized message")
)

// A Wire is a connection. One goroutine may read while another writes.
type Wire interface {
	// Read returns the next reliable message, kind first, valid until the next
	// call. If the peer closed in good order, the error is a [netcore.Reason].
	Read() ([]byte, error)
	Write(kind message.Kind, body []byte) error
	// Abort ends the connection, and with it every call in progress.
	Abort()
}

// A datagramWire receives data apart from its reliable messages.
type datagramWire interface {
	// ReadDatagrams delivers each packet, until the connection ends.
	ReadDatagrams(deliver func(packet []byte))
}

// read returns the next message, or a close notice as an error.
func read(wire Wire) (message.Kind, []byte, error) {
	m, err := wire.Read()
	switch {
	case err != nil:
		return 0, nil, err
	case len(m) == 0:
		return 0, nil, ErrMalformed
	case message.Kind(m[0]) == message.Close:
		return 0, nil, message.DecodeReason(m[1:])
	}
	return message.Kind(m[0]), m[1:], nil
}

// explain turns the error of a read into a reason, and counts the peer's faults.
func explain(err error, tally *gate.Tally, peer netip.AddrPort) netcore.Reason {
	switch {
	case errors.Is(err, ErrMalformed):
		tally.Reject(netcore.CauseMalformed, peer)
	case errors.Is(err, ErrOversized):
		tally.Reject(netcore.CauseOversized, peer)
	}
	why := netcore.Reason{Code: netcore.Broken, Text: err.Error()}
	errors.As(err, &why)
	return why
}
