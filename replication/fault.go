package replication

import (
	"github.com/repgraph/repgraph/replication/internal/fault"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A Fault is something wrong with one object or field, such as a value past its
// limit. The field keeps its last good value, and nothing else is affected.
//
// Its field Class is the class's name, or the call's. Field and ID are set where
// they apply, and Err is the cause, which Unwrap returns.
type Fault = fault.Fault

// ErrUnmarked is the cause of the fault for a write that was made without
// [Actor.Edit] in the same frame, as through a pointer kept from an earlier one.
var ErrUnmarked = store.ErrUnmarked

// OnFault has f called with each error that no caller can be told of: a
// [*Fault], the use of a stale handle, a full reliable queue, or a panic in a
// handler, with its stack. They are also counted, and go to the Logger. With
// neither a Logger nor an OnFault, they go to standard error.
func (s *Server) OnFault(f func(error)) { s.log.OnFault(f) }

// OnFault has f called with each error that no caller can be told of, such as a
// callback for a class of another schema. They also go to the Logger. With
// neither a Logger nor an OnFault, they go to standard error.
func (c *Client) OnFault(f func(error)) { c.log.OnFault(f) }

// Report treats an error as a fault, and does nothing with nil. It is for hooks
// and handlers, which have no caller to return an error to.
func (s *Server) Report(err error) { s.log.Report(err) }
