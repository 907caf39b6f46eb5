package feed

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"

	"github.com/repgraph/repgraph/internal/bus"
)

// Version is that of all that the processes of a cluster say to each other.
const Version = 1

// An ID names one run of one process. It is never zero.
type ID uint64

func (id ID) String() string { return fmt.Sprintf("%016x", uint64(id)) }

func (id ID) subject() string { return "to." + strconv.FormatUint(uint64(id), 16) }

// A Key names a feed.
type Key uint64

const (
	manifestKey Key = iota
	// Private is the feed that each subscriber has to itself. It is always live.
	Private
	// FirstKey is the lowest that is free for other feeds.
	FirstKey
)

func (k Key) subject() string { return "feed." + strconv.FormatUint(uint64(k), 16) }

// An address says which of a frame's bodies is meant.
type address struct {
	Key Key
	// For is the subscriber of a private body or a snapshot, and otherwise zero.
	For ID
}

func (a address) subject() string {
	if a.For != 0 {
		return a.For.subject()
	}
	return a.Key.subject()
}

// Each message starts with the version, its kind and its sender.
const headerSize = 10

type kind uint8

const (
	kindPart    kind = iota + 1 // of a body
	kindRequest                 // from a subscriber
	kindTooLate                 // the answer to one for what is no longer kept
	kindLetter
	kindSegment // of a pipe
)

var errMalformed = errors.New("a message is malformed")

func appendHeader(b []byte, k kind, from ID) []byte {
	return binary.LittleEndian.AppendUint64(append(b, Version, byte(k)), uint64(from))
}

func readHeader(message []byte) (k kind, from ID, rest []byte, err error) {
	if len(message) < headerSize {
		return 0, 0, nil, errMalformed
	}
	if message[0] != Version {
		return 0, 0, nil, fmt.Errorf("a process speaks cluster protocol %d, and this one %d", message[0], Version)
	}
	from = ID(binary.LittleEndian.Uint64(message[2:]))
	if from == 0 {
		return 0, 0, nil, errMalformed
	}
	return kind(message[1]), from, message[headerSize:], nil
}

// A part is as much of a body as one message holds.
type part struct {
	serial uint64 // of its frame's manifest
	address
	index, count int
	data         []byte
}

const (
	partHeaderSize = 28
	maxPartData    = bus.MaxMessage - headerSize - partHeaderSize
	// MaxBody is the most bytes that a feed can have in one frame or one snapshot.
	MaxBody = 1 << 30
	// MaxLetter is the most bytes in a letter.
	MaxLetter = bus.MaxMessage - headerSize
)

func (p *part) message(from ID) []byte {
	b := appendHeader(make([]byte, 0, headerSize+partHeaderSize+len(p.data)), kindPart, from)
	b = binary.LittleEndian.AppendUint64(b, p.serial)
	b = binary.LittleEndian.AppendUint64(b, uint64(p.Key))
	b = binary.LittleEndian.AppendUint64(b, uint64(p.For))
	b = binary.LittleEndian.AppendUint16(b, uint16(p.index))
	b = binary.LittleEndian.AppendUint16(b, uint16(p.count))
	return append(b, p.data...)
}

func readPart(b []byte) (part, error) {
	if len(b) < partHeaderSize {
		return part{}, errMalformed
	}
	p := part{
		serial:  binary.LittleEndian.Uint64(b),
		address: address{Key(binary.LittleEndian.Uint64(b[8:])), ID(binary.LittleEndian.Uint64(b[16:]))},
		index:   int(binary.LittleEndian.Uint16(b[24:])),
		count:   int(binary.LittleEndian.Uint16(b[26:])),
		data:    b[partHeaderSize:],
	}
	if p.index >= p.count || p.count > MaxBody/maxPartData+1 || p.serial >= 1<<62 {
		return part{}, errMalformed
	}
	return p, nil
}

// A manifest lists the bodies of a frame.
type manifest struct {
	Frame     uint64
	After     []Cause
	Public    []Key
	Addressed []address
}

// A Cause is another publisher's frame that a subscriber should take before one of this one's.
type Cause struct {
	Source ID
	Frame  uint64
}

// A request asks for snapshots, and for bodies that did not arrive.
type request struct {
	Snapshots []Key
	Missing   []missing
}

type missing struct {
	Serial uint64
	Bodies []address
}
