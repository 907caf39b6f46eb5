package cellmap

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/kv"
)

// ErrFenced says that the other servers have taken this one for dead.
var ErrFenced = errors.New("the world's other game servers have taken this one for dead, and go on from its last checkpoint; start it again to rejoin")

// Config configures an [Agent]. Every server of a world must have the same grid and tick rate.
type Config struct {
	ID       feed.ID
	Name     string
	Grid     Grid
	TickRate int
	// Lease is how long a server may be silent before it is taken for dead. Zero means 2 s.
	Lease time.Duration
	// CoolDown is the least time between two moves of cells for the sake of balance. Zero means 10 s.
	CoolDown time.Duration
	// Hears reports whether another server has been heard on the bus within a time.
	Hears func(id feed.ID, within time.Duration) bool
}

// An Agent is one server's part in keeping the map. It belongs to one goroutine.
type Agent struct {
	// Lease is the server's to keep up to date, but for its Dead, Clean and Checkpoint.
	Lease Lease

	config Config
	store  kv.Store
	tasks  []*task
	steps  uint64
	now    time.Time
	steady time.Duration
	err    error

	current  *Map
	revision uint64
	rumoured uint64 // a revision that another has
	joined   bool

	written       Lease // as the store is known to have had it
	leaseRevision uint64
	hurry         bool
	// Its lease has been renewed without a gap from one time to the other.
	renewedSince, renewedAt time.Duration

	committing bool
	blobs      map[string][]byte // nil for one that is being read
	coordinator
}

// NewAgent starts to join a world. The caller must stop it.
func NewAgent(store kv.Store, config Config) *Agent {
	config.Lease, config.CoolDown = cmp.Or(config.Lease, 2*time.Second), cmp.Or(config.CoolDown, 10*time.Second)
	a := &Agent{config: config, store: store, blobs: map[string][]byte{}}
	a.start((*task).keepLease)
	a.start((*task).followMap)
	a.start((*task).coordinate)
	return a
}

// pace is what its pauses are parts of. A long lease makes nothing else slower.
func (a *Agent) pace() time.Duration { return min(a.config.Lease, 2*time.Second) }

// Step goes on with all that is under way. Steady is the time on a clock that never steps.
func (a *Agent) Step(now time.Time, steady time.Duration) {
	a.now, a.steady = now, steady
	a.steps++
	for _, t := range slices.Clone(a.tasks) {
		if _, more := t.next(); !more {
			a.tasks = slices.DeleteFunc(a.tasks, func(other *task) bool { return other == t })
		}
	}
	if a.err != nil {
		a.Stop()
	}
}

// Stop ends its work, with no word to the store.
func (a *Agent) Stop() {
	for _, t := range a.tasks {
		t.stop()
	}
	a.tasks = nil
}

// Err returns why the server cannot be a part of the world, or nil.
func (a *Agent) Err() error { return a.err }

// Map returns the latest that has the server as a member, or nil before that. It never changes.
func (a *Agent) Map() (m *Map, revision uint64) {
	if !a.joined {
		return nil, 0
	}
	return a.current, a.revision
}

// HearOf has the map read soon, if another server knows of a later revision.
func (a *Agent) HearOf(revision uint64) { a.rumoured = max(a.rumoured, revision) }

// Hurry has the lease written soon.
func (a *Agent) Hurry() { a.hurry = true }

func (t *task) keepLease() {
	for t.err == nil && !t.written.Dead {
		lease := t.Lease
		t.hurry = false
		wait := time.Duration(0)
		if result := t.do(kv.Request{Kind: kv.Put, Key: LeaseKey(t.config.ID), Value: encode(lease), Revision: t.leaseRevision}); result.Err == nil {
			t.noteRenewal(lease, result.Revision)
			wait = t.pace() / 4
		} else {
			t.rereadLease()
		}
		if !t.pause(wait, func() bool { return t.hurry }) {
			return
		}
	}
}

func (a *Agent) noteRenewal(lease Lease, revision uint64) {
	if a.leaseRevision == 0 || a.steady-a.renewedAt > a.config.Lease*3/4 {
		a.renewedSince = a.steady
	}
	a.written, a.leaseRevision, a.renewedAt = lease, revision, a.steady
}

// rereadLease is for a write that has failed. It may have happened, or the server may be dead.
func (t *task) rereadLease() {
	result := t.do(kv.Request{Kind: kv.Get, Key: LeaseKey(t.config.ID)})
	var lease Lease
	switch {
	case result.Err != nil || result.Revision <= t.leaseRevision || json.Unmarshal(result.Value, &lease) != nil:
	case lease.Dead && !lease.Clean:
		t.err = ErrFenced
	default:
		t.written, t.leaseRevision = lease, result.Revision
	}
}

