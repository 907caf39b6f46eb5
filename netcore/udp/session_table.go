package udp

import (
	"math/rand/v2"
	"sync"
)

// A sessionTable finds a listener's sessions by their link IDs. Every reader
// looks in it for every datagram, so looking takes no lock.
type sessionTable struct{ byID sync.Map }

// find returns nil if no session has the ID.
func (t *sessionTable) find(id uint32) *session {
	found, _ := t.byID.Load(id)
	s, _ := found.(*session)
	return s
}

func (t *sessionTable) add(s *session)    { t.byID.Store(s.keys.id, s) }
func (t *sessionTable) remove(s *session) { t.byID.Delete(s.keys.id) }

func (t *sessionTable) all() (sessions []*session) {
	for _, s := range t.byID.Range {
		sessions = append(sessions, s.(*session))
	}
	return sessions
}

// unusedID stays right until the next session is added.
func (t *sessionTable) unusedID() uint32 {
	for {
		if id := rand.Uint32(); t.find(id) == nil {
			return id
		}
	}
}
