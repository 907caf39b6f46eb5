package gate

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"sync/atomic"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// MaxHandshakes is how many clients may be between their first proven packet
// and the verdict on their token.
const MaxHandshakes = 8192

// A Gate decides who gets in. It is safe for concurrent use.
type Gate struct {
	*Tally
	trustsLocals    bool
	admitsOutsiders bool
	throttle        *throttle
	handshakes      quota
	connections     quota
	hooks           hookRunner
}

// New returns the gate of a listener on the given address, which is nil if unknown.
func New(rules netcore.Admission, local net.Addr, log zerolog.Logger) (*Gate, error) {
	if rules.HookTimeout < 0 || rules.MaxHooks < 0 || rules.MaxConnections < 0 || rules.HandshakesPerAddress < 0 {
		return nil, errors.New("a limit in Admission is negative; leave it zero for its default")
	}
	admitsOutsiders := rules.Hook != nil || rules.AllowAnonymous
	if !admitsOutsiders && !AddrPort(local).Addr().IsLoopback() {
		return nil, errors.New("anyone beyond this machine could connect; " +
			"set Admission.Hook to check tokens, or Admission.AllowAnonymous, or listen on 127.0.0.1")
	}
	return &Gate{
		Tally:           NewTally(log),
		trustsLocals:    rules.HandshakesPerAddress == 0,
		admitsOutsiders: admitsOutsiders,
		throttle:        newThrottle(cmp.Or(rules.HandshakesPerAddress, 50)),
		handshakes:      quota{limit: MaxHandshakes},
		connections:     quota{limit: int64(cmp.Or(rules.MaxConnections, 1<<14))},
		hooks:           newHookRunner(rules),
	}, nil
}

// AddrPort converts an IP address with a port. For any other it returns the zero value.
func AddrPort(addr net.Addr) netip.AddrPort {
	if ip, ok := addr.(interface{ AddrPort() netip.AddrPort }); ok {
		return Unmap(ip.AddrPort())
	}
	return netip.AddrPort{}
}

// Unmap gives an IPv4 peer one form, whichever family of socket heard it.
func Unmap(addr netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(addr.Addr().Unmap(), addr.Port())
}

// Sockets returns how many connections, admitted or not, a listener needs at most.
func (g *Gate) Sockets() int { return int(min(g.connections.limit, 1<<30)) + MaxHandshakes }

// IsLocal reports whether a peer is on this machine. One with no IP address
// has come over a Unix socket.
func IsLocal(peer netip.AddrPort) bool { return peer.Addr().IsLoopback() || !peer.IsValid() }

// Exempts reports whether a peer's own handshakes have no limit.
func (g *Gate) Exempts(peer netip.AddrPort) bool { return g.trustsLocals && IsLocal(peer) }

// AdmitsOutsiders reports whether clients beyond this machine may apply.
func (g *Gate) AdmitsOutsiders() bool { return g.admitsOutsiders }

// Allow is [Gate.Charge] for a peer that is not exempt.
func (g *Gate) Allow(peer netip.AddrPort) bool { return g.Exempts(peer) || g.Charge(peer) }

// Charge counts one handshake against an address, and reports whether it is
// within the limit. The address must be proven: otherwise a forger could spend
// another's allowance.
func (g *Gate) Charge(peer netip.AddrPort) bool {
	if g.throttle.allow(peer.Addr()) {
		return true
	}
	g.Reject(netcore.CauseRateLimited, peer)
	return false
}

// Begin makes room for a handshake, until [Gate.Finish].
func (g *Gate) Begin(peer netip.AddrPort) bool {
	if g.handshakes.take() {
		return true
	}
	g.Reject(netcore.CauseBusy, peer)
	return false
}

// Finish gives back the room of a handshake.
func (g *Gate) Finish() { g.handshakes.give() }

// Admit judges a client, which may take as long as the hook's timeout. Unless
// it is refused, the client counts as a connection until [Gate.Release].
func (g *Gate) Admit(ctx context.Context, token string, peer netip.AddrPort) (identity string, refusal *netcore.Reason) {
	full := &netcore.Reason{Code: netcore.Full, Text: "the server has no room; try again later"}
	if g.connections.spent() { // before the hook, which may use up a ticket
		g.Reject(netcore.CauseFull, peer)
		return "", full
	}
	identity, err := g.hooks.ask(ctx, netcore.Applicant{Token: token, Address: peer.String()})
	switch {
	case ctx.Err() != nil:
		return "", &netcore.Reason{Code: netcore.Shutdown}
	case err != nil:
		return "", new(g.refusal(err, peer))
	case !g.connections.take(): // only now, so that bad tokens never take up room
		g.Reject(netcore.CauseFull, peer)
		return "", full
	}
	return identity, nil
}

// refusal counts a hook's error, and returns what the client hears of it. Only
// a reason is a verdict: after any other error, the same token may yet be good.
func (g *Gate) refusal(err error, peer netip.AddrPort) netcore.Reason {
	if why, ok := errors.AsType[netcore.Reason](err); ok {
		g.Explain(netcore.CauseRefused, peer, err)
		return why
	}
	g.Explain(netcore.CauseHookFailed, peer, err)
	if errors.Is(err, errTooSlow) {
		return netcore.Reason{Code: netcore.Unavailable, Text: "admission took too long; try again"}
	}
	return netcore.Reason{Code: netcore.Unavailable, Text: "the server could not check the token; try again"}
}

// Release frees the room of a client that was admitted.
func (g *Gate) Release() { g.connections.give() }

// Close waits for the hooks still running, whose contexts the listener has
// cancelled. It gives up on those that ignore that.
func (g *Gate) Close() {
	if !g.hooks.stop(message.Linger) {
		g.Alert().Msg("an admission hook still runs after Close; make it return when its context is done")
	}
}

// A quota counts things in use, up to a limit.
type quota struct {
	limit int64
	used  atomic.Int64
}

func (q *quota) take() bool {
	if q.used.Add(1) > q.limit {
		q.give()
		return false
	}
	return true
}

func (q *quota) give()       { q.used.Add(-1) }
func (q *quota) spent() bool { return q.used.Load() >= q.limit }
