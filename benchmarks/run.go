package benchmarks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

// Config says what to time.
type Config struct {
	_ [0]func()

	// Workload is one of [Workloads].
	Workload string
	// Workers is the server's. Zero means one for each processor.
	Workers int
	// Frames is how many are timed, after a warm-up. Zero means 300.
	Frames int
	// Loss is the share of packets that is lost in each direction. Zero means
	// the workload's own, which is 1% for game and fleet, and otherwise none.
	Loss float64

	// Scale multiplies the world's area and all that is in it. Zero means 1.
	Scale float64
	// Conns replaces the workload's number of connections, unless it is zero.
	Conns int
	// FarActors adds so many still actors, out of every viewer's range.
	FarActors int

	// Policy replaces the workload's own, unless it is nil.
	Policy *policy.Policy
	// Classes names the classes that the world's actors have.
	Classes Classes
	// Prepare, if set, is given the server before its world is spawned.
	Prepare func(*replication.Server)
	// CPUProfile, if set, gets a profile of the timed frames. The server's
	// samples have the label part=server.
	CPUProfile io.Writer
}

// Classes are the names by which a policy knows a workload's actors.
type Classes struct {
	_ struct{}

	// Pawn is the connections' own. Empty means "Player".
	Pawn string
	// Mover is the others that walk. Empty means "Creature".
	Mover string
	// Still is the rest. Empty means "Chest".
	Still string
}

// A Result is what a run measured.
type Result struct {
	_ struct{}

	Workload string `json:"workload"`
	Engine   string `json:"engine"`
	Workers  int    `json:"workers"`
	Conns    int    `json:"connections"`
	Actors   int    `json:"actors"`
	Frames   int    `json:"frames"`

	FrameP50 float64 `json:"frame_ms_p50"`
	FrameP99 float64 `json:"frame_ms_p99"`
	// Updates includes enters.
	Updates int     `json:"updates_per_frame"`
	Packets int     `json:"packets_per_frame"`
	Bytes   float64 `json:"bytes_per_connection_frame"`
	// BytesPerUpdate is all bytes sent, headers and calls included, over Updates.
	BytesPerUpdate float64 `json:"bytes_per_update"`
	Allocs         float64 `json:"allocs_per_frame"`
	// LongestWait is the most frames that a due update waited for the budget.
	LongestWait int `json:"longest_wait_frames"`
	// LongestFreeze is the most frames for which a real client was shown nothing
	// new of a unit that had moved. Only game and siege measure it.
	LongestFreeze int `json:"longest_freeze_frames,omitempty"`
	// PeakRSS is the whole process's, or zero where the system does not say.
	PeakRSS float64 `json:"peak_rss_mib"`

	// JoinFrames is how long the storm's clients took to have their first views,
	// and JoinFrameMax is the slowest of those frames.
	JoinFrames   int     `json:"join_frames,omitempty"`
	JoinFrameMax float64 `json:"join_frame_ms_max,omitempty"`

	// Verified says that a sample of real clients matched the world.
	Verified bool `json:"verified"`
}

func (c Config) resolve() (Config, error) {
	const maxFrames, maxScale, maxFar = 10_000_000, 1000, 100_000_000
	switch {
	case c.Workers < 0 || c.Workers > 1024:
		return c, errors.New("the workers must be from 0 to 1,024")
	case c.Frames < 0 || c.Frames > maxFrames:
		return c, errors.New("the frames must be from 1 to 10,000,000")
	case !(c.Loss >= 0 && c.Loss <= 0.5):
		return c, errors.New("the loss must be from 0 to 0.5")
	case !(c.Scale >= 0 && c.Scale <= maxScale):
		return c, errors.New("the scale must be above 0 and at most 1,000")
	case c.Conns < 0 || c.FarActors < 0 || c.FarActors > maxFar:
		return c, errors.New("connections and far actors must be from 0 to 100,000,000")
	}
	c.Frames = cmp.Or(c.Frames, 300)
	c.Classes = Classes{Pawn: cmp.Or(c.Classes.Pawn, "Player"), Mover: cmp.Or(c.Classes.Mover, "Creature"), Still: cmp.Or(c.Classes.Still, "Chest")}
	return c, nil
}

// Validate reports what is wrong with a configuration, if anything.
func (c Config) Validate() error {
	c, err := c.resolve()
	if err == nil {
		_, err = scenarioFor(c)
	}
	return err
}

