package service

import (
	"context"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// A session is a world with the stream that owns it.
type session struct {
	name  string
	world *world
	end   context.CancelCauseFunc // ends the stream, with that status
}

// sessions finds the open worlds by name.
type sessions struct {
	limit  int
	mu     sync.Mutex
	byName map[string]*session
}

func (t *sessions) add(s *session, replace bool) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch old := t.byName[s.name]; {
	case old != nil && !replace:
		return status.Errorf(codes.AlreadyExists, `world %q is open; choose another name, or set "replace"`, s.name)
	case old != nil:
		old.end(status.Errorf(codes.Aborted, "another stream has replaced world %q", s.name))
	case len(t.byName) >= t.limit:
		return status.Errorf(codes.ResourceExhausted, "this service can have %d worlds; close one, or raise --max-worlds", t.limit)
	}
	t.byName[s.name] = s
	return nil
}

// remove forgets a session, unless another has replaced it.
func (t *sessions) remove(s *session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byName[s.name] == s {
		delete(t.byName, s.name)
	}
}

func (t *sessions) find(name string) *session {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byName[name]
}
