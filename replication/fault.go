package replication

import (
	"fmt"
	"strings"
	"time"

	"github.com/rs/zerolog"
)

// A Fault is something wrong with one object or field, such as a value past its
// limit. The field keeps its last good value, and nothing else is affected.
type Fault struct {
	_ struct{}

	// Class is the class's name, or the call's.
	Class string
	// Field and ID are set where they apply.
	Field string
	ID    ID
	Err   error
}

func (f *Fault) Error() string {
	var b strings.Builder
	b.WriteString(f.Class)
	if f.ID != 0 {
		fmt.Fprintf(&b, " %d", f.ID)
	}
	if f.Field != "" {
		b.WriteString(": field " + f.Field)
	}
	return b.String() + ": " + f.Err.Error()
}

// Unwrap returns the cause.
func (f *Fault) Unwrap() error { return f.Err }

func (o *object) faultOf(field string, err error) error {
	return &Fault{Class: o.store.def.name, Field: field, ID: ID(o.id), Err: err}
}

// OnFault has f called with each error that no caller can be told of: a
// [*Fault], the use of a stale handle, a full reliable queue. They are also logged
// and counted.
func (s *Server) OnFault(f func(error)) { s.hooks.fault = append(s.hooks.fault, f) }

// Report treats an error as a fault, and does nothing with nil. It is for hooks
// and handlers, which have no caller to return an error to.
func (s *Server) Report(err error) { _ = s.report(err) }

func (s *Server) fault(o *object, field string, err error) {
	if o != nil {
		err = o.faultOf(field, err)
	}
	if w := &s.world; w.holdsFaults {
		w.heldFaults = append(w.heldFaults, err)
		return
	}
	_ = s.report(err)
}

// holdFaults keeps the game's hooks from running while a row is half committed or
// an object half made. Its result is for releaseFaults, so that holds can nest.
func (s *Server) holdFaults() (outermost bool) {
	outermost, s.world.holdsFaults = !s.world.holdsFaults, true
	return outermost
}

func (s *Server) releaseFaults(outermost bool) {
	if !outermost {
		return
	}
	held := s.world.heldFaults
	s.world.holdsFaults, s.world.heldFaults = false, nil
	for _, err := range held {
		_ = s.report(err)
	}
}

// report passes an error on, if there is one, and returns it.
func (s *Server) report(err error) error {
	if err == nil {
		return nil
	}
	s.stats.Faults++
	s.noisyLog.Error().Err(err).Msg("replication fault")
	if !s.reporting { // a hook that faults would otherwise call itself for ever
		s.reporting = true
		defer func() { s.reporting = false }()
		for _, f := range s.hooks.fault {
			f(err)
		}
	}
	return err
}

// sampled returns a logger for what a bug or a peer can cause in every frame.
func sampled(log zerolog.Logger) zerolog.Logger {
	return log.Sample(&zerolog.BurstSampler{Burst: 20, Period: 10 * time.Second})
}
