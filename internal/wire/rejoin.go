package wire

import "github.com/repgraph/repgraph/internal/bitio"

// Behind gateways, a connection can outlive all that a gateway knew of it. The client then rejoins:
// it starts a new session with any gateway, and the game server gives it the connection that it had.

// From the server.
const (
	MessagePass MessageKind = iota + 17
	MessageRejoined
	MessageConfirmed
	MessageRollback
	MessageTag
)

// MessageRejoin is from the client.
const MessageRejoin MessageKind = 17

// A Pass is a [Ticket] whose proofs are for a [Rejoin]. One follows each welcome by a gateway.
type Pass Ticket

// Message encodes it. [ReadTicket] reads its body.
func (p Pass) Message() []byte {
	msg := Ticket(p).Message()
	msg[0] = byte(MessagePass)
	return msg
}

// A Rejoin comes just before a client's first hello, and asks for the connection that it had.
type Rejoin struct {
	Proof Proof
	// Calls counts the reliable calls on no actor that the connection has had.
	Calls uint64
}

// Message encodes it.
func (j Rejoin) Message() []byte {
	return message(MessageRejoin, func(w *bitio.Writer) {
		w.Append(j.Proof[:], 8*len(j.Proof))
		w.Uvarint(j.Calls)
	})
}

// ReadRejoin reads the body of a [Rejoin].
func ReadRejoin(r *bitio.Reader) (j Rejoin) {
	copy(j.Proof[:], r.Take(nil, 8*len(j.Proof)))
	j.Calls = r.Uvarint()
	return j
}

// Rejoined is the first message to a client whose [Rejoin] was granted. It has no body.
type Rejoined struct{}

// Message encodes it.
func (Rejoined) Message() []byte { return []byte{byte(MessageRejoined)} }

// Confirmed says that the game server has the client's reliable commands up to a number. A client
// keeps the later ones, and sends them again when it has rejoined. A gateway sends the first
// before its welcome, and no other server sends any.
type Confirmed struct{ Command uint64 }

// Message encodes it.
func (c Confirmed) Message() []byte {
	return message(MessageConfirmed, func(w *bitio.Writer) { w.Uvarint(c.Command) })
}

// ReadConfirmed reads the body of a [Confirmed].
func ReadConfirmed(r *bitio.Reader) Confirmed { return Confirmed{r.Uvarint()} }

// A Tag names the next call that comes in order on a channel: a reliable one that the game has made to
// chosen connections. Such calls keep no order among actors, so they cannot be counted as those on no
// actor are. The next gateway sends again all that may not have arrived, and the client drops the repeats.
type Tag struct {
	Channel Channel
	Number  uint64
}

const (
	// TagBits is the width of a tag's number.
	TagBits = 48
	// TagsKept is how many of the last tags a client remembers.
	TagsKept = 1 << 16
)

// Message encodes it.
func (t Tag) Message() []byte {
	return message(MessageTag, func(w *bitio.Writer) {
		w.Uvarint(uint64(t.Channel))
		w.Bits(t.Number, TagBits)
	})
}

// ReadTag reads the body of a [Tag].
func ReadTag(r *bitio.Reader) Tag { return Tag{ReadCallChannel(r), r.Bits(TagBits)} }

// Rollback says that a game server has died, and that its part of the world goes on from a
// checkpoint. So some actors go back to earlier states. It has no body.
type Rollback struct{}

// Message encodes it.
func (Rollback) Message() []byte { return []byte{byte(MessageRollback)} }
