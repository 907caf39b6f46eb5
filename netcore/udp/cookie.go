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

// A cookieJar lets an address prove that it is real while the server remembers
// nothing: only one who receives there can learn the address's cookie.
// It is not safe for concurrent use.
type cookieJar struct {
	mac     hash.Hash
	start   time.Time
	scratch []byte
}

func newCookieJar() *cookieJar {
	return &cookieJar{mac: hmac.New(sha256.New, GenerateKey().bytes()), start: time.Now()}
}

// check returns the cookie that a hello should carry, and whether it has a good one.
func (j *cookieJar) check(h hello, from netip.AddrPort) (fresh cookie, ok bool) {
	period := uint64(time.Since(j.start) / cookiePeriod)
	fresh, stale := j.bake(period, h, from), j.bake(period-1, h, from)
	return fresh, hmac.Equal(h.cookie[:], fresh[:]) || hmac.Equal(h.cookie[:], stale[:])
}

func (j *cookieJar) bake(period uint64, h hello, from netip.AddrPort) cookie {
	ip := from.Addr().As16()
	j.scratch = binary.BigEndian.AppendUint64(j.scratch[:0], period)
	j.scratch = binary.BigEndian.AppendUint16(j.scratch, from.Port())
	j.scratch = append(append(j.scratch, ip[:]...), h.ephemeral[:]...)
	j.mac.Reset()
	j.mac.Write(j.scratch)
	j.scratch = j.mac.Sum(j.scratch[:0])
	return cookie(j.scratch)
}