func (t *task) followMap() {
	t.until(func() bool { return t.leaseRevision != 0 })
	for t.err == nil {
		switch result := t.do(kv.Request{Kind: kv.Get, Key: MapKey}); {
		case result.Err == nil && result.Revision > t.revision:
			m, err := ReadMap(result.Value)
			if t.err = cmp.Or(t.err, err); err == nil {
				t.adopt(m, result.Revision)
			}
		case errors.Is(result.Err, kv.ErrNotFound) && t.current == nil:
			t.current = newMap(t.config.Grid, t.config.TickRate)
		}
		if !t.joined && t.current != nil && t.err == nil {
			t.join()
		}
		if !t.pause(t.pace()/4, func() bool { return t.rumoured > t.revision || !t.joined }) {
			return
		}
	}
}

func (a *Agent) adopt(m *Map, revision uint64) {
	if revision <= a.revision {
		return
	}
	switch isMember := m.Member(a.config.ID) != nil; {
	case isMember || !a.joined:
		a.current, a.revision, a.joined = m, revision, isMember
	case a.Lease.Dead: // it has resigned, and the others have seen so before it
		a.written.Dead = true
	default:
		a.err = ErrFenced
	}
}

func (t *task) join() {
	m, c := t.current.clone(), t.config
	switch {
	case m.Grid != c.Grid:
		t.err = fmt.Errorf("the world has the cells %+v, and this server is given %+v; give every server the world's bounds and cell size", m.Grid, c.Grid)
	case m.Clock.TickRate != c.TickRate:
		t.err = fmt.Errorf("the world has a tick rate of %d, and this server's policy %d; they must be the same", m.Clock.TickRate, c.TickRate)
	default:
		if t.err = m.add(c.ID, c.Name); t.err == nil {
			t.replace(m, t.revision)
		}
	}
}

// replace reports whether the map that was made from a revision is now the world's.
func (t *task) replace(m *Map, revision uint64) bool {
	result := t.do(kv.Request{Kind: kv.Put, Key: MapKey, Value: encode(m), Revision: revision})
	if result.Err != nil {
		t.HearOf(revision + 1)
		return false
	}
	t.adopt(m, result.Revision)
	return true
}

// IsCommitting reports whether a checkpoint is on its way to the store.
func (a *Agent) IsCommitting() bool { return a.committing }

// Committed returns the last checkpoint that is sure to be the server's.
func (a *Agent) Committed() Checkpoint { return a.written.Checkpoint }

// Commit stores a checkpoint, names it in the lease, and deletes the one before. It takes one at a
// time. With last, the server then resigns: the others take it for dead, and lose nothing.
func (a *Agent) Commit(checkpoint Checkpoint, data []byte, last bool) {
	before := a.Lease.Checkpoint.Serial
	a.committing, checkpoint.Serial = true, before+1
	a.start(func(t *task) {
		for t.do(kv.Request{Kind: kv.WriteBlob, Key: CheckpointKey(a.config.ID, checkpoint.Serial), Value: data}).Err != nil {
			if !t.pause(a.pace()/8, nil) {
				return
			}
		}
		a.Lease.Checkpoint, a.Lease.Dead, a.Lease.Clean, a.hurry = checkpoint, last, last, true
		if t.until(func() bool { return a.written.Checkpoint == checkpoint || a.written.Dead }) {
			a.committing = false
		}
		for tries := 0; before != 0 && a.written.Checkpoint == checkpoint && tries < 8; tries++ {
			if t.do(kv.Request{Kind: kv.DeleteBlob, Key: CheckpointKey(a.config.ID, before)}).Err == nil {
				return
			}
		}
	})
}

// HasResigned reports whether the last checkpoint is the server's.
func (a *Agent) HasResigned() bool { return a.written.Dead }

// Fetch returns a dead server's checkpoint, or false until that has been read.
func (a *Agent) Fetch(grave Grave) (data []byte, ok bool) {
	key := CheckpointKey(grave.ID, grave.Checkpoint)
	data, asked := a.blobs[key]
	if asked {
		return data, data != nil
	}
	a.blobs[key] = nil
	a.start(func(t *task) {
		result := t.do(kv.Request{Kind: kv.ReadBlob, Key: key})
		if _, wanted := a.blobs[key]; wanted && result.Err == nil {
			a.blobs[key] = append([]byte{}, result.Value...)
		} else if t.pause(a.pace()/8, nil) {
			delete(a.blobs, key)
		}
	})
	return nil, false
}

// DropFetched lets go of the checkpoints that have been read.
func (a *Agent) DropFetched() { clear(a.blobs) }
