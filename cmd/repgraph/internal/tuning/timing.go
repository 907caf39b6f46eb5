package tuning

import (
	"context"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/repgraph/repgraph/benchmarks"
	"github.com/repgraph/repgraph/internal/introspect"
)

// time adds to a result what its frames take. Reading the count of allocations stops the program, so
// that is done in the last few, which are not timed.
func (m *match) time(ctx context.Context, p *introspect.PolicyFile, result *Result) error {
	r, err := m.start(introspect.RerunConfig{Policy: p, Workers: m.config.Workers})
	if err != nil {
		return err
	}
	runtime.GC() // of the last run's garbage
	serve := r.Serve
	if m.config.CPUProfile != nil {
		if err := pprof.StartCPUProfile(m.config.CPUProfile); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
		serve = func() { pprof.Do(ctx, pprof.Labels("part", "server"), func(context.Context) { r.Serve() }) }
	}
	counted := min(m.frames/20, 60)
	var ms []float64
	var before, after runtime.MemStats
	err = m.play(ctx, r, func(frame int) {
		switch {
		case frame < 0:
			r.Serve()
		case frame < m.frames-counted:
			start := time.Now()
			serve()
			ms = append(ms, time.Since(start).Seconds()*1000)
			at := &result.timeline[m.momentOf(frame)]
			at.slowestMS = max(at.slowestMS, ms[frame])
		default:
			runtime.ReadMemStats(&before)
			r.Serve()
			runtime.ReadMemStats(&after)
			result.Allocs += float64(after.Mallocs-before.Mallocs) / float64(counted)
		}
	})
	if err != nil {
		return err
	}
	slices.Sort(ms)
	result.FrameP50, result.FrameP99 = ms[len(ms)/2], ms[len(ms)*99/100]
	result.Workers, result.PeakRSS = r.Server().Graph().Workers(), benchmarks.PeakRSS()
	return nil
}
