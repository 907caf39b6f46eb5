package udp

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
)

// A sessionTable finds a listener's sessions by their link IDs. Every reader
// looks in it for every datagram, so looking takes no lock.
//
// An ID's low bits are its slot, and an ID is chosen so that its slot is free.
// IDs that differ in those bits also differ in one bit more, so the table can double.
type sessionTable struct {
	slots atomic.Pointer[sessionSlots] // replaced as the table grows

	mu    sync.Mutex // for changes
	count int
}

// The length of sessionSlots is a power of two, and at most half of them are in use.
type sessionSlots []atomic.Pointer[session]

func (s sessionSlots) of(id uint32) *atomic.Pointer[session] { return &s[id&uint32(len(s)-1)] }

func newSessionTable() *sessionTable {
	t := new(sessionTable)
	t.slots.Store(new(make(sessionSlots, 64)))
	return t
}

// find returns nil if no session has the ID.
func (t *sessionTable) find(id uint32) *session {
	s := t.slots.Load().of(id).Load()
	if s == nil || s.keys.id != id {
		return nil
	}
	return s
}

// unusedID returns a random ID for the next session that is added.
func (t *sessionTable) unusedID() uint32 {
	for {
		if id := rand.Uint32(); t.slots.Load().of(id).Load() == nil {
			return id
		}
	}
}

func (t *sessionTable) add(s *session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	slots := *t.slots.Load()
	slots.of(s.keys.id).Store(s)
	t.count++
	if 2*t.count <= len(slots) {
		return
	}
	larger := make(sessionSlots, 2*len(slots))
	for _, s := range t.all() {
		larger.of(s.keys.id).Store(s)
	}
	t.slots.Store(&larger)
}

func (t *sessionTable) remove(s *session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.slots.Load().of(s.keys.id).CompareAndSwap(s, nil) {
		t.count--
	}
}

func (t *sessionTable) all() (sessions []*session) {
	slots := *t.slots.Load()
	for i := range slots {
		if s := slots[i].Load(); s != nil {
			sessions = append(sessions, s)
		}
	}
	return sessions
}
