package workers_test

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/repgraph/repgraph/internal/workers"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestEachIndexIsDoneOnceAndEachWorkerDoesOneThingAtATime(t *testing.T) {
	var p workers.Pool
	for round := range 3000 {
		size, n, step := 1+round%5, round%131, 1+round%7
		done, busy := make([]int, n), make([]atomic.Bool, size)
		p.Do(size, n, step, func(worker, from, to int) {
			if busy[worker].Swap(true) {
				t.Errorf("round %d: worker %d runs twice at once", round, worker)
			}
			for i := from; i < to; i++ {
				done[i]++
			}
			busy[worker].Store(false)
		})
		for i, times := range done {
			if times != 1 {
				t.Fatalf("round %d: index %d was done %d times", round, i, times)
			}
		}
	}
}

func TestTheCallerWaitsForAHelperThatHasBegun(t *testing.T) {
	var (
		p        workers.Pool
		begun    sync.WaitGroup
		finished int
	)
	begun.Add(2)
	p.Do(2, 2, 1, func(worker, _, _ int) {
		begun.Done()
		begun.Wait()
		var slow atomic.Int64
		for worker == 1 && slow.Add(1) < 1<<21 { // longer than the caller spins
			finished = int(slow.Load())
		}
	})
	if finished != 1<<21-1 {
		t.Errorf("Do returned with the helper at %d", finished)
	}
}

// That is what t.Fatal does, in the function that a game's test gives to a step.
func TestAHelperWhoseGoroutineExitsIsNotWaitedFor(*testing.T) {
	var (
		p     workers.Pool
		begun sync.WaitGroup
	)
	begun.Add(2)
	p.Do(2, 2, 1, func(worker, _, _ int) {
		begun.Done()
		begun.Wait()
		if worker == 1 {
			runtime.Goexit()
		}
	})
}
