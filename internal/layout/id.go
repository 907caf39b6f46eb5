package layout

import "github.com/repgraph/repgraph/internal/bitio"

// An ID names an actor or a subobject: serial<<10 | server, in 53 bits. Zero
// names nothing. A field of this type is a reference.
type ID uint64

const (
	// ServerBits is the number of low bits of an ID that name its server.
	ServerBits = 10
	// MaxID is the highest ID.
	MaxID ID = 1<<53 - 1
)

// WriteID encodes an ID, in fewer bits for a low serial and for server 0.
func WriteID(w *bitio.Writer, id ID) {
	w.Uvarint(uint64(id >> ServerBits))
	server := uint64(id) & (1<<ServerBits - 1)
	w.Bool(server != 0)
	if server != 0 {
		w.Bits(server, ServerBits)
	}
}

// ReadID decodes what [WriteID] wrote.
func ReadID(r *bitio.Reader) ID {
	serial := r.Uvarint()
	if serial > uint64(MaxID>>ServerBits) {
		r.Fail(errRange)
		return 0
	}
	id := ID(serial << ServerBits)
	if r.Bool() {
		id |= ID(r.Bits(ServerBits))
	}
	return id
}
