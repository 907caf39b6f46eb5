package wire

import (
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
)

// A MessageKind is the first byte of a reliable message. Each kind's body has a
// type, whose Message method encodes it with its kind, and a function that reads it.
type MessageKind uint8

// From the server.
const (
	MessageClock  MessageKind = iota + 1 // the first is the welcome
	MessageSchema                        // in place of a welcome, when the schemas differ
	MessageSymbol
	MessageForget
	MessageFate
	MessageCall
	MessageComplete
	MessageRefusal

	MessageState   MessageKind = 11
	MessageRewound MessageKind = 15
)

// From the client.
const (
	MessageHello MessageKind = iota + 1
	MessageLevel
	MessageCommand
	MessageLacks
	MessageLags MessageKind = 9
)

func message(kind MessageKind, writeBody func(*bitio.Writer)) []byte {
	var w bitio.Writer
	w.Bits(uint64(kind), 8)
	writeBody(&w)
	return w.Data()
}

// ReadMessageKind reads the start of a message.
func ReadMessageKind(r *bitio.Reader) MessageKind { return MessageKind(r.Bits(8)) }

// Hello is a client's first message.
type Hello struct {
	Version uint64
	Hash    []byte // of its schema or, once it has adapted to that, of the server's
	Build   uint32 // the game's number for its own schema
}

// Message encodes it.
func (h Hello) Message() []byte {
	return message(MessageHello, func(w *bitio.Writer) {
		w.Uvarint(h.Version)
		w.Append(h.Hash, 8*schema.HashSize)
		w.Uvarint(uint64(h.Build))
	})
}

// ReadHello reads the body of a [Hello]. Of another version's, it reads only that.
func ReadHello(r *bitio.Reader) Hello {
	h := Hello{Version: r.Uvarint()}
	if h.Version == Version {
		h.Hash, h.Build = r.Take(nil, 8*schema.HashSize), uint32(r.Uvarint())
	}
	return h
}

// A Description is the server's schema, for a client whose own differs.
type Description struct {
	JSON []byte
	// Limits lets the client hurry what it has yet to send ahead of its second hello.
	Limits RateLimits
}

// Message encodes it.
func (d Description) Message() []byte {
	return message(MessageSchema, func(w *bitio.Writer) {
		w.Bytes(d.JSON)
		d.Limits.write(w)
	})
}

// ReadDescription reads the body of a [Description].
func ReadDescription(r *bitio.Reader) Description {
	return Description{r.Bytes(nil, schema.MaxDescription), readRateLimits(r)}
}

// Complete says that all of the client's first view has arrived. It has no body.
type Complete struct{}

// Message encodes it.
func (Complete) Message() []byte { return []byte{byte(MessageComplete)} }

// A Level says that a client has loaded a level, or unloaded it. The empty name
// stands for the placed actors that are in none.
type Level struct {
	Name      string
	Loaded    bool
	HasCopies bool // the client has placed some in it
}

// Message encodes it.
func (l Level) Message() []byte {
	return message(MessageLevel, func(w *bitio.Writer) {
		w.Bool(l.Loaded)
		w.Bool(l.HasCopies)
		w.Bytes([]byte(l.Name))
	})
}

// ReadLevel reads the body of a [Level].
func ReadLevel(r *bitio.Reader) Level {
	l := Level{Loaded: r.Bool(), HasCopies: r.Bool(), Name: readText(r, MaxNameLength)}
	if l.Name == "" && !l.Loaded {
		r.Fail(ErrMalformed)
	}
	return l
}

// A Refusal names a level that the client may not have.
type Refusal struct {
	Level string
	// Heard counts the client's [Level] messages that the server has read. The
	// refusal does not apply to a later load.
	Heard uint64
}

// Message encodes it.
func (f Refusal) Message() []byte {
	return message(MessageRefusal, func(w *bitio.Writer) {
		w.Bytes([]byte(f.Level))
		w.Uvarint(f.Heard)
	})
}

// ReadRefusal reads the body of a [Refusal].
func ReadRefusal(r *bitio.Reader) Refusal { return Refusal{readText(r, MaxNameLength), r.Uvarint()} }

// Lacks says that a client could not read a relative open of a placed actor.
type Lacks struct{ Key Key }

// Message encodes it.
func (l Lacks) Message() []byte { return message(MessageLacks, l.Key.write) }

// ReadLacks reads the body of a [Lacks].
func ReadLacks(r *bitio.Reader) Lacks { return Lacks{readKey(r)} }

// A Fate says that a placed actor has been destroyed or torn off, or its name placed again.
type Fate struct {
	Key  Key
	ID   layout.ID
	Gone bool
}

// Message encodes it.
func (f Fate) Message() []byte {
	return message(MessageFate, func(w *bitio.Writer) {
		f.Key.write(w)
		layout.WriteID(w, f.ID)
		w.Bool(f.Gone)
	})
}

// ReadFate reads the body of a [Fate].
func ReadFate(r *bitio.Reader) Fate {
	f := Fate{readKey(r), layout.ReadID(r), r.Bool()}
	if f.ID == 0 {
		r.Fail(ErrMalformed)
	}
	return f
}
