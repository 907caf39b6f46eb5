package sim

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// A Summary adds up the results of many runs.
type Summary struct {
	Runs, Frames int
	Reached      map[string]int
	// Violations has one for each run that failed, in order of seed.
	Violations []*Violation
}

// RunMany is [RunSeeds] from the seed of the config on.
func (s *Simulator) RunMany(ctx context.Context, config Config, runs int, progress func(*Summary)) Summary {
	return RunSeeds(ctx, config.Seed, runs, func(seed uint64) Result {
		one := config
		one.Seed = seed
		return s.Run(one)
	}, progress)
}

// RunSeeds plays so many, spread over the processors, or as many as it can until ctx
// ends. It calls progress, if that is set, after each and never twice at once.
func RunSeeds(ctx context.Context, first uint64, runs int, play func(seed uint64) Result, progress func(*Summary)) Summary {
	var (
		summary = Summary{Reached: map[string]int{}}
		mu      sync.Mutex
		started atomic.Int64
		pool    sync.WaitGroup
	)
	for range min(runtime.GOMAXPROCS(0), runs) {
		pool.Go(func() {
			for n := started.Add(1); n <= int64(runs) && ctx.Err() == nil; n = started.Add(1) {
				result := play(first + uint64(n-1))
				mu.Lock()
				summary.add(result)
				if progress != nil {
					progress(&summary)
				}
				mu.Unlock()
			}
		})
	}
	pool.Wait()
	slices.SortFunc(summary.Violations, func(a, b *Violation) int { return cmp.Compare(a.Seed, b.Seed) })
	return summary
}

func (s *Summary) add(result Result) {
	s.Runs++
	s.Frames += result.Frames
	for name, n := range result.Reached {
		s.Reached[name] += n
	}
	if result.Violation != nil {
		s.Violations = append(s.Violations, result.Violation)
	}
}
