package dialing

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

var errNoRoute = errors.New("no route")

// Each port stands for a way in which an address behaves.
const (
	silent = iota
	unreachable
	answers
	answersTooLate
)

func race(ctx context.Context, ports ...uint16) (winner uint16, discarded []uint16, err error) {
	var addresses []netip.AddrPort
	for _, port := range ports {
		addresses = append(addresses, netip.AddrPortFrom(netip.IPv6Loopback(), port))
	}
	open := func(ctx context.Context, address netip.AddrPort) (uint16, error) {
		switch address.Port() {
		case silent:
			<-ctx.Done()
			return 0, ctx.Err()
		case unreachable:
			return 0, errNoRoute
		case answersTooLate:
			<-ctx.Done()
		}
		return address.Port(), nil
	}
	winner, err = Race(ctx, addresses, open, func(port uint16) { discarded = append(discarded, port) })
	return winner, discarded, err
}

func TestASilentAddressCostsItsHeadStartAndAFailedOneNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		winner, discarded, err := race(t.Context(), silent, unreachable, answersTooLate, answers)
		if winner != answers || err != nil || time.Since(start) != 2*headStart || !slices.Equal(discarded, []uint16{answersTooLate}) {
			t.Errorf("after %v got %v, %v, and discarded %v", time.Since(start), winner, err, discarded)
		}
	})
}

func TestWhenAllFailTheErrorHasEachCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, _, err := race(ctx, silent, unreachable); !errors.Is(err, errNoRoute) || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAWildcardMeansBothLoopbackAddresses(t *testing.T) {
	for _, address := range []string{":7", "0.0.0.0:7", "[::]:7"} {
		if got, err := Resolve(t.Context(), address); fmt.Sprint(got) != "[127.0.0.1:7 [::1]:7]" {
			t.Errorf("%s gave %v, %v", address, got, err)
		}
	}
}
