package graph

import (
	"errors"
	"fmt"
	"math"
)

// A Frame counts steps, from 1. It never wraps.
type Frame = uint64

const never Frame = math.MaxUint64

// An Actor is a handle to one life of one thing in the world. The zero Actor
// is no actor.
type Actor struct {
	// Index is small, and is reused once the actor is gone, so it suits a slice.
	Index uint32
	// Generation tells apart the actors that have had this Index.
	Generation uint32
}

func (a Actor) String() string { return fmt.Sprintf("actor %d.%d", a.Index, a.Generation) }

// A Conn is a handle to one connection. The zero Conn is no connection.
type Conn struct {
	// Index is small, and is reused once the connection is gone.
	Index uint32
	// Generation tells apart the connections that have had this Index.
	Generation uint32
}

func (c Conn) String() string { return fmt.Sprintf("connection %d.%d", c.Index, c.Generation) }

// A Channel is the small number, from 1, that stands for an actor on one
// connection for as long as that connection holds it.
type Channel uint32

// The kinds of error that a [Graph] returns. A call that fails changes nothing,
// but for one that names an owner that has gone: see [Graph.SetOwner].
var (
	ErrStale   = errors.New("it is gone, or never existed")
	ErrUnknown = errors.New("unknown name")
	ErrInvalid = errors.New("invalid value")
	ErrCycle   = errors.New("it would make a cycle")
	ErrBusy    = errors.New("the graph cannot change while it plans a frame")
)

// A handleError names the actors or the connection that its cause is about.
type handleError struct {
	subject string
	cause   error
}

func errorAbout(handle fmt.Stringer, cause error) error { return &handleError{handle.String(), cause} }

func (e *handleError) Error() string { return e.subject + ": " + e.cause.Error() }

func (e *handleError) Unwrap() error { return e.cause }

// WithoutHandles is for a replication server, whose users know things by other names.
func (e *handleError) WithoutHandles() error { return e.cause }

// slots hands out indexes, reusing those given back.
type slots struct {
	free []uint32
	used uint32
}

func (s *slots) take() uint32 {
	if n := len(s.free); n > 0 {
		index := s.free[n-1]
		s.free = s.free[:n-1]
		return index
	}
	s.used++
	return s.used - 1
}

func (s *slots) give(index uint32) { s.free = append(s.free, index) }
