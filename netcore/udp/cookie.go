package udp

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"net/netip"
	"time"
)

// cookiePeriod is how often cookies change. One is good for the next period too.
const cookiePeriod = 10 * time.Second

// A cookieIssuer lets an address prove that it is real while the server remembers
// nothing: only one who receives there can learn the address's cookie.
// It is not safe for concurrent use.
type cookieIssuer struct {
	mac     hash.Hash
	start   time.Time
	scratch []byte
}

// newCookieIssuer returns one that agrees with all others of the same secret and start.
func newCookieIssuer(secret PrivateKey, start time.Time) *cookieIssuer {
	return &cookieIssuer{mac: hmac.New(sha256.New, secret.bytes()), start: start}
}

// check returns the cookie that a hello should carry, and whether it has a good one.
func (c *cookieIssuer) check(h hello, from netip.AddrPort) (fresh cookie, ok bool) {
	period := uint64(time.Since(c.start) / cookiePeriod)
	fresh, previous := c.compute(period, h, from), c.compute(period-1, h, from)
	return fresh, hmac.Equal(h.cookie[:], fresh[:]) || hmac.Equal(h.cookie[:], previous[:])
}

func (c *cookieIssuer) compute(period uint64, h hello, from netip.AddrPort) cookie {
	ip := from.Addr().As16()
	c.scratch = binary.BigEndian.AppendUint64(c.scratch[:0], period)
	c.scratch = binary.BigEndian.AppendUint16(c.scratch, from.Port())
	c.scratch = append(append(c.scratch, ip[:]...), h.ephemeral[:]...)
	c.mac.Reset()
	c.mac.Write(c.scratch)
	c.scratch = c.mac.Sum(c.scratch[:0])
	return cookie(c.scratch)
}
