package cellmap

import (
	"errors"
	"iter"
	"time"

	"github.com/repgraph/repgraph/internal/kv"
)

// A task is a coroutine that goes on a little in each of an agent's steps. So it reads as if it
// waited for the store, yet it runs on the agent's goroutine, and the same on every run.
type task struct {
	*Agent
	yield   func(struct{}) bool
	next    func() (struct{}, bool)
	stop    func()
	stopped bool
}

var errStopped = errors.New("the agent has stopped")

func (a *Agent) start(body func(*task)) {
	t := &task{Agent: a}
	t.next, t.stop = iter.Pull(func(yield func(struct{}) bool) {
		t.yield = yield
		body(t)
	})
	a.tasks = append(a.tasks, t)
}

// until waits for a condition, and reports false if the task has been stopped.
func (t *task) until(condition func() bool) bool {
	for !t.stopped && !condition() {
		t.stopped = !t.yield(struct{}{})
	}
	return !t.stopped
}

// pause waits at least for the next step, and then for a time or for a reason to go on.
func (t *task) pause(d time.Duration, sooner func() bool) bool {
	step, end := t.steps, t.steady+d
	return t.until(func() bool { return t.steps > step && (t.steady >= end || sooner != nil && sooner()) })
}

// doAll makes requests at once, and waits for all their results.
func (t *task) doAll(requests ...kv.Request) []kv.Result {
	results, operations := make([]kv.Result, len(requests)), make([]kv.Operation, len(requests))
	for i, r := range requests {
		results[i].Err = errStopped
		if !t.stopped {
			operations[i] = t.store.Start(r)
		}
	}
	t.until(func() bool {
		all := true
		for i, operation := range operations {
			if operation == nil {
				continue
			}
			if result, done := operation(t.now); done {
				results[i], operations[i] = result, nil
			} else {
				all = false
			}
		}
		return all
	})
	return results
}

func (t *task) do(r kv.Request) kv.Result { return t.doAll(r)[0] }
