package layout

import "errors"

// An opaque stands in for a type with a custom codec, and keeps its encoding. Its zero
// value stands for the game's, so an open that leaves it out means the same to both.
type opaque struct {
	Encoding string
	NotZero  bool
}

// StandInEncoding returns the encoding of a value, if it stands in for one with a custom codec. It is empty for the zero value.
func StandInEncoding(value any) (encoding string, ok bool) {
	o, ok := value.(opaque)
	return o.Encoding, ok
}

var errOpaqueDelta = errors.New("a stand-in lacks the codec to read deltas; send it the whole value")

// append adds the encoding to b, given that of the game's zero value.
func (o *opaque) append(b, zero []byte) []byte {
	if !o.NotZero {
		return append(b, zero...)
	}
	return append(b, o.Encoding...)
}

func (o *opaque) read(b, zero []byte) {
	if string(b) != string(zero) {
		*o = opaque{string(b), true}
	}
}
