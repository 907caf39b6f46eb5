package replication

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
)

// A taskQueue carries work from any goroutine to the one that steps.
type taskQueue struct {
	mu    sync.Mutex
	tasks []func()
}

func (q *taskQueue) add(f func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.tasks = append(q.tasks, f)
}

// take returns the tasks so far, which the caller must run.
func (q *taskQueue) take() []func() {
	q.mu.Lock()
	defer q.mu.Unlock()
	tasks := q.tasks
	q.tasks = nil
	return tasks
}

// maxCatchUp is how many frames are run back to back after a stall. The rest of
// the lost time is given up.
const maxCatchUp = 3

// loop calls step tickRate() times a second until it returns false or ctx ends. If due is not nil, it
// gives a time by which the next call should come, or zero.
func loop(ctx context.Context, tickRate func() int, due func() time.Time, step func(now time.Time) bool) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for next := time.Now(); ctx.Err() == nil; timer.Reset(time.Until(next)) {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		}
		now, interval := time.Now(), time.Second/time.Duration(tickRate())
		if !step(now) {
			return
		}
		if due != nil && !due().IsZero() && due().Before(next.Add(interval)) {
			next = due().Add(-interval)
		}
		if earliest := time.Now().Add(-maxCatchUp * interval); next.Before(earliest) {
			next = earliest
		}
		next = next.Add(interval)
	}
}

// linger steps for as long as a side is closing.
func linger(most time.Duration, tickRate func() int, closing func() bool, step func(now time.Time)) {
	if !closing() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), most)
	defer cancel()
	loop(ctx, func() int { return max(tickRate(), 30) }, nil, func(now time.Time) bool {
		step(now)
		return closing()
	})
}

// Run steps the server at its tick rate until ctx ends, calling tick, if that
// is not nil, between Receive and Send. It then closes the server, gives
// reliable calls up to two seconds to arrive, and closes the transports.
//
// One that shares its world first hands that to the other servers, for up to 15 s.
func (s *Server) Run(ctx context.Context, tick func(), transports ...netcore.Transport) error {
	frame := func(now time.Time) bool {
		s.Receive(now, transports...)
		if tick != nil && !s.hasLeftWorld() {
			tick()
		}
		s.Send(now, transports...)
		return !s.roster.closed
	}
	if s.shard != nil {
		s.shard.run(ctx, frame)
	} else {
		loop(ctx, s.TickRate, nil, frame)
	}

	s.roster.closed = true
	s.Receive(time.Now(), transports...) // for the last tasks and commands
	s.Close()
	linger(time.Minute, s.TickRate, s.Closing, func(now time.Time) {
		s.Receive(now, transports...)
		s.Send(now, transports...)
	})
	errs := []error{s.saves.autosave.lastErr}
	if s.shard != nil {
		errs = append(errs, s.shard.err)
	}
	for _, t := range transports {
		errs = append(errs, t.Close())
	}
	return errors.Join(errs...)
}

// Run steps the client at the server's tick rate, calling tick, if that is not
// nil, between Receive and Send. It returns nil when ctx ends, or else the
// [netcore.Reason] for which the connection did. It gives reliable commands up to
// two seconds to arrive, and closes the transport. To reconnect, call it again
// with a new one.
//
// With a [Redialer] it goes on until that stops. Without one, it returns if the client is
// [Client.Away], and leaves it so: call it again to resume, or else call [Client.Close].
func (c *Client) Run(ctx context.Context, tick func(), transport netcore.Transport) error {
	c.core.ForgetErr()
	loop(ctx, c.TickRate, nil, func(now time.Time) bool {
		c.Receive(now, transport)
		if tick != nil && c.whyStopped() == nil {
			tick()
		}
		c.Send(now, transport)
		return c.whyStopped() == nil
	})
	err := c.whyStopped()
	if ctx.Err() == nil && c.Away() {
		_ = transport.Close() // why its link dropped is the error to tell
		return err
	}
	// A server that shares ctx may say goodbye before this loop has seen ctx end.
	if why := (netcore.Reason{}); ctx.Err() != nil && errors.As(err, &why) && why.Code == netcore.Shutdown {
		err = nil
	}
	c.Close()
	linger(wire.LingerTime, c.TickRate, c.Closing, func(now time.Time) {
		c.Receive(now, transport)
		c.Send(now, transport)
	})
	if closeErr := transport.Close(); err == nil {
		return closeErr
	}
	return err
}

// whyStopped returns why the client's transport will bring it nothing more, or nil if it may.
func (c *Client) whyStopped() error {
	if c.redialer != nil {
		return c.redialer.Err()
	}
	if _, dropped := c.core.WaitingForLink(); dropped != nil {
		return dropped
	}
	return c.Err()
}
