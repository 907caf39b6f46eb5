package dialing

import (
	"context"
	"errors"
	"net/netip"
	"time"
)

// headStart is how long an address has to itself, as RFC 8305 advises.
const headStart = 250 * time.Millisecond

type attempt[T any] struct {
	value T
	err   error
}

// Final marks the error of an address at which the server did answer, so that
// [Race] has no reason to wait for another.
func Final(err error) error { return finalError{err} }

type finalError struct{ error }

// Race opens each address in turn, starting the next when one fails or has had
// its head start, and returns the first success or [Final] error. The others
// are cancelled, and discarded if they succeed too. If all fail, the error has
// the cause of each. There must be an address, and open must return when its
// context is done.
func Race[T any](ctx context.Context, addresses []netip.AddrPort, open func(context.Context, netip.AddrPort) (T, error), discard func(T)) (T, error) {
	ctx, cancel := context.WithCancel(ctx)
	results, running := make(chan attempt[T]), 0
	defer func() {
		cancel()
		for range running {
			if late := <-results; late.err == nil {
				discard(late.value)
			}
		}
	}()

	var none T
	var failures []error
	for waiting := addresses; len(failures) < len(addresses); {
		var next <-chan time.Time
		if len(waiting) > 0 {
			address := waiting[0]
			waiting, next = waiting[1:], time.After(headStart)
			running++
			go func() {
				value, err := open(ctx, address)
				results <- attempt[T]{value, err}
			}()
		}
		select {
		case <-next:
		case result := <-results:
			running--
			if result.err == nil {
				return result.value, nil
			}
			if final, ok := errors.AsType[finalError](result.err); ok {
				return none, final.error
			}
			failures = append(failures, result.err)
		}
	}
	if len(failures) == 1 { // as it is, so that a caller may compare it
		return none, failures[0]
	}
	return none, errors.Join(failures...)
}
