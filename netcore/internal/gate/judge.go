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

// A judge runs the game's admission hook, which may be slow, stuck or broken: only
// so many calls run at once, and none is waited for past its timeout.
type judge struct {
	hook    netcore.Hook // nil admits anyone
	timeout time.Duration
	running chan struct{} // holds a value for each call
}

type verdict struct {
	identity string
	err      error
}

func newJudge(rules netcore.Admission) judge {
	return judge{
		hook:    rules.Hook,
		timeout: cmp.Or(rules.HookTimeout, 5*time.Second),
		running: make(chan struct{}, cmp.Or(rules.MaxHooks, 256)),
	}
}

func (j judge) ask(ctx context.Context, applicant netcore.Applicant) (identity string, err error) {
	if j.hook == nil {
		return "", nil
	}
	ctx, cancel := context.WithTimeout(ctx, j.timeout)
	defer cancel()
	select {
	case j.running <- struct{}{}:
		answer := make(chan verdict, 1)
		go j.run(ctx, applicant, answer)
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
func (j judge) run(ctx context.Context, applicant netcore.Applicant, answer chan<- verdict) {
	defer func() {
		if problem := recover(); problem != nil {
			answer <- verdict{err: fmt.Errorf("the admission hook panicked: %v\n%s", problem, debug.Stack())}
		}
		<-j.running
	}()
	identity, err := j.hook(ctx, applicant)
	answer <- verdict{identity, err}
}

// retire takes the place of each call as it ends, so that no other starts. It
// reports whether all ended in time.
func (j judge) retire(patience time.Duration) bool {
	deadline := time.After(patience)
	for range cap(j.running) {
		select {
		case j.running <- struct{}{}:
		case <-deadline:
			return false
		}
	}
	return true
}
