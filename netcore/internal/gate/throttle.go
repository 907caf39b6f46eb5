package gate

import (
	"hash/maphash"
	"net/netip"
	"sync"
	"time"

	"github.com/repgraph/repgraph/internal/bucket"
)

// A throttle limits how often each address may act. Addresses share a fixed
// table by a secret hash, so a crowd costs no memory and nobody can choose
// whose allowance to share.
type throttle struct {
	limit bucket.Limit
	seed  maphash.Seed
	start time.Time

	mu      sync.Mutex
	buckets [1 << 14]bucket.Bucket
}

func newThrottle(perSecond int) *throttle {
	limit := bucket.Limit{PerSecond: perSecond, Burst: 2 * time.Second}
	return &throttle{limit: limit, seed: maphash.MakeSeed(), start: time.Now()}
}

func (t *throttle) allow(addr netip.Addr) bool {
	key := addr.As16()
	if addr.Unmap().Is6() {
		clear(key[8:]) // one subscriber owns a whole /64
	}
	slot := maphash.Bytes(t.seed, key[:]) % uint64(len(t.buckets))
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.buckets[slot].Take(t.limit, 1, time.Since(t.start))
}
