package graph

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/repgraph/repgraph/internal/bucket"
	"github.com/repgraph/repgraph/internal/guard"
)

// maxFaults is how many faults of one frame are kept with their stacks. A bug in
// a predicate can cause one for every actor on every connection.
const maxFaults = 16

// faultLog holds the faults since the last step, and says where they go.
type faultLog struct {
	mu      sync.Mutex // workers add to it
	pending []error
	omitted int

	hooks   []func(error)
	printed bucket.Bucket
}

// OnFault has f called with each error that has no caller to go to: a panic,
// with its stack, in a predicate, a node, an observer or a probe. It is called
// as the next step ends, on the goroutine that steps, and may change the graph.
// Past 16 in a frame, one more error counts the rest. With no f, faults go to
// standard error, about one a second at most.
func (g *Graph) OnFault(f func(error)) { g.faults.hooks = append(g.faults.hooks, f) }

// addPanic keeps what recover returned. The deferred function must call it.
func (l *faultLog) addPanic(in string, value any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.pending) == maxFaults {
		l.omitted++
		return
	}
	l.pending = append(l.pending, guard.Recovered(in, value))
}

// catch, when deferred, turns a panic in the game's code into a fault.
func (l *faultLog) catch(in string) {
	if value := recover(); value != nil {
		l.addPanic(in, value)
	}
}

func (g *Graph) reportFaults() {
	l := &g.faults
	faults := l.pending
	if l.omitted > 0 {
		faults = append(faults, fmt.Errorf("%d more panics in the same frame are left out", l.omitted))
	}
	l.pending, l.omitted = nil, 0
	for _, err := range faults {
		for _, f := range l.hooks {
			f(err)
		}
		if len(l.hooks) == 0 {
			l.print(err, time.Duration(g.frame)*(time.Second/time.Duration(g.config.TickRate)))
		}
	}
}

func (l *faultLog) print(err error, gameTime time.Duration) {
	if l.printed.Take(bucket.Limit{PerSecond: 1, Burst: 5 * time.Second}, 1, gameTime) {
		fmt.Fprintln(os.Stderr, "repgraph:", err)
	}
}
