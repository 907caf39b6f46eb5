package wiretap

import (
	"encoding/binary"
	"slices"

	"github.com/repgraph/repgraph/internal/flow"
)

// The flags and sizes of docs/protocol-packets.md.
const (
	flagBitmap, flagChunks, flagHeld = 1, 2, 4

	numberSize, footerSize = 3, 2
)

// split returns the parts of a packet, if it is well formed. The chunks have their footer.
func split(packet []byte) (header, payload, chunks []byte, ok bool) {
	if payload, ok = flow.Payload(packet); !ok {
		return nil, nil, nil, false
	}
	end := len(packet)
	if packet[0]&flagChunks != 0 {
		end -= footerSize + int(binary.LittleEndian.Uint16(packet[end-footerSize:]))
	}
	return packet[:end-len(payload)], payload, packet[end:], true
}

// WithoutAcks returns a packet that acks nothing, so that any client can take it, whatever that has sent.
func WithoutAcks(packet []byte) []byte {
	header, payload, chunks, ok := split(packet)
	if !ok {
		return packet
	}
	stripped := slices.Concat(header[:numberSize], make([]byte, flow.MinHeader-numberSize), payload, chunks)
	stripped[0] &^= flagBitmap | flagHeld
	return stripped
}

// WithoutPayload returns a packet that has only its header and its chunks.
func WithoutPayload(packet []byte) []byte {
	header, _, chunks, ok := split(packet)
	if !ok {
		return packet
	}
	return slices.Concat(header, chunks)
}
