package gate

import (
	"hash/maphash"
	"net/netip"
	"sync"
	"time"
)

// A throttle limits how often each address may act. Addresses share a fixed
// table by a secret hash, so a crowd costs no memory and nobody can choose
// whose allowance to share.
type throttle struct {
	interval time.Duration // what one act costs
	seed     maphash.Seed
	start    time.Time

	mu     sync.Mutex
	paidAt [1 << 14]time.Duration // since start: when a slot's acts are paid off
}

// throttleCredit is how far ahead an address may spend.
const throttleCredit = 2 * time.Second

func newThrottle(perSecond int) *throttle {
	return &throttle{interval: time.Second / time.Duration(perSecond), seed: maphash.MakeSeed(), start: time.Now()}
}

func (t *throttle) allow(addr netip.Addr) bool {
	key := addr.As16()
	if addr.Unmap().Is6() {
		clear(key[8:]) // one subscriber owns a whole /64
	}
	paidAt := &t.paidAt[maphash.Bytes(t.seed, key[:])%uint64(len(t.paidAt))]
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Since(t.start)
	next := max(*paidAt, now) + t.interval
	if next-now > throttleCredit {
		return false
	}
	*paidAt = next
	return true
}
