package wire

import (
	"strings"

	"github.com/repgraph/repgraph/internal/bitio"
)

// An Outcome says how a request has ended. It starts the arguments of the call that
// replies to it, whose fields follow only if the request is [Answered].
type Outcome struct {
	Request uint64 // the command's number
	Code    OutcomeCode
	Text    string // of a refusal
}

// An OutcomeCode is one of the ways in which a request can end.
type OutcomeCode uint8

// The outcomes of a request.
const (
	Answered  OutcomeCode = iota
	Refused               // by its handler, with a text
	Failed                // for a cause that only the server is told
	Unhandled             // the server has no handler for it
	NotOwner              // of its actor
	Busy                  // too many others wait

	// The client finds these for itself, so they are never on the wire.
	TimedOut
	Cut // the connection has ended
)

const outcomeBits = 3

// Write encodes the outcome, and cuts its text to the limit.
func (o Outcome) Write(w *bitio.Writer) {
	w.Uvarint(o.Request)
	w.Bits(uint64(o.Code), outcomeBits)
	if o.Code == Refused {
		text := o.Text[:min(len(o.Text), MaxRefusal)]
		w.Bytes([]byte(strings.ToValidUTF8(text, "")))
	}
}

// ReadOutcome reads what [Outcome.Write] wrote.
func ReadOutcome(r *bitio.Reader) Outcome {
	o := Outcome{Request: r.Uvarint(), Code: OutcomeCode(r.Bits(outcomeBits))}
	switch {
	case o.Code == Refused:
		o.Text = readText(r, MaxRefusal)
	case o.Code > Busy:
		r.Fail(ErrMalformed)
	}
	return o
}
