package service

import (
	"context"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/repgraph/repgraph/inspect"
)

// A session is a world with the stream that owns it.
type session struct {
	name  string
	world *world
	end   context.CancelCauseFunc // ends the stream, with that status
}

// visit runs f between the world's batches.
func (s *session) visit(f func()) {
	s.world.mu.Lock()
	defer s.world.mu.Unlock()
	f()
}

// sessions finds the open worlds by name, and keeps the inspector's list the same.
type sessions struct {
	limit     int
	inspector *inspect.Handler
	mu        sync.Mutex
	byName    map[string]*session
}

func (t *sessions) add(s *session, replace bool) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch old := t.byName[s.name]; {
	case old != nil && !replace:
		return status.Errorf(codes.AlreadyExists, `world %q is open; choose another name, or set "replace"`, s.name)
	case old != nil:
		old.end(status.Errorf(codes.Aborted, "another stream has replaced world %q", s.name))
		t.inspector.Remove(s.name)
	case len(t.byName) >= t.limit:
		return status.Errorf(codes.ResourceExhausted, "this service can have %d worlds; close one, or raise --max-worlds", t.limit)
	}
	if err := t.inspector.AddNamedGraph(s.name, s.world.graph, s.visit, gameNames{s.world}); err != nil {
		return status.Error(codes.Internal, err.Error())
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
		t.inspector.Remove(s.name)
	}
}

func (t *sessions) count() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.byName)
}

func (t *sessions) find(name string) *session {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byName[name]
}
