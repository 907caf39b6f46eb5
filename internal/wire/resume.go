package wire

import (
	"time"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/netcore"
)

// MessageTicket is from the server.
const MessageTicket MessageKind = 12

const (
	// MaxGrace is the longest that a connection can wait for a new link.
	MaxGrace = 24 * time.Hour
	// MaxProofs is how many unused proofs a client holds.
	MaxProofs = 8
)

// A Proof lets a client resume its connection, once. It is a secret, and means nothing to the client.
type Proof [24]byte

// A Ticket gives a client more proofs. The first comes before the welcome, and
// another after each resume.
type Ticket struct {
	Grace  time.Duration
	Proofs []Proof
}

// Message encodes it.
func (t Ticket) Message() []byte {
	return message(MessageTicket, func(w *bitio.Writer) {
		w.Uvarint(uint64(t.Grace.Milliseconds()))
		w.Uvarint(uint64(len(t.Proofs)))
		for _, proof := range t.Proofs {
			w.Append(proof[:], 8*len(proof))
		}
	})
}

// ReadTicket reads the body of a [Ticket].
func ReadTicket(r *bitio.Reader) Ticket {
	millis, count := r.Uvarint(), r.Uvarint()
	if millis > uint64(MaxGrace.Milliseconds()) || count > MaxProofs {
		r.Fail(ErrMalformed)
		return Ticket{}
	}
	t := Ticket{Grace: time.Duration(millis) * time.Millisecond, Proofs: make([]Proof, count)}
	for i := range t.Proofs {
		copy(t.Proofs[i][:], r.Take(nil, 8*len(Proof{})))
	}
	return t
}

// resumeMark starts the two packets that are exchanged before a link has a packet layer.
// It is the flag that no ordinary packet has.
const resumeMark = 8

// IsResumePacket reports whether a packet is a [ResumeRequest] or a [ResumeRefusal].
func IsResumePacket(packet []byte) bool { return len(packet) > 0 && packet[0] == resumeMark }

// ResumeRequest returns the packet that asks to go on with a connection over a new link.
func ResumeRequest(proof Proof) []byte { return append([]byte{resumeMark}, proof[:]...) }

// ReadResumeRequest reads a packet from a client that [IsResumePacket].
func ReadResumeRequest(packet []byte) (Proof, error) {
	if len(packet) != 1+len(Proof{}) {
		return Proof{}, ErrMalformed
	}
	return Proof(packet[1:]), nil
}

// ResumeRefusal returns the packet that tells a client to join anew.
func ResumeRefusal() []byte { return []byte{resumeMark} }

// IsDrop reports whether a link that ends with a code leaves its connection open to a resume.
func IsDrop(code netcore.Code) bool { return code == netcore.TimedOut || code == netcore.Broken }

// IsBusy reports whether a code says that a server cannot take a link just now.
func IsBusy(code netcore.Code) bool { return code == netcore.Full || code == netcore.Unavailable }
