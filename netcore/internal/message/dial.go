package message

import (
	"context"
	"errors"
	"fmt"

	"github.com/repgraph/repgraph/netcore"
)

// CheckToken reports a token that no transport can carry.
func CheckToken(token string) error {
	if len(token) > netcore.MaxToken {
		return fmt.Errorf("the token has %d bytes and the limit is %d; put fewer claims in it", len(token), netcore.MaxToken)
	}
	return nil
}

// DialContext gives a dial a deadline if it has none.
func DialContext(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, ok := ctx.Deadline(); ok {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, DialTimeout)
}

// Silence is the reason for giving up on a server that never answered.
func Silence(address string) netcore.Reason {
	return netcore.Reason{Code: netcore.TimedOut, Text: "no answer from " + address + "; check the address, and that the server runs"}
}

// Unanswered is the error of a dial whose context is done. It wraps the
// context's error, and a [netcore.TimedOut] reason if the deadline passed.
func Unanswered(ctx context.Context, address string) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("%w (%w)", Silence(address), ctx.Err())
	}
	return fmt.Errorf("dial %s: %w", address, ctx.Err())
}
