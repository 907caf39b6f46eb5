package relay

import (
	"encoding/binary"
	"errors"
)

// The body of a feed of actors is a head, which may be empty, and then entries. An entry names
// its actor by a slot: a small number that is the actor's, in all of its server's feeds, from its
// first enter to its last exit. An actor that is in several feeds has its news in each.

// ErrMalformed is the cause of an error for what no process of ours would say.
var ErrMalformed = errors.New("a message from the cluster is malformed")

// MaxSlots is how many actors one game server can have behind gateways.
const MaxSlots = 1 << 24

// An EntryKind says what an [Entry] holds.
type EntryKind uint8

// The kinds of entry.
const (
	Update EntryKind = iota // the bits of an actor's changed fields, when that is all its news
	News                    // a [Record] of what has changed
	Enter                   // a whole Record, for an actor that joins the feed
	Exit                    // nothing: it has left the feed, and lives on
	// Notice is a whole Record of an actor that is not in the feed, for a gateway whose
	// clients may still hold it. It is on the world's feed.
	Notice
	kindBits = 3
)

// An Entry is one actor's part in a body.
type Entry struct {
	Kind EntryKind
	Slot uint32
	Data []byte
}

// AppendEntry adds one to a body.
func AppendEntry(body []byte, kind EntryKind, slot uint32, data []byte) []byte {
	return AppendHead(binary.AppendUvarint(body, uint64(slot)<<kindBits|uint64(kind)), data)
}

// AppendHead starts a body.
func AppendHead(body, head []byte) []byte {
	return append(binary.AppendUvarint(body, uint64(len(head))), head...)
}

// ReadHead splits a body.
func ReadHead(body []byte) (head, entries []byte, err error) {
	size, n := binary.Uvarint(body)
	if n <= 0 || size > uint64(len(body)-n) {
		return nil, nil, ErrMalformed
	}
	return body[n : n+int(size)], body[n+int(size):], nil
}

// Read takes the first of some entries, and returns the rest.
func (e *Entry) Read(entries []byte) (rest []byte, err error) {
	start, n := binary.Uvarint(entries)
	e.Kind, e.Slot = EntryKind(start%(1<<kindBits)), uint32(start>>kindBits)
	if n <= 0 || e.Kind > Notice || start>>kindBits >= MaxSlots {
		return nil, ErrMalformed
	}
	e.Data, rest, err = ReadHead(entries[n:])
	return rest, err
}

// AppendEntries reads them all.
func AppendEntries(all []Entry, entries []byte) (_ []Entry, err error) {
	for err == nil && len(entries) > 0 {
		all = append(all, Entry{})
		entries, err = all[len(all)-1].Read(entries)
	}
	return all, err
}

// LingerFrames returns for how many an actor stays in a feed that it has left, and a gateway
// follows a feed that it has ceased to need.
func LingerFrames(tickRate int) uint64 { return uint64(max(40, tickRate*4/3)) }
