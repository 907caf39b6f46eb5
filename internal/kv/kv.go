// Package kv is what the game servers of a cluster ask of the store that keeps their shared facts
// and their checkpoints. NATS has one. [Memory] is another, for tests and the simulator.
package kv

import (
	"errors"
	"time"
)

// A Store is one process's link to it. Start never blocks.
//
// A read may give an older value than one before it, or none. Only a [Put] that succeeds proves
// anything, and one that fails may still have happened, or may yet.
type Store interface{ Start(Request) Operation }

// An Operation is a request under way. It has a result within some seconds, whatever happens.
type Operation func(now time.Time) (result Result, done bool)

// A Kind says what a request does.
type Kind uint8

// Values are small, and have revisions. Blobs can be large, are written once, and have names of their own.
const (
	Get Kind = iota + 1
	// Put sets a value if its revision is still the one given. Zero is for a key that has no value.
	Put
	Delete
	ReadBlob
	WriteBlob
	DeleteBlob
)

// A Request is for one key, which has only letters, digits, dots and dashes. Nobody may change its value.
type Request struct {
	Kind     Kind
	Key      string
	Value    []byte
	Revision uint64
}

// A Result has the value that was read. Its revision, from a Get or a Put, rises with each write.
type Result struct {
	Value    []byte
	Revision uint64
	Err      error
}

// The errors that a caller can tell apart. Any other means that the store could not be reached.
var (
	ErrNotFound = errors.New("there is no such key")
	ErrConflict = errors.New("another has written it since")
)
