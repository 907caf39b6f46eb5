package replication

import (
	"errors"
	"math/bits"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/flow"
)

// protocolVersion is that of docs/protocol.md, which this file follows.
const protocolVersion = 2

// The limits of the protocol.
const (
	// MaxState is the most bytes that one actor, with its subobjects, can encode to.
	MaxState = flow.DefaultMaxFragmented - 64
	// MaxCallArguments is the most bytes that a call's arguments can encode to.
	MaxCallArguments = 1<<20 - 64
	// MaxCommandArguments is the same for a command.
	MaxCommandArguments = 256 << 10
	// MaxLevels is how many levels a client can have loaded.
	MaxLevels = 4096
	// MaxNameLength is the most bytes in the name of a level or a placed actor.
	MaxNameLength = 1024

	maxChannelBits = 22
	// Each symbol counts as its text and symbolOverhead more.
	maxSymbolBytes = 256 << 20
	symbolOverhead = 32
	maxSymbols     = maxSymbolBytes / symbolOverhead
)

var errMalformed = errors.New("malformed")

// A payload from the server is a header and then records. A record that starts
// with a channel number is a plain update; one that starts with zero goes on
// with its kind.
type recordKind uint8

const (
	recordUpdate   recordKind = iota // has no kind on the wire
	recordOpen                       // an actor's whole state
	recordExtended                   // an update with a teleport or subobjects
	recordClose
	recordKeep
	recordCall
	recordSymbol // a definition, for the rest of its payload; it has no channel

	recordKindBits = 3
	reasonBits     = 3
	widthBits      = 5
)

// A payloadHeader's frames count from the start of the connection.
type payloadHeader struct {
	frame   uint64
	settled uint64 // no packet of this frame or before is still awaited
	width   int    // of a channel number
}

const maxPayloadHeader = 24 // bytes

func (h payloadHeader) write(w *bitio.Writer) {
	w.Uvarint(h.frame)
	w.Uvarint(h.frame - h.settled)
	w.Bits(uint64(h.width), widthBits)
}

func readPayloadHeader(r *bitio.Reader) payloadHeader {
	frame, lag, width := r.Uvarint(), r.Uvarint(), int(r.Bits(widthBits))
	if lag == 0 || lag > frame || width == 0 || width > maxChannelBits {
		r.Fail(errMalformed)
	}
	return payloadHeader{frame, frame - lag, width}
}

func widthFor(highest graph.Channel) int { return max(bits.Len32(uint32(highest)), 1) }

func writeRecordHeader(w *bitio.Writer, kind recordKind, number graph.Channel, width int) {
	if kind != recordUpdate {
		w.Bits(uint64(kind)<<width, width+recordKindBits)
	}
	w.Bits(uint64(number), width)
}

func writeSymbolHeader(w *bitio.Writer, width int) {
	w.Bits(uint64(recordSymbol)<<width, width+recordKindBits)
}

func recordHeaderBits(width int) int { return 2*width + recordKindBits }

// atEnd reports whether nothing but padding is left.
func atEnd(r *bitio.Reader) bool {
	if r.Left() >= 8 {
		return false
	}
	rest := *r
	return rest.Bits(rest.Left()) == 0
}

// A messageKind is the first byte of a reliable message.
type messageKind uint8

// From the server.
const (
	messageClock    messageKind = iota + 1 // the first is the welcome
	messageSchema                          // in place of a welcome, when the schemas differ
	messageSymbol                          // defines one, until it is forgotten
	messageForget                          // symbols are no longer in use
	messageFate                            // a placed actor has been destroyed, or placed again
	messageCall                            // a reliable call
	messageComplete                        // the first view has all arrived
	messageRefusal                         // a level is not allowed
)

// From the client.
const (
	messageHello messageKind = iota + 1
	messageLevel
	messageCommand
	messageLacks // it cannot read an open against level data
)

// message returns a new message of a kind, with the body that write gives it.
func message(kind messageKind, write func(*bitio.Writer)) []byte {
	var w bitio.Writer
	w.Bits(uint64(kind), 8)
	if write != nil {
		write(&w)
	}
	return w.Data()
}

func readText(r *bitio.Reader, limit int) string { return string(r.Bytes(nil, limit)) }
