package reference

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/repgraph/repgraph/benchmarks/workload"
)

const (
	cullDistance = workload.CullDistance
	closeFrames  = workload.CloseFrames
	ackDelay     = workload.AckDelay
	packetBytes  = 1200
	warmUp       = 60 // frames

	maxActors, maxSide = 1 << 20, 20_000 // what the records can hold
)

// An Engine names one of the loops.
type Engine string

// The engines.
const (
	Polling  Engine = "polling"
	BareLoop Engine = "bare loop"
)

// A loop writes one frame for every connection, after the world has stepped.
type loop interface {
	frame(frame uint32, out *sink)
}

// A Result is what a run measured. Times are in milliseconds, Updates and
// Packets are for a frame, and Bytes is for a connection and frame.
type Result struct {
	FrameP50, FrameP99      float64
	Updates, Packets, Bytes float64
}

// Run times so many frames, after a warm-up. It fails if what connection 0
// decodes does not match the world.
func Run(ctx context.Context, engine Engine, size workload.Size, frames int) (Result, error) {
	if frames < 1 || size.Conns < 1 || size.Conns > size.Movers || size.Actors > maxActors || size.Side > maxSide {
		return Result{}, fmt.Errorf("%s needs a frame, pawns that move, at most %d actors and a side of at most %d", engine, maxActors, maxSide)
	}
	w := workload.New(size)
	switch engine {
	case Polling:
		return measure(ctx, w, newPolling(w), frames)
	case BareLoop:
		return measure(ctx, w, newBareLoop(w), frames)
	}
	return Result{}, fmt.Errorf("there is no engine %q, only %q and %q", engine, Polling, BareLoop)
}

func measure(ctx context.Context, w *workload.World, l loop, frames int) (Result, error) {
	const framesPerCheck = 30
	_, sleepersStay := l.(*polling)
	out, client := newSink(), newReplica()
	var ms []float64
	for frame := 1; frame <= warmUp+frames; frame++ {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		w.Step()
		start := time.Now()
		l.frame(uint32(frame), out)
		ms = append(ms, time.Since(start).Seconds()*1000)
		client.apply(&out.first)
		if frame%framesPerCheck == 0 || frame == warmUp+frames {
			if err := client.check(w, sleepersStay); err != nil {
				return Result{}, fmt.Errorf("frame %d: %w", frame, err)
			}
		}
		if frame == warmUp {
			ms, out.updates, out.bytes, out.packets = nil, 0, 0, 0
		}
	}
	return out.result(ms, w.Conns), nil
}

// result takes the times of the frames that the sink has counted.
func (s *sink) result(ms []float64, conns int) Result {
	frames := len(ms)
	slices.Sort(ms)
	mean := func(total int) float64 { return float64(total) / float64(frames) }
	return Result{
		FrameP50: ms[frames/2], FrameP99: ms[frames*99/100],
		Updates: mean(s.updates), Packets: mean(s.packets), Bytes: mean(s.bytes) / float64(conns),
	}
}
