package arena

import (
	"slices"
	"time"

	"github.com/repgraph/repgraph/replication"
)

// A Report is what an [Arena] has measured. Frames, times and bytes are those of
// play, and leave out the settling.
type Report struct {
	Bots   int `json:"bots"`
	Actors int `json:"actors"`
	// Held is how many actors a bot holds, on average.
	Held   float64 `json:"actors_per_bot"`
	Frames int     `json:"frames"`
	// These cover the server's side of a frame, with the game's own code.
	FrameP50 float64 `json:"frame_ms_p50"`
	FrameP99 float64 `json:"frame_ms_p99"`
	Bytes    float64 `json:"bytes_per_connection_frame"`
	Reloads  int     `json:"policy_reloads"`
	Events

	// The rest is set by [Arena.Settle].
	Converged     int      `json:"converged"`
	SettleSeconds float64  `json:"settle_seconds"`
	Mismatches    []string `json:"mismatches,omitempty"`
}

// A tally is the counts behind a report, in fixed memory.
type tally struct {
	frames, connectionFrames int
	times                    [1 << 14]time.Duration // of the latest frames
	bytes                    uint64
	reloads                  int
	departed                 Events
}

func (t *tally) frame(took time.Duration, stats replication.ServerStats) {
	t.times[t.frames%len(t.times)] = took
	t.frames++
	t.connectionFrames += stats.Connections
	t.bytes = stats.BytesSent
}

// Report returns the figures so far.
func (a *Arena) Report() Report {
	t := &a.tally
	r := Report{
		Bots: len(a.bots), Actors: a.server.Stats().Objects, Frames: t.frames,
		Bytes: float64(t.bytes) / float64(max(t.connectionFrames, 1)), Reloads: t.reloads, Events: t.departed,
	}
	if times := slices.Sorted(slices.Values(t.times[:min(t.frames, len(t.times))])); len(times) > 0 {
		r.FrameP50 = times[len(times)/2].Seconds() * 1000
		r.FrameP99 = times[len(times)*99/100].Seconds() * 1000
	}
	for _, b := range a.bots {
		r.add(b.seen)
		r.Held += float64(b.client.Stats().Replicas) / float64(len(a.bots))
	}
	return r
}
