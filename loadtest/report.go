package loadtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// A Report is what the bots have measured since the first dialled.
type Report struct {
	_ struct{}

	Elapsed time.Duration `json:"elapsed_ns"`
	// Bots is how many were asked for. Joined counts those that got their whole first view,
	// and Failed those that ended before it. Any others were still joining.
	Bots   int `json:"bots"`
	Joined int `json:"joined"`
	Failed int `json:"failed"`
	// Dropped counts those that joined, and whose connection ended before the test did.
	Dropped int `json:"dropped"`
	// Failures and Drops count those bots by reason.
	Failures map[string]int `json:"failures"`
	Drops    map[string]int `json:"drops"`

	// JoinTime runs from a bot's dial until its first view is whole.
	JoinTime Spread `json:"join_time"`
	// RoundTrip is each bot's smoothed round trip, in each of its frames.
	RoundTrip Spread `json:"round_trip"`
	// Staleness is the age of the newest frame that a bot has, in each of its frames. A
	// server with nothing to tell a bot sends it a frame only every 500 ms.
	Staleness Spread `json:"staleness"`
	// UpdateGaps has, by class, the time between two changes of one object, as the first eight bots saw it.
	UpdateGaps map[string]Spread `json:"update_gaps"`

	// TickRate is the frames a second that the server means to run, and FrameRate those that it ran.
	TickRate  int     `json:"tick_rate"`
	FrameRate float64 `json:"frame_rate"`
	// BotsLate is the share of the bots' own frames that began over a frame late. Unless it is
	// near zero, their machine is overloaded, and the times above are partly its doing.
	BotsLate float64 `json:"bots_late"`

	// These are sums over the bots, as in netcore.Stats.
	BytesReceived   uint64 `json:"bytes_received"`
	BytesSent       uint64 `json:"bytes_sent"`
	PacketsReceived uint64 `json:"packets_received"`
	PacketsSent     uint64 `json:"packets_sent"`
	PacketsLost     uint64 `json:"packets_lost"`
	Malformed       uint64 `json:"malformed"`
	// ReceiveRate and SendRate are the bytes a second of an average bot.
	ReceiveRate float64 `json:"receive_rate"`
	SendRate    float64 `json:"send_rate"`

	// Commands counts those that were queued, without inputs. Unsent counts those
	// of the script that could not be, by reason.
	Commands uint64         `json:"commands"`
	Unsent   map[string]int `json:"unsent"`
}

// A Spread sums up some times. Its percentiles may be up to 3% too high.
type Spread struct {
	_ struct{}

	Samples uint64        `json:"samples"`
	Median  time.Duration `json:"median_ns"`
	P99     time.Duration `json:"p99_ns"`
	Max     time.Duration `json:"max_ns"`
}

func (s Spread) String() string {
	if s.Samples == 0 {
		return "not measured"
	}
	const unit = time.Millisecond
	return fmt.Sprintf("median %v, 99%% within %v, worst %v", s.Median.Round(unit), s.P99.Round(unit), s.Max.Round(unit))
}

// Summary returns the main figures on one line, to show progress.
func (r Report) Summary() string {
	return fmt.Sprintf("%v: %d of %d joined, %d failed, %d dropped; round trip %v; %.1f kB/s to each",
		r.Elapsed.Round(time.Second), r.Joined, r.Bots, r.Failed, r.Dropped, r.RoundTrip.Median.Round(time.Millisecond), r.ReceiveRate/1000)
}

// String returns the report as lines for people.
func (r Report) String() string {
	var text strings.Builder
	row := func(label, format string, args ...any) {
		fmt.Fprintf(&text, "%-11s %s\n", label, fmt.Sprintf(format, args...))
	}
	reasons := func(label string, counts map[string]int) {
		for _, why := range slices.Sorted(maps.Keys(counts)) {
			row(label, "%d for %q", counts[why], why)
		}
	}
	row("Bots", "%d of %d joined, %d failed and %d dropped, in %v", r.Joined, r.Bots, r.Failed, r.Dropped, r.Elapsed.Round(time.Second))
	reasons("Failed", r.Failures)
	reasons("Dropped", r.Drops)
	row("Join time", "%v", r.JoinTime)
	row("Server", "%.1f frames a second, of %d", r.FrameRate, r.TickRate)
	row("Round trip", "%v", r.RoundTrip)
	row("Staleness", "%v", r.Staleness)
	for _, class := range slices.Sorted(maps.Keys(r.UpdateGaps)) {
		row("Update gap", "%q: %v", class, r.UpdateGaps[class])
	}
	row("Received", "%.1f kB/s by each bot; %d packets in all, %d malformed", r.ReceiveRate/1000, r.PacketsReceived, r.Malformed)
	row("Sent", "%.1f kB/s by each bot; %d packets in all, %d lost; %d commands", r.SendRate/1000, r.PacketsSent, r.PacketsLost, r.Commands)
	reasons("Unsent", r.Unsent)
	if r.BotsLate > 0.01 {
		row("Warning", "%.0f%% of the bots' own frames were late, which adds to these times; give them more CPU", 100*r.BotsLate)
	}
	return text.String()
}
