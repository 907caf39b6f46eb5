package wire

import (
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// A Symbol is what a client needs in order to read a value, and is told once:
// the text of a field tagged name, or which placed actor a reference leads to.
type Symbol struct {
	Number uint32
	Text   string
	Key    Key
	Placed layout.ID // zero for a name
}

// Cost returns what the symbol counts toward [MaxSymbolBytes].
func (s Symbol) Cost() int { return len(s.Text) + SymbolOverhead }

// RecordBits returns the most that a record which defines the symbol takes.
func (s Symbol) RecordBits() int {
	const headerAndNumber, length, keyAndID = MaxChannelBits + recordKindBits + 31, 40, 130
	if s.Placed == 0 {
		return headerAndNumber + length + 8*len(s.Text)
	}
	return headerAndNumber + keyAndID
}

func (s Symbol) Write(w *bitio.Writer) {
	w.Uvarint(uint64(s.Number))
	w.Bool(s.Placed != 0)
	if s.Placed == 0 {
		w.Bytes([]byte(s.Text))
		return
	}
	s.Key.write(w)
	layout.WriteID(w, s.Placed)
}

// Message returns the message that defines the symbol until a [Forget].
func (s Symbol) Message() []byte { return message(MessageSymbol, s.Write) }

// ReadSymbol reads what [Symbol.Write] wrote.
func ReadSymbol(r *bitio.Reader) Symbol {
	number := r.Uvarint()
	s := Symbol{Number: uint32(number)}
	if r.Bool() {
		s.Key, s.Placed = readKey(r), layout.ReadID(r)
	} else {
		s.Text = readText(r, MaxCallArguments)
	}
	if number >= MaxSymbols || s.Text == "" && s.Placed == 0 {
		r.Fail(ErrMalformed)
	}
	return s
}

// A Forget ends the definitions of some symbols, which payloads up to Frame may have used.
type Forget struct {
	Frame   uint64
	Numbers []uint32 // in rising order
}

// Message encodes it.
func (f Forget) Message() []byte {
	return message(MessageForget, func(w *bitio.Writer) {
		w.Uvarint(f.Frame)
		w.Uvarint(uint64(len(f.Numbers)))
		last := uint32(0)
		for _, number := range f.Numbers {
			w.Uvarint(uint64(number - last))
			last = number
		}
	})
}

// ReadForget reads the body of a [Forget].
func ReadForget(r *bitio.Reader) Forget {
	f := Forget{Frame: r.Uvarint()}
	var number uint64
	for left := r.Count(MaxSymbols, 1); left > 0 && r.Err() == nil; left-- {
		number += min(r.Uvarint(), MaxSymbols)
		f.Numbers = append(f.Numbers, uint32(min(number, MaxSymbols)))
	}
	return f
}
