package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/repgraph/repgraph/netcore"
)

var errTooSlow = errors.New("the admission hook gave no answer within Admission.HookTimeout")

// A hookRunner runs the game's admission hook, which may be slow, stuck or broken: only
// so many calls run at once, and none is waited for past its timeout.
type hookRunner struct {
	hook    netcore.Hook // nil admits anyone
	timeout time.Duration
	running chan struct{} // holds a value for each call
}

type verdict struct {
	identity string
	err      error
}

func newHookRunner(rules netcore.Admission) hookRunner {
	return hookRunner{
		hook:    rules.Hook,
		timeout: cmp.Or(rules.HookTimeout, 5*time.Second),
		running: make(chan struct{}, cmp.Or(rules.MaxHooks, 256)),
	}
}

func (r hookRunner) ask(ctx context.Context, applicant netcore.Applicant) (identity string, err error) {
	if r.hook == nil {
		return "", nil
	}
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	select {
	case r.running <- struct{}{}:
		answer := make(chan verdict, 1)
		go r.run(ctx, applicant, answer)
		select {
		case v := <-answer:
			if ctx.Err() == nil {
				return v.identity, v.err
			}
		case <-ctx.Done():
		}
	case <-ctx.Done():
	}
	return "", errTooSlow
}

// run calls the hook. A token that makes it panic must not stop the server.
func (r hookRunner) run(ctx context.Context, applicant netcore.Applicant, answer chan<- verdict) {
	defer func() {
		if problem := recover(); problem != nil {
			answer <- verdict{err: fmt.Errorf("the admission hook panicked: %v\n%s", problem, debug.Stack())}
		}
		<-r.running
	}()
	identity, err := r.hook(ctx, applicant)
	answer <- verdict{identity, err}
}

// stop takes the place of each call as it ends, so that no other starts. It
// reports whether all ended in time.
func (r hookRunner) stop(patience time.Duration) bool {
	deadline := time.After(patience)
	for range cap(r.running) {
		select {
		case r.running <- struct{}{}:
		case <-deadline:
			return false
		}
	}
	return true
}
