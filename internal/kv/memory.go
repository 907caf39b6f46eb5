package kv

import (
	"errors"
	"maps"
	"math/rand/v2"
	"time"
)

// Memory is a store with no clock of its own. The same seed and the same requests give the same
// faults. It belongs to one goroutine.
type Memory struct {
	// Down has every request fail.
	Down bool

	random   *rand.Rand
	revision uint64
	values   map[string][]Result // the last few, oldest first
	blobs    map[string][]byte
}

// NewMemory returns an empty one.
func NewMemory(seed uint64) *Memory {
	return &Memory{random: rand.New(rand.NewPCG(seed, 0x6b76)), values: map[string][]Result{}, blobs: map[string][]byte{}}
}

// Blobs returns how many it holds.
func (m *Memory) Blobs() int { return len(m.blobs) }

// Contents returns every value and every blob.
func (m *Memory) Contents() map[string][]byte {
	contents := maps.Clone(m.blobs)
	for key := range m.values {
		contents[key], _ = m.Peek(key)
	}
	return contents
}

// Peek returns what a key truly holds, whatever the faults.
func (m *Memory) Peek(key string) (value []byte, ok bool) {
	if history := m.values[key]; history != nil {
		return history[len(history)-1].Value, true
	}
	return nil, false
}

// A Client is a [Store] on a memory.
type Client struct {
	// These are chances, from 0 to 1: of a stale read, and of a request that fails, before or after its effect.
	Stale, Failure float64
	// A request takes up to Delay, and takes effect as it ends.
	Delay time.Duration
	// Cut has every request of this client's fail.
	Cut bool

	memory *Memory
}

// NewClient returns one that has no faults.
func (m *Memory) NewClient() *Client { return &Client{memory: m} }

var errUnreachable = errors.New("the store does not answer")

// Start implements [Store].
func (c *Client) Start(r Request) Operation {
	var due time.Time
	return func(now time.Time) (Result, bool) {
		if due.IsZero() {
			due = now.Add(time.Duration(c.memory.random.Int64N(int64(c.Delay) + 1)))
		}
		if now.Before(due) {
			return Result{}, false
		}
		if c.Cut || c.memory.Down || c.chance(c.Failure/2) {
			return Result{Err: errUnreachable}, true
		}
		result := c.memory.do(r, c.chance(c.Stale))
		if c.chance(c.Failure / 2) {
			result = Result{Err: errUnreachable}
		}
		return result, true
	}
}

func (c *Client) chance(p float64) bool { return p > 0 && c.memory.random.Float64() < p }

func (m *Memory) do(r Request, stale bool) Result {
	history := m.values[r.Key]
	if history == nil {
		history = []Result{{Err: ErrNotFound}}
	}
	latest := history[len(history)-1]
	switch r.Kind {
	case Get:
		if stale {
			return history[m.random.IntN(len(history))]
		}
		return latest
	case Put:
		if r.Revision != latest.Revision {
			return Result{Err: ErrConflict}
		}
		m.revision++
		m.values[r.Key] = append(history[max(len(history)-3, 0):], Result{Value: r.Value, Revision: m.revision})
		return Result{Revision: m.revision}
	case Delete:
		delete(m.values, r.Key)
	case ReadBlob:
		if blob, ok := m.blobs[r.Key]; ok && !stale {
			return Result{Value: blob}
		}
		return Result{Err: ErrNotFound}
	case WriteBlob:
		m.blobs[r.Key] = r.Value
	case DeleteBlob:
		delete(m.blobs, r.Key)
	}
	return Result{}
}
