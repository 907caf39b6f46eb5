package wire

import (
	"math/bits"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// A Channel is the small number that stands for an actor on one connection.
type Channel uint32

// A Header starts each payload from the server, and each fragmented message.
// Records follow it. Its frames count from the start of the connection.
type Header struct {
	Frame   uint64
	Settled uint64 // no packet of this frame or before is still awaited
	Width   int    // of a channel number, in bits
	Height  layout.Height
}

// MaxHeader is the most bytes that a [Header] takes.
const MaxHeader = 24

const widthBits = 5

func (h Header) Write(w *bitio.Writer) {
	w.Uvarint(h.Frame)
	w.Uvarint(h.Frame - h.Settled)
	w.Bits(uint64(h.Width)|uint64(h.Height)<<widthBits, widthBits+1)
}

// ReadHeader reads what [Header.Write] wrote.
func ReadHeader(r *bitio.Reader) Header {
	frame, lag, width := r.Uvarint(), r.Uvarint(), int(r.Bits(widthBits))
	if lag == 0 || lag > frame || width == 0 || width > MaxChannelBits {
		r.Fail(ErrMalformed)
	}
	return Header{frame, frame - lag, width, layout.Height(r.Bits(1))}
}

// WidthFor returns the width that holds the channels up to one.
func WidthFor(highest Channel) int { return max(bits.Len32(uint32(highest)), 1) }

// AtEnd reports whether nothing but padding is left.
func AtEnd(r *bitio.Reader) bool {
	if r.Left() >= 8 {
		return false
	}
	rest := *r
	return rest.Bits(rest.Left()) == 0
}

// A RecordKind says what follows a record's header.
type RecordKind uint8

// The kinds of record.
const (
	RecordUpdate   RecordKind = iota // the changed fields
	RecordOpen                       // an [Ownership], an [Identity], an [Origin], the state, and perhaps an extension
	RecordExtended                   // an update, and an extension
	RecordClose                      // a [Reason]
	RecordKeep                       // nothing
	RecordCall                       // a [Call]
	RecordSymbol                     // a [Symbol], for the rest of its payload; it has no channel
	RecordRun                        // updates, each after a [Gap]; it has their count in place of a channel
)

const recordKindBits = 3

// WriteRecordHeader starts a record.
func WriteRecordHeader(w *bitio.Writer, kind RecordKind, number Channel, width int) {
	if kind == RecordSymbol {
		width = 0
	}
	w.Bits(uint64(kind)|uint64(number)<<recordKindBits, recordKindBits+width)
}

// ReadRecordHeader reads what [WriteRecordHeader] or [WriteRunHeader] wrote.
func ReadRecordHeader(r *bitio.Reader, width int) (RecordKind, Channel) {
	kind := RecordKind(r.Bits(recordKindBits))
	if kind == RecordSymbol {
		return kind, 0
	}
	number := r.Bits(width)
	if number == 0 && kind != RecordCall {
		r.Fail(ErrMalformed)
	}
	return kind, Channel(number)
}

// RecordHeaderBits returns the most that a record's header takes.
func RecordHeaderBits(width int) int { return recordKindBits + width }

// MaxRecordHeaderBits is the most that comes before any record's body, as the first of a run.
const MaxRecordHeaderBits = recordKindBits + 3*MaxChannelBits

// A Reason says why an actor leaves. Its values are those of graph.Reason.
type Reason uint8

// The reasons for a leave.
const (
	Destroyed Reason = iota + 1
	Relevancy
	LevelUnloaded
	TornOff
	Disconnected // never on the wire
)

// ReasonBits is the size of a [Reason].
const ReasonBits = 3

func (why Reason) Write(w *bitio.Writer) { w.Bits(uint64(why), ReasonBits) }

// ReadReason reads what [Reason.Write] wrote.
func ReadReason(r *bitio.Reader) Reason {
	why := Reason(r.Bits(ReasonBits))
	if why < Destroyed || why > TornOff {
		r.Fail(ErrMalformed)
	}
	return why
}