// Run times a workload. It fails if the clients do not end up with the right world.
func Run(ctx context.Context, config Config) (Result, error) {
	config, err := config.resolve()
	if err != nil {
		return Result{}, err
	}
	r, err := newRig(config)
	if err != nil {
		return Result{}, err
	}
	if err := r.warmUp(ctx); err != nil {
		return Result{}, err
	}
	runtime.GC() // of the set-up's garbage, so that no timed frame pays for it
	watch := stopwatch{ctx: ctx, labelled: config.CPUProfile != nil}
	if watch.labelled {
		if err := pprof.StartCPUProfile(config.CPUProfile); err != nil {
			return Result{}, err
		}
		defer pprof.StopCPUProfile()
	}
	result, err := r.measure(ctx, &watch)
	if err == nil {
		result.Allocs = r.allocations(min(config.Frames, 60))
	}
	if err == nil && r.latecomers > 0 {
		err = r.storm(ctx, &watch, &result)
	}
	if err == nil {
		err = r.verify(ctx)
	}
	if err != nil {
		return Result{}, err
	}
	result.PeakRSS, result.Verified = PeakRSS(), true
	return result, nil
}

// PeakRSS returns the most MiB that the process has had in memory, or zero where the system does not say.
func PeakRSS() float64 { return peakRSS() / (1 << 20) }

func (r *rig) measure(ctx context.Context, watch *stopwatch) (Result, error) {
	const framesPerCheck = 100
	g, frames := r.server.Graph(), r.config.Frames
	result := Result{Workload: r.name, Engine: "repgraph", Workers: g.Workers(), Conns: r.size.Conns, Actors: g.Stats().Actors, Frames: frames}
	before := r.server.Stats()
	for i := range frames {
		r.frame(true, watch.time)
		result.LongestWait = max(result.LongestWait, g.Stats().LongestWait)
		if i%framesPerCheck == 0 && r.prompt() && !watch.labelled {
			r.note(r.verify(ctx))
		}
		if err := cmp.Or(r.trouble, ctx.Err()); err != nil {
			return result, err
		}
	}
	after := r.server.Stats()
	slices.Sort(watch.ms)
	result.FrameP50, result.FrameP99 = watch.ms[frames/2], watch.ms[frames*99/100]
	result.Updates = int(after.Updates-before.Updates) / frames
	result.Packets = int(after.PacketsSent-before.PacketsSent) / frames
	result.Bytes = float64(after.BytesSent-before.BytesSent) / float64(frames*r.size.Conns)
	result.BytesPerUpdate = float64(after.BytesSent-before.BytesSent) / float64(max(after.Updates-before.Updates, 1))
	if game, ok := r.game.(watchedGame); ok && r.config.Policy == nil {
		result.LongestFreeze = game.longestFreeze()
		return result, result.starvation()
	}
	return result, nil
}

// starvation returns an error if an update took more than five seconds.
func (r Result) starvation() error {
	const limit = 5 * workload.TickRate
	if waited := max(r.LongestWait, r.LongestFreeze); waited > limit {
		return fmt.Errorf("a client starved: an update waited %d frames, and the limit is %d", waited, limit)
	}
	return nil
}

// allocations counts those of some further frames. Reading the count stops the
// program and cools its caches, so it cannot be done in the frames that are timed.
// It stops early once it has counted plenty, as such frames are slow.
func (r *rig) allocations(most int) float64 {
	const plenty = 200_000
	var before, after runtime.MemStats
	var total uint64
	frames := 0
	for ; frames < most && total < plenty; frames++ {
		r.frame(true, func(f func()) {
			runtime.ReadMemStats(&before)
			f()
			runtime.ReadMemStats(&after)
			total += after.Mallocs - before.Mallocs
		})
	}
	return float64(total) / float64(frames)
}

func (r *rig) storm(ctx context.Context, watch *stopwatch, result *Result) (err error) {
	if err := r.dial(r.latecomers); err != nil {
		return err
	}
	watch.ms = watch.ms[:0]
	result.JoinFrames, err = r.join(ctx, watch.time)
	if err == nil {
		result.JoinFrameMax = slices.Max(watch.ms)
	}
	return err
}

// A stopwatch records the time of what it runs.
type stopwatch struct {
	ctx      context.Context
	labelled bool
	ms       []float64
}

func (s *stopwatch) time(f func()) {
	if s.labelled {
		pprof.SetGoroutineLabels(pprof.WithLabels(s.ctx, pprof.Labels("part", "server")))
		defer pprof.SetGoroutineLabels(s.ctx)
	}
	start := time.Now()
	f()
	s.ms = append(s.ms, time.Since(start).Seconds()*1000)
}
