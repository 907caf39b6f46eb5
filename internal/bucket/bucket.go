// Package bucket limits a rate with a leaky bucket. The caller brings the
// clock, and any lock.
package bucket

import "time"

// A Limit is a steady rate, and how far ahead of it one may get.
type Limit struct {
	// PerSecond is how many units leak out in a second. Zero or less means
	// no limit.
	PerSecond int
	// Burst is the size of a bucket, as the time that a full one takes to
	// empty. More than PerSecond times Burst units never fit at once.
	Burst time.Duration
}

// cost returns how long n units take to leak out.
func (l Limit) cost(n int) time.Duration {
	return time.Duration(n) * time.Second / time.Duration(l.PerSecond)
}

// A Bucket holds what was taken lately. The zero Bucket is empty. Many buckets
// can share one Limit, so each call names it.
//
// Times are measured from any fixed moment. A step back of the clock counts as
// no time at all, and the bucket leaks again from the next Take.
type Bucket struct {
	level time.Duration // how long the contents take to leak out
	at    time.Duration // when level was measured
}

func (b *Bucket) levelAt(now time.Duration) time.Duration {
	elapsed := max(now-b.at, 0)
	return max(b.level-elapsed, 0)
}

// Fits reports whether Take would accept n units. It changes nothing.
func (b *Bucket) Fits(limit Limit, n int, now time.Duration) bool {
	return limit.PerSecond <= 0 || b.levelAt(now)+limit.cost(n) <= limit.Burst
}

// Take adds n units if they all fit, and reports whether they did.
func (b *Bucket) Take(limit Limit, n int, now time.Duration) bool {
	if limit.PerSecond <= 0 {
		return true
	}
	b.level, b.at = b.levelAt(now), now
	filled := b.level + limit.cost(n)
	if filled > limit.Burst {
		return false
	}
	b.level = filled
	return true
}
